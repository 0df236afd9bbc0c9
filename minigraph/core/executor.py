"""Carry out a plan: one loop over its steps."""

from minigraph.core import quick
from minigraph.core.failures import report_failure
from minigraph.core.hooks import emit, listeners
from minigraph.core.plan import Plan, Values


def run_steps(plan: Plan, feeds: Values) -> Values:
    """Run the plan's operations in order. The result holds a value for each fetched tensor.

    `values` has the value of each tensor that has been fed or computed, and is still needed.
    Each run has its own, so threads can share a plan. `done` counts the finished steps.

    >>> x = tf.placeholder(tf.float32, name="x")
    >>> y = x * 2.0
    >>> values = run_steps(Plan({}, fetches=[y], fed={x}), {x: 3.0})
    >>> values[y]
    np.float32(6.0)
    """
    values = dict(feeds)
    done = 0
    try:
        for step in plan.steps:
            op = step.op
            if listeners.on_op_start:  # the active hooks' methods for this event: usually none
                emit(listeners.on_op_start, op)

            result = step.kernel(*[values[tensor] for tensor in step.inputs])
            # Most kernels give one array. The others give a list, or None if they have no output.
            outputs = (result or []) if op.has_list_output else [result]
            for tensor in op.outputs:
                if tensor not in feeds:  # a fed tensor keeps its fed value
                    values[tensor] = outputs[tensor.value_index]
            for tensor in step.last_use_of:
                del values[tensor]

            if listeners.on_op_end:
                emit(listeners.on_op_end, op, outputs)
            done += 1
    except BaseException as error:
        report_failure(error, plan, done, values)
        raise
    return values


def execute(plan: Plan, feeds: Values) -> Values:
    """Run a plan with `run_steps` or, once it has run often, with a quicker equivalent."""
    if listeners.on_op_start or listeners.on_op_end:  # only the loop reports each operation
        values = run_steps(plan, feeds)
    elif plan.generated:
        values = plan.generated(plan, feeds)
    else:
        values = run_steps(plan, feeds)
        quick.count_run(plan)
    if listeners.on_plan_end:
        emit(listeners.on_plan_end, plan, len(plan.ops))
    return values
