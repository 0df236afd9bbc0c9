"""Values that can be known while the graph is built, such as the shape given to `reshape`."""

from collections.abc import Iterable
from typing import Any, SupportsIndex

import numpy as np

from minigraph.core.errors import OpError
from minigraph.core.shapes import Dims
from minigraph.core.tensor import Operand, Tensor
from minigraph.ops.eager import EagerTensor

# An argument such as an axis or a shape: one integer or several, as Python values or as tensors.
Integers = SupportsIndex | Operand | Iterable[SupportsIndex | Operand]

# These only move elements about, so they work on a vector of which some elements are unknown.
_MOVERS = ("Pack", "ConcatV2", "StridedSlice", "Identity")
_ARITHMETIC = ("AddV2", "Sub", "Mul", "FloorDiv", "Neg", "Cast", "Prod", "Maximum", "Minimum")


def partly_known(tensor: Tensor, depth: int = 8) -> np.ndarray | None:
    """The tensor's value, with None for each element that is unknown, or None if all are."""
    if type(tensor) is EagerTensor:
        return tensor.value
    op = tensor.op
    if op.type == "Const":
        return op.attrs["value"]
    if op.type in ("Shape", "Rank", "Size"):
        return _from_shape(op.type, op.inputs[0])
    if not depth or op.type not in _MOVERS + _ARITHMETIC:
        return None
    if op.type == "StridedSlice" and len(op.inputs) > 1:
        return None
    inputs = [partly_known(each, depth - 1) for each in op.inputs]
    if op.type in _MOVERS:
        inputs = [_or_blanks(value, each) for value, each in zip(inputs, op.inputs, strict=True)]
    if any(value is None or (op.type in _ARITHMETIC and None in value) for value in inputs):
        return None
    if op.type in _ARITHMETIC:
        inputs = [
            np.asarray(v, each.dtype.numpy) for v, each in zip(inputs, op.inputs, strict=True)
        ]
    try:
        with np.errstate(all="ignore"):
            return np.asarray(op.definition.kernel(*inputs, **op.attrs))
    except (ValueError, OpError):
        return None  # such as a division by zero, which is for a run to report


def _from_shape(op_type: str, x: Tensor) -> np.ndarray | None:
    if x.dims is None:
        return None
    facts = {"Shape": x.dims, "Rank": len(x.dims), "Size": x.shape.num_elements()}
    return np.array(facts[op_type], dtype=object)


def _or_blanks(value: np.ndarray | None, tensor: Tensor) -> np.ndarray | None:
    size = tensor.shape.num_elements()
    if value is None and size is not None and size <= 32:
        return np.full(tuple(map(int, tensor.shape)), None)
    return value


def get_static_value(value: Any) -> Any:
    """The value if it is known without a run, otherwise None."""
    if not isinstance(value, Operand):
        return value
    known = partly_known(value) if isinstance(value, Tensor) else None
    if known is None or (known.dtype == object and None in known):
        return None
    return np.array(known, value.dtype.numpy)[()]


def known_sizes(vector: Tensor) -> Dims:
    """What is known about the elements of a vector of sizes."""
    known = _or_blanks(partly_known(vector), vector)
    return None if known is None else tuple(known.ravel().tolist())


def known_shape(vector: Tensor) -> Dims:
    """Like `known_sizes`, for a vector that is to be the shape of a result."""
    sizes = known_sizes(vector)
    if sizes and any(size is not None and size < 0 for size in sizes):
        raise ValueError(f"Dimension must be >= 0, but the shape is {list(sizes)}")
    return sizes


def known_size(scalar: Tensor) -> int | None:
    return (known_shape(scalar) or (None,))[0]


def integers(value: Any, what: str) -> Any:
    """An argument such as an axis as Python ints. It is part of the node, so it must be known."""
    if isinstance(value, list | tuple | range):
        return tuple(integers(item, what) for item in value)
    known = get_static_value(value)
    if known is None and value is not None:
        raise ValueError(f"`{what}` must be known when the graph is built. Pass Python integers.")
    if np.ndim(known):
        return integers(list(known), what)
    if known is not None and not hasattr(known, "__index__"):
        raise TypeError(f"`{what}` must be an integer, not {value!r}.")
    return known if known is None else known.__index__()


def sizes(shape: Any) -> Any:
    """A shape argument without TensorShape or Dimension objects, ready to become a tensor."""
    if hasattr(shape, "as_list"):
        shape = shape.as_list()
    if isinstance(shape, list | tuple):
        shape = [
            size if isinstance(size, Operand) else getattr(size, "value", size) for size in shape
        ]
        if any(size is None for size in shape):
            raise TypeError(f"The shape {shape} has an unknown size. Use -1 or tf.shape(x)[0].")
    return shape
