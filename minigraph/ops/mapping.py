"""`map_fn` and `scan`: loops over the rows of tensors, which stack what each pass gives."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from minigraph.core.context import executing_eagerly
from minigraph.core.dtypes import as_dtype
from minigraph.core.errors import InvalidArgumentError
from minigraph.core.graph import get_default_graph
from minigraph.core.operation import Body
from minigraph.core.tensor import Tensor
from minigraph.ops import joining
from minigraph.ops.bodies import Runner, add_owner, as_tensors, building, captured_values, parameter
from minigraph.ops.callbacks import converted_here
from minigraph.ops.convert import convert_to_tensor, is_tensor, op_scope
from minigraph.ops.definition import Definition
from minigraph.ops.loop_gradients import loop_gradient
from minigraph.ops.loops import check_carried, saved_lists, unless_back_prop, while_loop
from minigraph.ops.rules import Spec, require_rank
from minigraph.support import nest


def _over_rows(
    runner: Runner,
    *inputs: np.ndarray,
    bodies: tuple[Body],
    captures: Sequence[Tensor],
    carried: int,
) -> list[np.ndarray]:
    """The kernel of `map_fn` and `scan`. The first `carried` inputs go from row to row."""
    [body] = bodies
    captured = captured_values(captures, inputs)
    state, tables = list(inputs[:carried]), inputs[carried : len(body.parameters)]
    if len({len(table) for table in tables}) > 1:
        raise ValueError("All tensors in `elems` must have the same number of rows")
    usual = len(body.outputs) - len(body.exported)
    passes = []
    for row in range(len(tables[0])):
        passes.append(runner.run(body, captured, state + [table[row, ...] for table in tables]))
        state = passes[-1][:carried]
    if passes:
        stacked = [np.stack([each[column] for each in passes]) for column in range(usual)]
    else:
        shapes = [each.shape for each in state] or [t.dims or () for t in body.outputs[:usual]]
        pairs = zip(shapes, body.outputs, strict=False)
        stacked = [np.zeros([0, *(n or 0 for n in shape)], t.dtype.numpy) for shape, t in pairs]
    return stacked + saved_lists(body, [each[usual:] for each in passes])


def _over_rows_rule(*inputs: Tensor, bodies: tuple[Body], carried: int, **_: object) -> list[Spec]:
    rows = (inputs[carried].dims or (None,))[0]
    return [
        (out.dtype, None if out.dims is None else (rows, *out.dims)) for out in bodies[0].outputs
    ]


_gradient = functools.partial(loop_gradient, while_loop)
MAP = Definition("Map", [], _over_rows, _over_rows_rule, gradient=_gradient, new_state=Runner)
SCAN = Definition("Scan", [], _over_rows, _over_rows_rule, gradient=_gradient, new_state=Runner)


def for_each_row(
    step: Callable[[list[Tensor]], list[Tensor]],
    state: list[Tensor],
    tables: list[Tensor],
    scope: str,
) -> list[Tensor]:
    """Stack what `step(state + row)` gives for each row. With a state, that is the next state."""
    for table in tables:
        require_rank(table, 1)
    carried = len(state)
    if executing_eagerly():
        results = []
        for row in zip(*tables, strict=True):
            results.append(step([*state, *row]))
            state = results[-1][:carried]
        if not results:
            raise ValueError("In eager mode `elems` must have at least one row.")
        return [joining.stack(list(column)) for column in zip(*results, strict=True)]
    with building(get_default_graph(), "body") as body:
        parameters = [parameter(body, each.dtype, each.dims, "so_far") for each in state]
        parameters += [parameter(body, t.dtype, t.dims and t.dims[1:], "row") for t in tables]
        body.outputs = step(parameters)
    check_carried(parameters[:carried], body.outputs[:carried])
    node = add_owner(SCAN if carried else MAP, scope, state + tables, (body,), carried=carried)
    return list(node.outputs)


def map_fn(
    fn: Callable[[Any], Any],
    elems: Any,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    name: str | None = None,
    fn_output_signature: Any = None,
) -> Any:
    """`fn` applied to each row of `elems`, the results stacked.

    `fn_output_signature`, or its older name `dtype`, states the dtypes or TensorSpecs they have.
    """
    declared = dtype if fn_output_signature is None else fn_output_signature
    structure = None

    def step(row: list[Tensor]) -> list[Tensor]:
        nonlocal structure
        structure = converted_here(fn)(nest.pack(elems, row))
        if declared is not None:
            structure = _as_declared(structure, declared)
        return as_tensors(nest.flatten(structure))

    with op_scope(name, "map", nest.flatten(elems)) as scope:
        results = for_each_row(step, [], as_tensors(nest.flatten(elems)), scope)
        return nest.pack(structure, unless_back_prop(results, back_prop))


def _as_declared(result: Any, declared: Any) -> Any:
    tensors = []
    for value, kind in zip(
        nest.flatten_like(declared, result), nest.flatten(declared), strict=True
    ):
        dtype = as_dtype(kind.dtype if hasattr(kind, "from_tensor") else kind)  # a TensorSpec
        if is_tensor(value) and value.dtype is not dtype:
            problem = f"map_fn was told to expect {dtype.name}, but `fn` gave {value.dtype.name}."
            raise InvalidArgumentError.because(problem, "Correct `fn_output_signature`, or cast.")
        tensors.append(convert_to_tensor(value, dtype))
    return nest.pack(declared, tensors)


def scan(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    reverse: bool = False,
    name: str | None = None,
) -> Any:
    """Every value that `so_far = fn(so_far, row)` takes. It starts as `initializer`, or row 0."""
    structure = elems if initializer is None else initializer
    count = len(nest.flatten(structure))

    def step(values: list[Tensor]) -> list[Tensor]:
        so_far, row = nest.pack(structure, values[:count]), nest.pack(elems, values[count:])
        result = converted_here(fn)(so_far, row)
        return as_tensors(nest.flatten_like(structure, result), values[:count])

    with op_scope(name, "scan", nest.flatten(elems)) as scope:
        tables = [table[::-1] if reverse else table for table in as_tensors(nest.flatten(elems))]
        if initializer is None:
            rest = for_each_row(step, [t[0] for t in tables], [t[1:] for t in tables], scope)
            results = [joining.concat([t[:1], r], 0) for t, r in zip(tables, rest, strict=True)]
        else:
            results = for_each_row(step, as_tensors(nest.flatten(initializer)), tables, scope)
        results = unless_back_prop(results, back_prop)
        return nest.pack(structure, [each[::-1] if reverse else each for each in results])
