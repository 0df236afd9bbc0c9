"""Carry out a plan: one loop over its steps."""

from typing import Any

import numpy as np

from minigraph.core.errors import InvalidArgumentError, OpError
from minigraph.core.hooks import emit, listeners
from minigraph.core.operation import Operation
from minigraph.core.plan import Plan
from minigraph.core.tensor import Tensor


def execute(plan: Plan, feeds: dict[Tensor, Any]) -> list[Any]:
    """Run the steps, and return the list of values, in which `plan.slots` finds the fetches."""
    values = plan.start_values.copy()  # each run has its own, so threads can share a plan
    for tensor, value in feeds.items():
        values[plan.slots[tensor]] = value
    position = 0
    try:
        if not (listeners.on_op_start or listeners.on_op_end):
            for position, kernel, first, second, output in plan.steps:
                if second is not None:
                    values[output] = kernel(values[first], values[second])
                elif first is not None:
                    values[output] = kernel(values[first])
                else:
                    _take_step(plan, plan.ops[position], kernel, values)
        else:  # the same work, with each operation reported to the hooks
            kernels = {step[0]: step[1] for step in plan.steps}
            for position, op in enumerate(plan.ops):
                emit(listeners.on_op_start, op)
                emit(listeners.on_op_end, op, _take_step(plan, op, kernels.get(position), values))
    except BaseException as error:
        emit(listeners.on_plan_end, plan, position)
        if _needs_explaining(error):
            op = plan.ops[position]
            inputs = [values[plan.slots[tensor]] for tensor in op.inputs]
            raise _explained(error, op, inputs) from error.__cause__
        raise
    if listeners.on_plan_end:
        emit(listeners.on_plan_end, plan, len(plan.ops))
    return values


def _take_step(plan: Plan, op: Operation, kernel: Any, values: list[Any]) -> list[Any]:
    """Run any operation, and return its outputs."""
    slots = plan.slots
    if kernel is None:  # a constant or a parameter
        return [values[slots[op.outputs[0]]]]
    result = kernel(*[values[slots[tensor]] for tensor in op.inputs])
    outputs = (result or []) if op.has_list_output else [result]
    for tensor, value in zip(op.outputs, outputs, strict=False):
        if tensor in slots and tensor not in plan.fed:  # a fed tensor keeps its fed value
            values[slots[tensor]] = value
    for slot in plan.dropped.get(op, ()):
        values[slot] = None
    return outputs


def _needs_explaining(error: BaseException) -> bool:
    if hasattr(error, "raised_by_hook"):
        return False
    if isinstance(error, OpError):
        return error.op is None
    return isinstance(error, ValueError | TypeError | IndexError | OverflowError)


def _explained(error: BaseException, op: Operation, inputs: list[Any]) -> OpError:
    """What a kernel raised, as TensorFlow's error about the node."""
    if isinstance(error, OpError):
        return error.because(error.problem, error.advice, op)
    shapes = " vs. ".join(str(list(np.shape(value))) for value in inputs)
    problem = "Incompatible shapes" if "broadcast" in str(error) else str(error)
    advice = "Check the values that were fed: only a run could find this mistake."
    return InvalidArgumentError.because(f"{problem}: {shapes}", advice, op)
