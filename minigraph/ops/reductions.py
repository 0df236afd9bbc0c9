"""Reductions: sums, means, extremes and their positions, over some axes or all."""

from collections.abc import Callable
from typing import Any

import numpy as np

from minigraph.core import dtypes
from minigraph.core.dtypes import DType, as_dtype
from minigraph.core.tensor import Tensor
from minigraph.ops import arithmetic, elementwise, logic, static
from minigraph.ops.convert import Value, convert_to_tensor, op_scope
from minigraph.ops.definition import BOOLS, NUMBERS, Definition
from minigraph.ops.rules import Spec, axis_in, like_first, like_second, with_size

Axes = tuple[int, ...] | None


def _reduced(x: Tensor, axis: Axes, keepdims: bool) -> Spec:
    if x.dims is None:
        return x.dtype, () if axis is None and not keepdims else None
    rank = len(x.dims)
    gone = range(rank) if axis is None else [axis_in(each, rank) for each in axis]
    kept = [(1 if index in gone else size, index in gone) for index, size in enumerate(x.dims)]
    return x.dtype, tuple(size for size, is_gone in kept if keepdims or not is_gone)


def _reduction(
    op_type: str, kernel: Any, accepts: Any, gradient: Any = None
) -> Callable[..., Tensor]:
    definition = Definition(op_type, "input", kernel, _reduced, accepts, gradient)

    def function(
        input_tensor: Value,
        axis: Any = None,
        keepdims: bool | None = None,
        name: str | None = None,
        reduction_indices: Any = None,
        keep_dims: bool | None = None,
    ) -> Tensor:
        if axis is not None and reduction_indices is not None:
            raise ValueError("Cannot specify both 'axis' and its old name, 'reduction_indices'.")
        axis = static.integers(reduction_indices if axis is None else axis, "axis")
        axes = (axis,) if isinstance(axis, int) else axis
        return definition(input_tensor, name=name, axis=axes, keepdims=bool(keepdims or keep_dims))

    function.__doc__ = f"The {op_type} of the elements along `axis`, or of all of them."
    return function


def _folding(ufunc: np.ufunc) -> Callable[..., Any]:
    # Without `dtype`, NumPy would widen small integers.
    return lambda x, axis, keepdims: ufunc.reduce(x, axis, x.dtype, keepdims=keepdims)


def _extreme(ufunc: np.ufunc, sign: int) -> Callable[..., Any]:
    def kernel(x: np.ndarray, axis: Axes, keepdims: bool) -> Any:
        dtype = as_dtype(x.dtype)
        worst = -sign * np.inf if dtype.is_floating else dtype.min if sign > 0 else dtype.max
        return ufunc.reduce(x, axis, keepdims=keepdims, initial=worst)

    return kernel


def _mean(x: Any, axis: Axes, keepdims: bool) -> Any:
    total = x.sum(axis, keepdims=keepdims)
    count = x.size // total.size if total.size else 1
    if x.dtype.kind == "f":
        return total / count
    return (total / max(count, 1)).astype(x.dtype)  # the mean of integers is an integer


def _spread(grad: np.ndarray, like: np.ndarray, axis: Axes, keepdims: bool) -> np.ndarray:
    lined_up = grad if keepdims or axis is None else np.expand_dims(grad, axis)
    return np.broadcast_to(lined_up, like.shape)


# Copies each element of a reduced tensor back to all the places that it was reduced from.
spread: Definition = Definition(
    "SumGrad",
    "grad like:any",
    _spread,
    like_second,
    gradient=lambda grad, out, x, like, **axes: [reduce_sum(grad, **axes)],
)
MEAN_GRAD = Definition(
    "MeanGrad",
    "grad like:any",
    lambda grad, like, **axes: _spread(grad * (grad.size / max(like.size, 1)), like, **axes),
    like_second,
    gradient=lambda grad, out, x, like, **axes: [reduce_mean(grad, **axes)],
)


def _extreme_gradient(grad: Tensor, out: Tensor, x: Tensor, **axes: Any) -> Any:
    winners = arithmetic.cast(logic.equal(x, spread(out, x, **axes)), x.dtype)
    return [winners * spread(grad / reduce_sum(winners, **axes), x, **axes)]  # ties share it


def _product_gradient(grad: Tensor, out: Tensor, x: Tensor, **axes: Any) -> Any:
    """The product of all the other elements, found without dividing by a zero."""
    is_zero = arithmetic.cast(logic.equal(x, 0), x.dtype)
    nonzero = x + is_zero
    other_zeros = spread(reduce_sum(is_zero, **axes), x, **axes) - is_zero
    others = spread(grad * reduce_prod(nonzero, **axes), x, **axes) / nonzero
    return [logic.select(other_zeros > 0, 0, others)]


