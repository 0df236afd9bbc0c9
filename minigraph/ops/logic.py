"""Comparisons, logic, and choosing elements by a condition."""

import numpy as np

from minigraph.core import dtypes
from minigraph.core.errors import ShapeError
from minigraph.core.shapes import compatible, merge
from minigraph.core.tensor import Tensor
from minigraph.ops import creation
from minigraph.ops.broadcasting import sum_like
from minigraph.ops.convert import Value
from minigraph.ops.definition import BOOLS, FLOATS, INTEGERS, NUMBERS, Definition, Gradients, Input
from minigraph.ops.rules import Spec, broadcast, broadcast_dims, comparison, like_first

EQUAL = Definition("Equal", inputs=["x", "y"], kernel=np.equal, rule=comparison)


def equal(x: Value, y: Value, name: str | None = None) -> Tensor:
    """For each pair of elements, is `x` equal to `y`?"""
    return EQUAL(x, y, name=name)


NOT_EQUAL = Definition("NotEqual", inputs=["x", "y"], kernel=np.not_equal, rule=comparison)


def not_equal(x: Value, y: Value, name: str | None = None) -> Tensor:
    """For each pair of elements, does `x` differ from `y`?"""
    return NOT_EQUAL(x, y, name=name)


LESS = Definition("Less", inputs=["x", "y"], accepts=NUMBERS, kernel=np.less, rule=comparison)


def less(x: Value, y: Value, name: str | None = None) -> Tensor:
    """`x < y`."""
    return LESS(x, y, name=name)


LESS_EQUAL = Definition(
    "LessEqual", inputs=["x", "y"], accepts=NUMBERS, kernel=np.less_equal, rule=comparison
)


def less_equal(x: Value, y: Value, name: str | None = None) -> Tensor:
    """`x <= y`."""
    return LESS_EQUAL(x, y, name=name)


GREATER = Definition(
    "Greater", inputs=["x", "y"], accepts=NUMBERS, kernel=np.greater, rule=comparison
)


def greater(x: Value, y: Value, name: str | None = None) -> Tensor:
    """`x > y`."""
    return GREATER(x, y, name=name)


GREATER_EQUAL = Definition(
    "GreaterEqual", inputs=["x", "y"], accepts=NUMBERS, kernel=np.greater_equal, rule=comparison
)


def greater_equal(x: Value, y: Value, name: str | None = None) -> Tensor:
    """`x >= y`."""
    return GREATER_EQUAL(x, y, name=name)


LOGICAL_AND = Definition(
    "LogicalAnd", inputs=["x", "y"], accepts=BOOLS, kernel=np.logical_and, rule=comparison
)


def logical_and(x: Value, y: Value, name: str | None = None) -> Tensor:
    """`x & y`: are both true?"""
    return LOGICAL_AND(x, y, name=name)


LOGICAL_OR = Definition(
    "LogicalOr", inputs=["x", "y"], accepts=BOOLS, kernel=np.logical_or, rule=comparison
)


def logical_or(x: Value, y: Value, name: str | None = None) -> Tensor:
    """`x | y`: is at least one true?"""
    return LOGICAL_OR(x, y, name=name)


LOGICAL_XOR = Definition(
    "LogicalXor", inputs=["x", "y"], accepts=BOOLS, kernel=np.logical_xor, rule=comparison
)


def logical_xor(x: Value, y: Value, name: str | None = None) -> Tensor:
    """`x ^ y`: is exactly one true?"""
    return LOGICAL_XOR(x, y, name=name)


def _one_flag_each(x: Tensor) -> Spec:
    return dtypes.bool_, x.dims


LOGICAL_NOT = Definition(
    "LogicalNot", inputs=["x"], accepts=BOOLS, kernel=np.logical_not, rule=_one_flag_each
)


def logical_not(x: Value, name: str | None = None) -> Tensor:
    """`~x`: true where `x` is false."""
    return LOGICAL_NOT(x, name=name)


IS_FINITE = Definition(
    "IsFinite", inputs=["x"], accepts=FLOATS, kernel=np.isfinite, rule=_one_flag_each
)


def is_finite(x: Value, name: str | None = None) -> Tensor:
    """True where `x` is neither infinite nor nan."""
    return IS_FINITE(x, name=name)


IS_INF = Definition("IsInf", inputs=["x"], accepts=FLOATS, kernel=np.isinf, rule=_one_flag_each)


def is_inf(x: Value, name: str | None = None) -> Tensor:
    """True where `x` is infinite."""
    return IS_INF(x, name=name)


