"""Arithmetic on two tensors, element by element, with NumPy's broadcasting."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from minigraph.core import dtypes
from minigraph.core.dtypes import DType, as_dtype
from minigraph.core.errors import InvalidArgumentError
from minigraph.core.shapes import as_dims, merge
from minigraph.core.tensor import Operand, Tensor, builders
from minigraph.ops import elementwise, logic
from minigraph.ops.broadcasting import unbroadcast
from minigraph.ops.convert import Value, op_scope, shared_dtype
from minigraph.ops.definition import BOOLS, FLOATS, NUMBERS, SIGNED, Definition
from minigraph.ops.literals import to_array
from minigraph.ops.rules import broadcast


def _binary(
    op_type: str, kernel: Any, gradient: Any = None, accepts: Any = NUMBERS, name: str = ""
) -> Callable[..., Tensor]:
    """Define an operation on `x` and `y`, and return the function that programs call."""
    definition = Definition(
        op_type, "x y", kernel, broadcast, accepts, gradient and unbroadcast(gradient)
    )
    default_name = name or op_type

    def function(x: Value, y: Value, name: str | None = None) -> Tensor:
        return definition(x, y, name=name or default_name)

    function.__doc__ = f"The {op_type} operation on each pair of elements of `x` and `y`."
    return function


def _refusing_zero(divide: Callable[..., Any]) -> Callable[..., Any]:
    """Integers have no inf or nan to give for a division by zero."""

    def kernel(x: np.ndarray, y: np.ndarray) -> Any:
        if y.dtype.kind != "f" and not y.all():
            raise InvalidArgumentError.because("Integer division by zero", "Check the divisor.")
        return divide(x, y)

    return kernel


def _pow_gradient(grad: Tensor, out: Tensor, x: Tensor, y: Tensor) -> Any:
    log_x = elementwise.log(logic.select(x > 0, x, 1))  # no real logarithm: no gradient for y
    return grad * y * x ** (y - 1), grad * out * log_x


def _to_the_winner(x_wins: Tensor, grad: Tensor) -> Any:
    return logic.select(x_wins, grad, 0), logic.select(x_wins, 0, grad)


add = _binary("AddV2", np.add, lambda g, out, x, y: (g, g), (*NUMBERS, dtypes.string), "Add")
subtract = _binary("Sub", np.subtract, lambda g, out, x, y: (g, -g))
multiply = _binary("Mul", np.multiply, lambda g, out, x, y: (g * y, g * x), NUMBERS + BOOLS)
realdiv = _binary("RealDiv", np.divide, lambda g, out, x, y: (g / y, -g * out / y), FLOATS)
pow_ = _binary("Pow", np.power, _pow_gradient, SIGNED)
maximum = _binary("Maximum", np.maximum, lambda g, out, x, y: _to_the_winner(x >= y, g))
minimum = _binary("Minimum", np.minimum, lambda g, out, x, y: _to_the_winner(x <= y, g))
squared_difference = _binary(
    "SquaredDifference",
    lambda x, y: np.square(x - y),
    lambda g, out, x, y: (2 * g * (x - y), 2 * g * (y - x)),
    SIGNED,
)
floordiv = _binary(
    "FloorDiv",
    # For floats NumPy's floor_divide is more exact than TensorFlow: 1.0 // 0.1 is 9, not 10.
    _refusing_zero(lambda x, y: np.floor(x / y) if x.dtype.kind == "f" else x // y),
    name="floordiv",
)
mod = _binary("FloorMod", _refusing_zero(np.mod), lambda g, out, x, y: (g, -g * (x // y)))
truncatediv = _binary(
    "TruncateDiv",
    _refusing_zero(
        lambda x, y: np.trunc(x / y) if x.dtype.kind == "f" else (x - np.fmod(x, y)) // y
    ),
)


def _dtype_of(x: Value, y: Value) -> DType:
    return shared_dtype([x, y]) or as_dtype(to_array(x).dtype)


def truediv(x: Value, y: Value, name: str | None = None) -> Tensor:
    """`x / y`. As in Python 3, integers give floats."""
    dtype = _dtype_of(x, y)
    if not dtype.is_integer or (isinstance(y, Operand) and y.dtype is not dtype):  # type: ignore[attr-defined]
        return realdiv(x, y, name or "truediv")
    wide = dtypes.float64 if dtype.size > 2 else dtypes.float32
    with op_scope(name, "truediv", [x, y]) as scope:
        x, y = (cast(v if shared_dtype([v]) else to_array(v, dtype), wide) for v in (x, y))
        return realdiv(x, y, scope)


builders["TrueDiv"] = truediv


def div(x: Value, y: Value, name: str | None = None) -> Tensor:
    """Division as in Python 2: integers round down."""
    return (floordiv if _dtype_of(x, y).is_integer else realdiv)(x, y, name or "div")


def scalar_mul(scalar: Value, x: Value, name: str | None = None) -> Tensor:
    if dims := as_dims(np.shape(scalar)):
        raise ValueError(f"`scalar` must be a scalar, but has the shape {dims}. Use tf.multiply.")
    return multiply(scalar, x, name)


ADD_N = Definition(
    "AddN",
    "inputs*",
    lambda *terms: functools.reduce(_add_same_shape, terms),
    lambda *terms: (terms[0].dtype, functools.reduce(merge, [term.dims for term in terms])),
    NUMBERS,
    lambda grad, out, *terms: [grad] * len(terms),
)


def _add_same_shape(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    if x.shape != y.shape:
        raise ValueError("Inputs to operation AddN must have the same size and shape")
    return x + y


def add_n(inputs: Sequence[Value], name: str | None = None) -> Tensor:
    """The sum of tensors of one shape."""
    if not isinstance(inputs, list | tuple) or not inputs:
        raise ValueError("`inputs` must be a list of at least one Tensor.")
    return ADD_N(*inputs, name=name)


CAST = Definition(
    "Cast",
    "x",
    lambda x, dtype: x.astype(dtype.numpy),
    lambda x, dtype: (dtype, x.dims),
    (*NUMBERS, dtypes.bool_),
    lambda grad, out, x, dtype: [cast(grad, x.dtype)],
)


def cast(x: Value, dtype: Any, name: str | None = None) -> Tensor:
    """`x` as another dtype. Floats become integers by dropping the fraction."""
    dtype = as_dtype(dtype)
    if isinstance(x, Tensor) and x.dtype is dtype:
        return x
    if dtype is dtypes.string:
        raise TypeError("Cast to string is not supported. Format the value after the run.")
    return CAST(x, name=name, dtype=dtype)
