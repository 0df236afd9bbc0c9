"""Evenly spaced numbers: `tf.range` and `tf.linspace`."""

import math

import numpy as np

from minigraph.core import dtypes
from minigraph.core.dtypes import DTypeLike, as_dtype
from minigraph.core.tensor import Tensor
from minigraph.ops import arithmetic, reductions, static
from minigraph.ops.convert import Value, operands_in, shared_dtype
from minigraph.ops.creation import ones_like, zeros_like
from minigraph.ops.definition import (
    FLOATS,
    INTEGERS,
    SIGNED,
    Definition,
    Gradients,
    Input,
)
from minigraph.ops.literals import to_array
from minigraph.ops.rules import Spec


def _range_length(start: np.ndarray, limit: np.ndarray, delta: np.ndarray) -> int:
    if delta == 0 or (start > limit if delta > 0 else start < limit):
        raise ValueError(f"A range from {start} in steps of {delta} never reaches {limit}")
    return math.ceil(abs((limit - start) / delta))


def _range_rule(*bounds: Tensor) -> Spec:
    known = [static.get_static_value(bound) for bound in bounds]
    length = None if any(value is None for value in known) else _range_length(*known)
    return bounds[0].dtype, (length,)


RANGE = Definition(
    "Range",
    inputs=["start", "limit", "delta"],
    accepts=SIGNED,
    kernel=lambda start, limit, delta: (
        start + delta * np.arange(_range_length(start, limit, delta), dtype=start.dtype)
    ),
    rule=_range_rule,
)


def range_(
    start: Value,
    limit: Value = None,
    delta: Value = 1,
    dtype: DTypeLike | None = None,
    name: str | None = None,
) -> Tensor:
    """Like Python's range, for floats too. The widest dtype among the bounds wins."""
    bounds = static.sizes([0, start, delta] if limit is None else [start, limit, delta])
    if dtype is None:
        order = [dtypes.int32, dtypes.int64, dtypes.float32, dtypes.float64]
        found = [shared_dtype([bound]) or as_dtype(to_array(bound).dtype) for bound in bounds]
        dtype = max(found, key=lambda each: order.index(each) if each in order else 0)
    dtype = as_dtype(dtype)
    bounds = [
        arithmetic.cast(b, dtype) if operands_in(b) else np.array(b, dtype.numpy) for b in bounds
    ]
    return RANGE(*bounds, name=name or "range")


def _linspace_gradient(
    grad: Tensor, out: Tensor, start: Tensor, stop: Tensor, num: Tensor
) -> Gradients:
    share = linspace(zeros_like(start), ones_like(stop), num)
    return reductions.reduce_sum(grad * (1 - share)), reductions.reduce_sum(grad * share)


LINSPACE = Definition(
    "LinSpace",
    inputs=["start", "stop", Input("num", INTEGERS)],
    accepts=FLOATS,
    kernel=lambda start, stop, num: np.linspace(start, stop, num, dtype=start.dtype),
    rule=lambda start, stop, num: (start.dtype, (static.known_size(num),)),
    gradient=_linspace_gradient,
)


def linspace(start: Value, stop: Value, num: Value, name: str | None = None) -> Tensor:
    """`num` evenly spaced values, both ends included."""
    if type(start) is int and not operands_in(stop):
        start = np.float64(start)
    return LINSPACE(start, stop, num, name=name or "linspace")
