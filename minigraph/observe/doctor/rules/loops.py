"""loop-not-vectorised: `while_loop` or `map_fn` applies elementwise work item by item."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from minigraph.core.operation import Body, Operation
from minigraph.core.tensor import Tensor
from minigraph.observe.doctor.finding import Finding, Sketch
from minigraph.observe.doctor.notes import PlanNotes
from minigraph.observe.outline import needed_in
from minigraph.observe.run import Run
from minigraph.support.locations import Location

_MANY_ITEMS = 20
_LARGE_ITEM = 10_000  # values: an item this large is vectorised work already

# Besides these, every operation whose kernel is a NumPy ufunc works element by element.
_ELEMENTWISE = frozenset(
    {"Rsqrt", "Round", "Sigmoid", "Softplus", "Softsign", "Relu", "Relu6", "Elu", "LeakyRelu"}
    | {"SquaredDifference", "FloorDiv", "FloorMod", "TruncateDiv", "TrueDiv", "AddN", "Cast"}
    | {"LogicalAnd", "LogicalOr", "LogicalXor", "LogicalNot", "Select", "SelectV2", "Identity"}
)
_RESHAPING = ("Pack", "ExpandDims", "Reshape", "Squeeze")
_PICKING = ("StridedSlice", "GatherV2", "Slice")
_GATHERING = ("AddV2", "Mul", "Maximum", "Minimum", "ConcatV2")

# What a tensor in a loop's body is, from one iteration to the next.
_FIXED, _INDEX, _ITEM, _OTHER = range(4)

_MAP = Sketch("y = tf.map_fn(lambda item: item * item + 1, x)", "y = x * x + 1")
_WHILE = Sketch(
    "_, total = tf.while_loop(\n    lambda i, total: i < n,\n"
    "    lambda i, total: (i + 1, total + x[i] ** 2),\n    [0, 0.0])",
    "total = tf.reduce_sum(x ** 2)",
)


@dataclass(slots=True)
class _Line:
    type: str
    loops: int = 0
    iterations: int = 0
    ops: int = 0
    seconds: float = 0.0


class LoopNotVectorised:
    def __init__(self) -> None:
        self._lines: dict[Location, _Line] = {}

    def saw_run(self, run: Run, plan: PlanNotes, executed: int, seconds: float) -> None:
        """Call this only for a run that entered a body. `seconds` is the time spent executing."""
        if plan.elementwise_loops is None:
            plan.elementwise_loops = _outermost_elementwise(plan.outline.all_ops)
        for loop in plan.elementwise_loops:
            inside = [run.passes[body] for body in _bodies_in(loop) if body in run.passes]
            around = run.passes.get(loop.body)
            bodies = [b for b in _bodies_in(loop) if b.label == "body" and b in run.passes]
            iterations = max((run.passes[body].count for body in bodies), default=0)
            if around and iterations >= _MANY_ITEMS * around.count:
                ops = sum(passes.count * len(passes.ops) for passes in inside)
                line = self._lines.setdefault(loop.location, _Line(loop.type))
                line.loops += around.count
                line.iterations += iterations
                line.ops += ops
                line.seconds += seconds * min(1, ops / executed)

    def findings(self) -> Iterator[Finding]:
        for location, line in self._lines.items():
            name, sketch = ("map_fn", _MAP) if line.type == "Map" else ("while_loop", _WHILE)
            yield Finding.at(
                [location],
                "loop-not-vectorised",
                f"This {name} went through {line.iterations:,} items one at a time, executing "
                f"{line.ops:,} operations. The work on an item is elementwise and needs no other "
                "item, so apply it to the whole tensor at once.",
                sketch,
                line.seconds,
                iterations=line.iterations,
                ops_executed=line.ops,
                loops_run=line.loops,
            )


def _bodies_in(loop: Operation) -> list[Body]:
    inner = [each for body in loop.bodies for op in body.ops for each in _bodies_in(op)]
    return [*loop.bodies, *inner]


def _outermost_elementwise(ops: list[Operation]) -> list[Operation]:
    loops = [op for op in ops if _is_elementwise_map(op) or _is_elementwise_while(op)]
    return [op for op in loops if not (op.body and op.body.owner in loops)]


def _is_elementwise(op: Operation) -> bool:
    kernel = op.definition.kernel
    return op.type in _ELEMENTWISE or (isinstance(kernel, np.ufunc) and kernel.signature is None)


def _is_large(tensor: Tensor) -> bool:
    return math.prod(size or 1 for size in tensor.dims or ()) > _LARGE_ITEM


def _kinds(body: Body, parameters: list[int]) -> dict[Tensor, int]:
    """The kind of each tensor in `body`, from those of its parameters. All else is fixed."""
    kinds = dict(zip(body.parameters, parameters, strict=True))
    for op in needed_in(body):
        if op.type != "Argument":
            kind = _kind(op, [kinds.get(tensor, _FIXED) for tensor in op.inputs])
            kinds |= {t: _OTHER if kind == _ITEM and _is_large(t) else kind for t in op.outputs}
    return kinds


def _kind(op: Operation, inputs: list[int]) -> int:
    highest = max(inputs, default=_FIXED)
    if highest == _FIXED or _is_elementwise(op) or op.type in _RESHAPING:
        return highest
    if op.type in _PICKING and inputs[0] == _FIXED and highest == _INDEX:
        return _ITEM
    return _ITEM if highest == _ITEM and _is_elementwise_map(op) else _OTHER


def _has_effects(loop: Operation) -> bool:
    return any(op.definition.stateful for body in _bodies_in(loop) for op in body.ops)


def _is_elementwise_map(op: Operation) -> bool:
    if op.type != "Map" or _has_effects(op):
        return False
    [body] = op.bodies
    kinds = _kinds(body, [_OTHER if _is_large(row) else _ITEM for row in body.parameters])
    return all(kinds.get(output) == _ITEM for output in body.outputs)


def _is_elementwise_while(op: Operation) -> bool:
    """Does it only count, pick the item at the count, work on it, and gather the outcome?"""
    if op.type != "While" or _has_effects(op):
        return False
    condition, body = op.bodies
    carried = list(zip(body.parameters, body.outputs, strict=True))
    roles = [
        _FIXED if new is old else _INDEX if _counts(old, new) else _OTHER for old, new in carried
    ]
    if _kinds(condition, roles).get(condition.outputs[0]) != _INDEX:
        return False  # it goes on until something is found, or has converged
    kinds = _kinds(body, roles)
    gathered = [pair for pair, role in zip(carried, roles, strict=True) if role == _OTHER]
    return bool(gathered) and all(_gathers(old, new, kinds) for old, new in gathered)


def _other_inputs(old: Tensor, new: Tensor) -> list[Tensor]:
    """What `new` is made of besides `old`. It must use `old` exactly once."""
    others = [tensor for tensor in new.op.inputs if tensor is not old]
    return others if len(others) == len(new.op.inputs) - 1 else []


def _counts(old: Tensor, new: Tensor) -> bool:
    steps = _other_inputs(old, new) if new.op.type in ("AddV2", "Sub") else []
    if not old.dtype.is_integer or not steps or steps[0].op.type != "Const":
        return False
    return bool(np.all(np.abs(steps[0].op.attrs["value"]) == 1))  # longer steps take batches


def _gathers(old: Tensor, new: Tensor, kinds: dict[Tensor, int]) -> bool:
    others = _other_inputs(old, new) if new.op.type in _GATHERING else []
    return bool(others) and all(kinds.get(tensor) == _ITEM for tensor in others)