IS_NAN = Definition("IsNan", inputs=["x"], accepts=FLOATS, kernel=np.isnan, rule=_one_flag_each)


def is_nan(x: Value, name: str | None = None) -> Tensor:
    """True where `x` is not a number."""
    return IS_NAN(x, name=name)


# What `&`, `|`, `^` and `~` do to integers.
BITWISE_AND = Definition(
    "BitwiseAnd", inputs=["x", "y"], accepts=INTEGERS, kernel=np.bitwise_and, rule=broadcast
)
BITWISE_OR = Definition(
    "BitwiseOr", inputs=["x", "y"], accepts=INTEGERS, kernel=np.bitwise_or, rule=broadcast
)
BITWISE_XOR = Definition(
    "BitwiseXor", inputs=["x", "y"], accepts=INTEGERS, kernel=np.bitwise_xor, rule=broadcast
)
INVERT = Definition("Invert", inputs=["x"], accepts=INTEGERS, kernel=np.invert, rule=like_first)


select: Definition = Definition(
    "SelectV2",
    inputs=[Input("condition", BOOLS), "t", "e"],
    kernel=np.where,
    rule=lambda condition, x, y: (
        x.dtype,
        broadcast_dims(condition.dims, broadcast_dims(x.dims, y.dims)),
    ),
    gradient=lambda grad, out, condition, x, y: (
        None,
        sum_like(select(condition, grad, 0), x),
        sum_like(select(condition, 0, grad), y),
    ),
)


_NO_BROADCASTING = (
    "Version 1's tf.where does not broadcast. Use tf.where_v2, or give both choices one shape, "
    "as in tf.where(condition, x, tf.zeros_like(x))."
)


def _select_rows(condition: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    if x.shape != y.shape or condition.shape not in ((), x.shape[:1], x.shape):
        raise ShapeError(
            "Inputs to operation Select must have the same size and shape", _NO_BROADCASTING
        )
    return np.where(condition.reshape(condition.shape + (1,) * (x.ndim - condition.ndim)), x, y)


def _select_rows_rule(condition: Tensor, x: Tensor, y: Tensor) -> Spec:
    if not compatible(x.dims, y.dims):
        raise ShapeError(f"Shapes {x.shape} and {y.shape} are incompatible", _NO_BROADCASTING)
    dims = merge(x.dims, y.dims)
    if condition.dims is None or condition.dims == ():
        return x.dtype, dims
    chooses_rows = len(condition.dims) == 1 and (dims is None or len(dims) > 1)
    covered = dims[:1] if chooses_rows and dims else dims
    if not compatible(covered, condition.dims):
        raise ShapeError(f"Shapes {dims} and {condition.shape} are incompatible", _NO_BROADCASTING)
    return x.dtype, dims if chooses_rows else merge(dims, condition.dims)


def _select_rows_gradient(
    grad: Tensor, out: Tensor, condition: Tensor, x: Tensor, y: Tensor
) -> Gradients:
    zeros = creation.zeros_like(grad)
    return None, SELECT_ROWS(condition, grad, zeros), SELECT_ROWS(condition, zeros, grad)


SELECT_ROWS: Definition = Definition(
    "Select",
    inputs=[Input("condition", BOOLS), "t", "e"],
    kernel=_select_rows,
    rule=_select_rows_rule,
    gradient=_select_rows_gradient,
)
POSITIONS = Definition(
    "Where",
    inputs=["input"],
    accepts=(*NUMBERS, dtypes.bool_),
    kernel=lambda x: np.argwhere(x).astype(np.int64),
    rule=lambda x: (dtypes.int64, (None, None if x.dims is None else len(x.dims))),
)


def _where(chooser: Definition, condition: Value, x: Value, y: Value, name: str | None) -> Tensor:
    if (x is None) != (y is None):
        raise ValueError("x and y must both be non-None or both be None.")
    return POSITIONS(condition, name=name) if x is None else chooser(condition, x, y, name=name)


def where(condition: Value, x: Value = None, y: Value = None, name: str | None = None) -> Tensor:
    """`x` where the condition holds and `y` elsewhere. With neither, the positions that hold."""
    return _where(select, condition, x, y, name)


def where_v1(condition: Value, x: Value = None, y: Value = None, name: str | None = None) -> Tensor:
    """As `where`, but nothing is broadcast, and a vector condition chooses whole rows."""
    return _where(SELECT_ROWS, condition, x, y, name)
