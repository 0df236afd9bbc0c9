"""The passes of the optimising session. None may change a result, not even by one bit."""

from collections.abc import Callable, Hashable

import numpy as np

from minigraph.core.errors import OpError
from minigraph.core.operation import Operation
from minigraph.core.tensor import Tensor
from minigraph.optimise.draft import Draft

Pass = Callable[[Draft], None]

# A folded value stays in memory for as long as its plan does.
MAX_FOLDED_BYTES = 10_000_000


def fold_constants(draft: Draft) -> None:
    """Compute now what needs only constants. One pass folds a chain, since inputs come first."""
    for op in draft.ops:
        if op.type == "Const" or not draft.is_pure(op):
            continue
        inputs = [draft.constant(tensor) for tensor in op.inputs]
        known = [value for value in inputs if value is not None]
        if len(known) < len(inputs):
            continue
        try:
            outputs = draft.evaluate(op, known)
        except (OpError, ArithmeticError, LookupError, TypeError, ValueError):
            continue  # the run will raise it, and name the node
        if sum(value.nbytes for value in outputs) <= MAX_FOLDED_BYTES:
            draft.fold(op, outputs)


def merge_duplicates(draft: Draft) -> None:
    """Run only the first of operations that have the same type, inputs and settings."""
    first: dict[Hashable, Operation] = {}
    for op in draft.ops:
        if not draft.is_pure(op):  # two random draws look alike, and are not
            continue
        key = op.definition, tuple(draft.inputs(op)), draft.settings(op)
        if key in first:
            draft.merge(op, first[key])
        else:
            first[key] = op


def remove_identities(draft: Draft) -> None:
    """Skip what hands on its input unchanged: `tf.identity(x)`, `x * 1`, `x / 1` and `x - 0`.

    Some that look as harmless must stay. `x * 0` and `x - x` are nan if x is inf, and for floats
    `x + 0` turns -0.0 into 0.0.
    """
    for op in draft.ops:
        if not draft.is_pure(op):
            continue
        match op.type, draft.inputs(op):
            case "Identity", [x]:
                draft.remove(op, x)
            case "Mul" | "RealDiv" | "TrueDiv", [x, y] if _is_neutral(draft, op, x, y, 1):
                draft.remove(op, x)
            case "Mul", [x, y] if _is_neutral(draft, op, y, x, 1):
                draft.remove(op, y)
            case "Sub", [x, y] if _is_neutral(draft, op, x, y, 0):
                draft.remove(op, x)
            case "AddV2", [x, y] if x.dtype.is_integer and _is_neutral(draft, op, x, y, 0):
                draft.remove(op, x)
            case "AddV2", [x, y] if x.dtype.is_integer and _is_neutral(draft, op, y, x, 0):
                draft.remove(op, y)


def _is_neutral(draft: Draft, op: Operation, x: Tensor, other: Tensor, number: int) -> bool:
    """Is `other` a constant full of `number`, with which `op` keeps the dtype and shape of x?"""
    value = draft.constant(other)
    if value is None or op.outputs[0].dtype is not x.dtype:
        return False
    if value.tobytes() != np.full_like(value, number).tobytes():  # `==` would take -0.0 for 0
        return False
    if value.ndim == 0:
        return True
    # Broadcasting can make the result larger than x, unless x is known to be large enough.
    if x.dims is None or len(x.dims) < value.ndim:
        return False
    pairs = zip(reversed(value.shape), reversed(x.dims), strict=False)
    return all(size in (1, size_of_x) for size, size_of_x in pairs)


PASSES: tuple[Pass, ...] = (fold_constants, remove_identities, merge_duplicates)
