"""What happens when a step of a run raises: tell the hooks, and name the node in the error."""

import numpy as np

from minigraph.core.errors import InvalidArgumentError, OpError, ShapeError
from minigraph.core.hooks import emit, listeners
from minigraph.core.plan import Plan, Values


def report_failure(error: BaseException, plan: Plan, done: int, values: Values) -> None:
    """Called when `error` ends a run after `done` steps. Raises a better error if there is one."""
    emit(listeners.on_plan_end, plan, done)
    if hasattr(error, "raised_by_hook") or done == len(plan.steps):
        return
    step = plan.steps[done]
    if isinstance(error, OpError):
        if error.op is None:  # a kernel does not know its node
            raise error.because(error.problem, error.advice, step.op) from error.__cause__
    elif isinstance(error, ValueError | TypeError | IndexError | OverflowError):
        shapes = " vs. ".join(str(list(np.shape(values[tensor]))) for tensor in step.inputs)
        problem = "Incompatible shapes" if "broadcast" in str(error) else str(error).rstrip(".")
        where = "were fed" if plan.fed and plan.body is None else "reach this node"
        advice = f"Check the values that {where}: only a run could find this mistake."
        if isinstance(error, ShapeError):
            advice = error.advice
        explained = InvalidArgumentError.because(f"{problem}: {shapes}", advice, step.op)
        raise explained from error.__cause__
