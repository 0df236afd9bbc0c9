"""Joining tensors, splitting them, and repeating them."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from minigraph.core.shapes import merge
from minigraph.core.tensor import Tensor
from minigraph.ops import creation, static
from minigraph.ops.convert import Value, convert_to_tensor, operands_in
from minigraph.ops.definition import INTEGERS, Definition, Input
from minigraph.ops.rules import Spec, axis_in, like_second, require_rank, with_size
from minigraph.ops.static import Integers


def or_zeros(grads: Sequence[Tensor | None], outputs: Sequence[Tensor]) -> list[Tensor]:
    """The gradients of several outputs, with zeros for those that nothing used."""
    pairs = zip(grads, outputs, strict=True)
    return [creation.zeros_like(out) if grad is None else grad for grad, out in pairs]


def _concat_rule(*parts: Tensor, axis: int) -> Spec:
    known = [part.dims for part in parts if part.dims is not None]
    if not known:
        return parts[0].dtype, None
    # The parts must agree in every size but that of `axis`, where their sizes add up.
    dims = functools.reduce(merge, [with_size(each, axis, None) for each in known]) or ()
    sizes = [size for each in known if (size := each[axis]) is not None]
    return parts[0].dtype, with_size(dims, axis, sum(sizes) if len(sizes) == len(parts) else None)


def _cut(x: np.ndarray, sizes: Sequence[int], axis: int) -> list[np.ndarray]:
    return np.split(x, np.cumsum(sizes[:-1], dtype=int), axis)


CONCAT = Definition(
    "ConcatV2",
    inputs=[Input("values", repeated=True)],
    kernel=lambda *parts, axis: np.concatenate(parts, axis),
    rule=_concat_rule,
    gradient=lambda grad, out, *parts, axis: SPLIT_LIKE(grad, *parts, axis=axis),
    fresh=True,
)
SPLIT_LIKE: Definition = Definition(
    "SplitLike",
    inputs=["grad", Input("like", repeated=True)],
    kernel=lambda x, *parts, axis: _cut(x, [part.shape[axis] for part in parts], axis),
    rule=lambda x, *parts, axis: [(x.dtype, part.dims) for part in parts],
    gradient=lambda grads, outs, *_, axis: [concat(or_zeros(grads, outs), axis)],
)


def concat(values: Value, axis: Integers, name: str | None = "concat") -> Tensor:
    """Join tensors along an axis that they have."""
    if isinstance(values, int):
        raise ValueError("tf.concat takes the tensors first and the axis second.")
    parts = values if isinstance(values, list | tuple) else [values]
    if not parts:
        raise ValueError("tf.concat needs at least one tensor.")
    return CONCAT(*parts, name=name, axis=static.integers(axis, "axis"))


def _stack_rule(*parts: Tensor, axis: int) -> Spec:
    dims = functools.reduce(merge, [part.dims for part in parts])
    if dims is None:
        return parts[0].dtype, None
    axis = axis_in(axis, len(dims) + 1)
    return parts[0].dtype, (*dims[:axis], len(parts), *dims[axis:])


PACK = Definition(
    "Pack",
    inputs=[Input("values", repeated=True)],
    kernel=lambda *parts, axis: np.stack(parts, axis),
    rule=_stack_rule,
    gradient=lambda grad, out, *parts, axis: unstack(grad, len(parts), axis),
    fresh=True,
)


def stack(values: Value, axis: int = 0, name: str | None = "stack") -> Tensor:
    """Join tensors of one shape along a new axis."""
    if not isinstance(values, list | tuple) or not (axis or operands_in(values)):
        return convert_to_tensor(values, name=name)
    return PACK(*values, name=name, axis=axis)


def _unstack(x: np.ndarray, num: int, axis: int) -> list[np.ndarray]:
    rows = np.moveaxis(x, axis, 0)
    if len(rows) != num:
        raise ValueError(f"Input shape axis {axis} must equal {num}")
    return [rows[row, ...] for row in range(num)]


def _unstack_rule(x: Tensor, num: int, axis: int) -> list[Spec]:
    if x.dims is None:
        return [(x.dtype, None)] * num
    merge(x.dims, with_size(x.dims, axis, num))
    return [(x.dtype, with_size(x.dims, axis))] * num


UNPACK = Definition(
    "Unpack",
    inputs=["value"],
    kernel=_unstack,
    rule=_unstack_rule,
    gradient=lambda grads, outs, x, num, axis: [stack(or_zeros(grads, outs), axis)],
)


def unstack(
    value: Value, num: int | None = None, axis: int = 0, name: str | None = "unstack"
) -> list[Tensor]:
    """The slices of `value` along `axis`, as a list."""
    value = convert_to_tensor(value)
    if num is None and value.dims is not None:
        num = value.dims[axis_in(axis, len(value.dims))]
    if num is None:
        raise ValueError(f"Cannot infer argument `num` from shape {value.shape}. Pass it.")
    return UNPACK(value, name=name, num=num, axis=axis) if num else []


def _split_sizes(total: int | None, parts: int | tuple[int, ...]) -> list[Any]:
    """The size of each part, given their number, or their sizes of which one may be -1."""
    if isinstance(parts, int):
        if parts < 1 or (total or 0) % parts:
            raise ValueError(f"Dimension size must be evenly divisible by {parts} but is {total}")
        return [None if total is None else total // parts] * parts
    rest = None if total is None else total - sum(size for size in parts if size != -1)
    if rest is not None and (rest < 0 or (rest and -1 not in parts)):
        raise ValueError(f"Cannot split a dimension of size {total} into sizes {list(parts)}")
    return [rest if size == -1 else size for size in parts]


def _split_rule(x: Tensor, parts: int | tuple[int, ...], axis: int) -> list[Spec]:
    if x.dims is None:
        return [(x.dtype, None) for _ in _split_sizes(None, parts)]
    sizes = _split_sizes(x.dims[axis_in(axis, len(x.dims))], parts)
    return [(x.dtype, with_size(x.dims, axis, size)) for size in sizes]


SPLIT = Definition(
    "Split",
    inputs=["value"],
    kernel=lambda x, parts, axis: _cut(x, _split_sizes(x.shape[axis], parts), axis),
    rule=_split_rule,
    gradient=lambda grads, outs, x, parts, axis: [concat(or_zeros(grads, outs), axis)],
)


def split(
    value: Value,
    num_or_size_splits: Integers,
    axis: Integers = 0,
    num: int | None = None,
    name: str | None = "split",
) -> list[Tensor]:
    """Cut `value` along `axis` into a number of equal parts, or into parts of given sizes."""
    parts = static.integers(num_or_size_splits, "num_or_size_splits")
    return SPLIT(value, name=name, parts=parts, axis=static.integers(axis, "axis"))


def _tile(x: np.ndarray, multiples: np.ndarray) -> np.ndarray:
    if multiples.shape != (x.ndim,):
        raise ValueError(f"Expected multiples argument to be a vector of length {x.ndim}")
    return np.tile(x, multiples)


def _tile_rule(x: Tensor, multiples: Tensor) -> Spec:
    counts = static.known_shape(multiples)
    if counts is None:
        return x.dtype, x.dims and (None,) * len(x.dims)
    require_rank(x, len(counts), exactly=True)
    pairs = zip(x.dims or (None,) * len(counts), counts, strict=True)
    return x.dtype, tuple(None if size is None or n is None else size * n for size, n in pairs)


def _sum_tiles(grad: np.ndarray, like: np.ndarray, multiples: np.ndarray) -> np.ndarray:
    interleaved = [size for pair in zip(multiples, like.shape, strict=True) for size in pair]
    return grad.reshape(interleaved).sum(tuple(range(0, len(interleaved), 2)))


TILE = Definition(
    "Tile",
    inputs=["input", Input("multiples", INTEGERS)],
    kernel=_tile,
    rule=_tile_rule,
    gradient=lambda grad, out, x, multiples: [TILE_GRAD(grad, x, multiples)],
)
TILE_GRAD: Definition = Definition(
    "TileGrad",
    inputs=["grad", "like", Input("multiples", INTEGERS)],
    kernel=_sum_tiles,
    rule=like_second,
    gradient=lambda grad, out, x, like, multiples: [tile(grad, multiples)],
)


def tile(input: Value, multiples: Integers, name: str | None = None) -> Tensor:
    """`input` repeated `multiples[axis]` times along each axis."""
    return TILE(input, static.sizes(multiples), name=name)
