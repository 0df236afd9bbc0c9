"""The functions whose parameters version 2 has reordered or renamed.

`ops` has them in version 1's order. What only version 1 has can still be passed by name.
"""

from collections.abc import Callable
from typing import Any

from minigraph.core import dtypes
from minigraph.core.dtypes import DTypeLike
from minigraph.core.tensor import Tensor
from minigraph.ops import branching, creation, indexing, nn, padding, reductions, shaping
from minigraph.ops.convert import Value
from minigraph.ops.static import Integers


def argmax(
    input: Value,
    axis: Integers | None = None,
    output_type: DTypeLike = dtypes.int64,
    name: str | None = None,
    *,
    dimension: Integers | None = None,
) -> Tensor:
    """The index of the largest element along `axis`, which defaults to 0."""
    return reductions.argmax(input, axis, name, dimension, output_type)


def argmin(
    input: Value,
    axis: Integers | None = None,
    output_type: DTypeLike = dtypes.int64,
    name: str | None = None,
    *,
    dimension: Integers | None = None,
) -> Tensor:
    """The index of the smallest element along `axis`, which defaults to 0."""
    return reductions.argmin(input, axis, name, dimension, output_type)


def shape(input: Value, out_type: DTypeLike = dtypes.int32, name: str | None = None) -> Tensor:
    """The shape that `input` has in a run, as a vector."""
    return shaping.shape(input, name, out_type)


def size(input: Value, out_type: DTypeLike = dtypes.int32, name: str | None = None) -> Tensor:
    """The number of elements that `input` has in a run."""
    return shaping.size(input, name, out_type)


def gather(
    params: Value,
    indices: Value,
    validate_indices: bool | None = None,
    axis: Integers | None = None,
    *,
    name: str | None = None,
) -> Tensor:
    """The slices of `params` at `indices` along `axis`."""
    return indexing.gather(params, indices, validate_indices, name, axis)


def boolean_mask(
    tensor: Value, mask: Value, axis: int | None = None, name: str | None = None
) -> Tensor:
    """The elements or rows of `tensor` for which `mask` is true."""
    return indexing.boolean_mask(tensor, mask, name, axis)


def pad(
    tensor: Value,
    paddings: Value,
    mode: str = "CONSTANT",
    constant_values: Value = 0,
    name: str | None = None,
) -> Tensor:
    """Add `paddings[axis] = [before, after]` elements along each axis."""
    return padding.pad(tensor, paddings, mode, name, constant_values)


def moments(
    x: Value,
    axes: Integers | None,
    shift: Value = None,
    keepdims: bool | None = None,
    name: str | None = None,
    *,
    keep_dims: bool | None = None,
) -> tuple[Tensor, Tensor]:
    """The mean and the variance along `axes`."""
    return nn.moments(x, axes, shift, name, keep_dims, keepdims)


def in_top_k(targets: Value, predictions: Value, k: Value, name: str | None = None) -> Tensor:
    """For each row, is the target among the `k` highest predictions? Ties are all in."""
    return nn.in_top_k(predictions, targets, k, name)


def cond(
    pred: Value,
    true_fn: Callable[[], Any] | None = None,
    false_fn: Callable[[], Any] | None = None,
    name: str | None = None,
    *,
    strict: bool = False,
    fn1: Callable[[], Any] | None = None,
    fn2: Callable[[], Any] | None = None,
) -> Any:
    """What `true_fn` gives if `pred` is true, otherwise what `false_fn` gives."""
    return branching.cond(pred, true_fn, false_fn, strict, name, fn1, fn2)


def zeros_like(
    input: Value = None,
    dtype: DTypeLike | None = None,
    name: str | None = None,
    *,
    tensor: Value = None,
    optimize: bool = True,
) -> Tensor:
    """Zeros in the shape of `input`."""
    return creation.zeros_like(tensor if input is None else input, dtype, name, optimize)


def ones_like(
    input: Value = None,
    dtype: DTypeLike | None = None,
    name: str | None = None,
    *,
    tensor: Value = None,
    optimize: bool = True,
) -> Tensor:
    """Ones in the shape of `input`."""
    return creation.ones_like(tensor if input is None else input, dtype, name, optimize)
