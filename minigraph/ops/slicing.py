"""Slices: `tensor[1:, 0]` and `tf.slice`."""

import operator
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from minigraph.core.tensor import Operand, Tensor
from minigraph.ops import indexing, static
from minigraph.ops.convert import Value
from minigraph.ops.definition import INTEGERS, Definition, Input
from minigraph.ops.rules import Spec, like_second, require_rank
from minigraph.ops.static import Integers

# In the `key` of a node, this stands where the program wrote a tensor. The tensor is an input.
FROM_INPUT = "input"


def _filled_in(key: Any, inputs: Iterator[np.ndarray]) -> Any:
    if isinstance(key, tuple):
        return tuple(_filled_in(part, inputs) for part in key)
    if isinstance(key, slice):
        return slice(*_filled_in((key.start, key.stop, key.step), inputs))
    return operator.index(next(inputs)) if key is FROM_INPUT else key


def _sliced_size(size: int | None, part: slice) -> int | None:
    if size is None or FROM_INPUT in (part.start, part.stop, part.step):
        return None
    return len(range(size)[part])


def _strided_slice_rule(x: Tensor, *_: Tensor, key: tuple[Any, ...]) -> Spec:
    if x.dims is None:
        return x.dtype, None
    indexed = sum(part is not None and part is not ... for part in key)
    if indexed > len(x.dims):
        raise ValueError(f"Index out of range: {indexed} indices for {len(x.dims)} dimensions")
    remaining, dims = list(x.dims), []
    for part in key:
        if part is ...:
            dims += [remaining.pop(0) for _ in range(len(x.dims) - indexed)]
        elif part is None:
            dims.append(1)
        elif isinstance(part, slice):
            dims.append(_sliced_size(remaining.pop(0), part))
        elif (
            (size := remaining.pop(0)) is not None
            and part is not FROM_INPUT
            and not -size <= part < size
        ):
            raise ValueError(f"slice index {part} of a dimension of size {size} is out of bounds")
    return x.dtype, (*dims, *remaining)


def _into_zeros(grad: np.ndarray, like: np.ndarray, key: tuple[slice | int, ...]) -> np.ndarray:
    zeros = np.zeros(like.shape, grad.dtype)
    zeros[key] = grad
    return zeros


STRIDED_SLICE: Definition = Definition(
    "StridedSlice",
    inputs=["input", Input("index", INTEGERS, repeated=True)],
    kernel=lambda x, *indices, key: x[_filled_in(key, iter(indices))],
    rule=_strided_slice_rule,
    gradient=lambda grad, out, x, *indices, key: [STRIDED_SLICE_GRAD(grad, x, *indices, key=key)],
)
STRIDED_SLICE_GRAD: Definition = Definition(
    "StridedSliceGrad",
    inputs=["grad", "like", Input("index", INTEGERS, repeated=True)],
    kernel=lambda grad, like, *indices, key: _into_zeros(
        grad, like, _filled_in(key, iter(indices))
    ),
    rule=like_second,
    gradient=lambda grad, out, x, like, *indices, key: [STRIDED_SLICE(grad, *indices, key=key)],
)


def _with_tensors_moved(part: Any, inputs: list[Value]) -> object:
    """One part of a key, with its tensors moved to `inputs`."""
    if isinstance(part, slice):
        return slice(
            *(_with_tensors_moved(each, inputs) for each in (part.start, part.stop, part.step))
        )
    if part is None or part is ...:
        return part
    if isinstance(part, Operand) and getattr(part, "dims", None) in ((), None):
        inputs.append(part)
        return FROM_INPUT
    try:
        return operator.index(part)
    except TypeError:
        raise TypeError(
            "Only integers, slices (`:`), ellipsis (`...`), tf.newaxis (`None`) and scalar "
            f"integer tensors are valid indices, got {part!r}. To pick by a list, use tf.gather."
        ) from None


def getitem(tensor: Value, key: object, name: str | None = None) -> Tensor:
    """`tensor[key]`, as in NumPy, but without lists of indices."""
    if getattr(key, "dtype", None) == "bool":
        return indexing.boolean_mask(tensor, key)
    inputs: list[Value] = []
    parts = tuple(
        _with_tensors_moved(part, inputs) for part in (key if isinstance(key, tuple) else (key,))
    )
    return STRIDED_SLICE(tensor, *inputs, name=name, key=parts)


def _box(shape: Iterable[int], begin: Iterable[int], size: Iterable[int]) -> tuple[slice, ...]:
    box = []
    for total, start, count in zip(shape, begin, size, strict=True):
        stop = total if count == -1 else start + count
        if not 0 <= start <= stop <= total:
            raise ValueError(f"Cannot take {count} elements from index {start} out of {total}")
        box.append(slice(start, stop))
    return tuple(box)


def _slice_rule(x: Tensor, begin: Tensor, size: Tensor) -> Spec:
    starts, counts = static.known_sizes(begin), static.known_sizes(size)
    if counts is None:
        return x.dtype, x.dims and (None,) * len(x.dims)
    require_rank(x, len(counts), exactly=True)
    unknown = (None,) * len(counts)
    dims = []
    for total, start, count in zip(x.dims or unknown, starts or unknown, counts, strict=True):
        if total is not None and start is not None and count is not None:
            count = _box([total], [start], [count])[0].stop - start
        dims.append(None if count == -1 else count)
    return x.dtype, tuple(dims)


SLICE: Definition = Definition(
    "Slice",
    inputs=["input", Input("begin", INTEGERS), Input("size", INTEGERS)],
    kernel=lambda x, begin, size: x[_box(x.shape, begin, size)],
    rule=_slice_rule,
    gradient=lambda grad, out, x, begin, size: [SLICE_GRAD(grad, x, begin, size)],
)
SLICE_GRAD: Definition = Definition(
    "SliceGrad",
    inputs=["grad", "like", Input("begin", INTEGERS), Input("size", INTEGERS)],
    kernel=lambda grad, like, begin, size: _into_zeros(grad, like, _box(like.shape, begin, size)),
    rule=like_second,
    gradient=lambda grad, out, x, like, begin, size: [SLICE(grad, begin, size)],
)


def slice_(input_: Value, begin: Integers, size: Integers, name: str | None = None) -> Tensor:
    """The block of `size` elements that starts at `begin`. A size of -1 means "the rest"."""
    return SLICE(input_, static.sizes(begin), static.sizes(size), name=name)
