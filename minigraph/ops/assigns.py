"""The operations that hold, read and change a variable.

A variable's node has one output, the handle, which carries a `Cell` that the session keeps. A read
takes the value out of the cell, and an assign puts a new one in.
"""

from typing import Any

import numpy as np

from minigraph.core import dtypes
from minigraph.core.context import executing_eagerly
from minigraph.core.shapes import merge
from minigraph.core.tensor import Handle, Tensor
from minigraph.core.values import Cell
from minigraph.ops.convert import Value, convert_to_tensor
from minigraph.ops.definition import NUMBERS, Definition, Gradients, Input
from minigraph.ops.rules import Spec, like_first

VARIABLE = Definition(
    "VariableV2",
    inputs=[],
    kernel=lambda cell, **_: cell,
    rule=lambda variable, dtype, shape: (dtype, shape),
    stateful=True,
    new_state=lambda variable, **_: Cell(variable.handle),
)
READ = Definition(
    "ReadVariableOp",
    inputs=[Input("ref", is_variable=True)],
    kernel=Cell.read,
    rule=like_first,
    gradient=lambda grad, out, ref: [grad],
)
IS_INITIALIZED = Definition(
    "IsVariableInitialized",
    inputs=[Input("ref", is_variable=True)],
    kernel=lambda cell: np.bool_(cell.value is not None),
    rule=lambda ref: (dtypes.bool_, ()),
)
INITIALIZED_VALUE = Definition(
    "InitializedValue",
    inputs=[Input("ref", is_variable=True), "initial_value"],
    kernel=lambda cell, initial: initial if cell.value is None else cell.value,
    rule=like_first,
)


def _assign(cell: Cell, value: np.ndarray, validate_shape: bool) -> np.ndarray:
    with cell.lock:
        if validate_shape and not cell.handle.shape.is_compatible_with(value.shape):
            raise ValueError("Assign requires shapes of both tensors to match")
        cell.value = np.array(value)  # a copy, since whoever fed the array may change it
        return cell.value


def _combine(operation: np.ufunc, cell: Cell, value: np.ndarray) -> np.ndarray:
    with cell.lock:  # another thread's update must not fall between the read and the write
        if cell.read().shape != value.shape:
            raise ValueError("Parameters to update must be the same size")
        cell.value = operation(cell.value, value)
        return cell.value


def _assign_rule(ref: Tensor, value: Tensor, validate_shape: bool = True) -> Spec:
    return ref.dtype, merge(ref.dims, value.dims) if validate_shape else value.dims


def _assign_gradient(grad: Tensor, out: Tensor, ref: Tensor, *_: Tensor, **__: bool) -> Gradients:
    """State stops a gradient, so the value gets none. In version 2 the result is a new read."""
    return [grad] if type(ref) is Handle and ref.graph.is_function else []


ASSIGN = Definition(
    "Assign",
    inputs=[Input("ref", is_variable=True), "value"],
    kernel=_assign,
    rule=_assign_rule,
    gradient=_assign_gradient,
    stateful=True,
    updates=True,
)
ASSIGN_ADD = Definition(
    "AssignAdd",
    inputs=[Input("ref", is_variable=True), "value"],
    accepts=NUMBERS,
    kernel=lambda cell, value: _combine(np.add, cell, value),
    rule=_assign_rule,
    gradient=_assign_gradient,
    stateful=True,
    updates=True,
)
ASSIGN_SUB = Definition(
    "AssignSub",
    inputs=[Input("ref", is_variable=True), "value"],
    accepts=NUMBERS,
    kernel=lambda cell, value: _combine(np.subtract, cell, value),
    rule=_assign_rule,
    gradient=_assign_gradient,
    stateful=True,
    updates=True,
)


def _update(definition: Definition, ref: Any, value: Value, name: str | None, **attrs: Any) -> Any:
    if getattr(ref, "is_eager", False) and executing_eagerly():
        value = convert_to_tensor(value, ref.dtype)
        _assign_rule(ref.handle, value, **attrs)  # here a wrong shape is a ValueError
        definition(ref, value, **attrs)
        return ref
    return definition(ref, value, name=name, **attrs)


def assign(
    ref: Any,
    value: Value,
    validate_shape: bool | None = None,
    use_locking: bool | None = None,
    name: str | None = None,
) -> Any:
    """A tensor that, when it is run, stores `value` in the variable and is that value."""
    return _update(ASSIGN, ref, value, name, validate_shape=validate_shape is not False)


def assign_add(
    ref: Any, value: Value, use_locking: bool | None = None, name: str | None = None
) -> Any:
    """A tensor that, when it is run, adds `value` to the variable and is the new value."""
    return _update(ASSIGN_ADD, ref, value, name)


def assign_sub(
    ref: Any, value: Value, use_locking: bool | None = None, name: str | None = None
) -> Any:
    """A tensor that, when it is run, subtracts `value` from the variable and is the new value."""
    return _update(ASSIGN_SUB, ref, value, name)


def is_variable_initialized(variable: Any) -> Tensor:
    return IS_INITIALIZED(variable)