reduce_sum: Callable[..., Tensor] = _reduction(
    "Sum", _folding(np.add), NUMBERS, lambda g, y, x, **axes: [spread(g, x, **axes)]
)
reduce_mean: Callable[..., Tensor] = _reduction(
    "Mean", _mean, NUMBERS, lambda g, y, x, **axes: [MEAN_GRAD(g, x, **axes)]
)
reduce_prod = _reduction("Prod", _folding(np.multiply), NUMBERS, _product_gradient)
reduce_max = _reduction("Max", _extreme(np.maximum, 1), NUMBERS, _extreme_gradient)
reduce_min = _reduction("Min", _extreme(np.minimum, -1), NUMBERS, _extreme_gradient)
reduce_all = _reduction("All", _folding(np.logical_and), BOOLS)
reduce_any = _reduction("Any", _folding(np.logical_or), BOOLS)


def _position(op_type: str, find: Callable[..., Any]) -> Callable[..., Tensor]:
    def rule(x: Tensor, axis: int, dtype: DType) -> Spec:
        return dtype, None if x.dims is None else with_size(x.dims, axis)

    def kernel(x: np.ndarray, axis: int, dtype: DType) -> Any:
        return find(x, axis_in(axis, x.ndim)).astype(dtype.numpy)

    definition = Definition(op_type, "input", kernel, rule, NUMBERS + BOOLS)

    def function(
        input: Value,
        axis: Any = None,
        name: str | None = None,
        dimension: Any = None,
        output_type: Any = dtypes.int64,
    ) -> Tensor:
        axis = static.integers(dimension if axis is None else axis, "axis") or 0
        return definition(input, name=name, axis=axis, dtype=as_dtype(output_type))

    function.__doc__ = f"{op_type}: the index of the extreme along `axis`, which defaults to 0."
    return function


argmax = _position("ArgMax", np.argmax)
argmin = _position("ArgMin", np.argmin)


def _cumsum(x: np.ndarray, axis: int, exclusive: bool, reverse: bool) -> np.ndarray:
    rows = np.moveaxis(x, axis, 0)[:: -1 if reverse else 1]
    if exclusive:
        rows = np.concatenate([np.zeros_like(rows[:1]), rows[:-1]])
    return np.moveaxis(np.cumsum(rows, 0, x.dtype)[:: -1 if reverse else 1], 0, axis)


CUMSUM = Definition(
    "Cumsum",
    "x",
    _cumsum,
    like_first,
    NUMBERS,
    lambda grad, out, x, axis, exclusive, reverse: [cumsum(grad, axis, exclusive, not reverse)],
)


def cumsum(
    x: Value, axis: Any = 0, exclusive: bool = False, reverse: bool = False, name: str | None = None
) -> Tensor:
    axis = static.integers(axis, "axis")
    return CUMSUM(x, name=name, axis=axis, exclusive=exclusive, reverse=reverse)


def count_nonzero(
    input: Value,
    axis: Any = None,
    keepdims: bool | None = None,
    dtype: Any = dtypes.int64,
    name: str | None = None,
) -> Tensor:
    with op_scope(name, "count_nonzero", [input]) as scope:
        flags = arithmetic.cast(input, dtypes.bool_)
        return reduce_sum(arithmetic.cast(flags, dtype), axis, keepdims, scope)


def norm(
    tensor: Value,
    ord: Any = "euclidean",
    axis: Any = None,
    keepdims: bool | None = None,
    name: str | None = None,
) -> Tensor:
    """The `ord`-norm of the vectors along `axis`, or of the matrices along a pair of axes."""
    axis = static.integers(axis, "axis")
    of_matrices = isinstance(axis, tuple) and len(axis) == 2
    with op_scope(name, "norm", [tensor]):
        x = convert_to_tensor(tensor)
        if ord in ("euclidean", "fro" if of_matrices else 2):
            return elementwise.sqrt(reduce_sum(x * x, axis, keepdims))
        if of_matrices:
            return _matrix_norm(x, ord, axis, keepdims)
        if isinstance(ord, str) or ord <= 0:
            raise ValueError(f"`ord` must be 'euclidean' or a positive number, not {ord!r}.")
        if ord in (1, np.inf):
            return (reduce_sum if ord == 1 else reduce_max)(abs(x), axis, keepdims)
        return reduce_sum(abs(x) ** ord, axis, keepdims) ** (1 / ord)


def _matrix_norm(x: Tensor, ord: Any, axes: Any, keepdims: bool | None) -> Tensor:
    """The largest sum of a column for 1, and of a row for infinity."""
    if ord not in (1, np.inf):
        raise ValueError(f"For matrices, `ord` must be 'fro', 1 or np.inf, not {ord!r}.")
    sums = reduce_sum(abs(x), axes[0] if ord == 1 else axes[1], keepdims=True)
    return reduce_max(sums, axes, keepdims)
