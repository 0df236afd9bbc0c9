"""Loops inside the graph. The body is built once, and one node runs it as often as needed."""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np

from minigraph.core import dtypes
from minigraph.core.context import executing_eagerly
from minigraph.core.dtypes import DTypeLike
from minigraph.core.errors import explain
from minigraph.core.graph import get_default_graph
from minigraph.core.operation import Body
from minigraph.core.shapes import Dims, as_dims, compatible, merge
from minigraph.core.tensor import Tensor
from minigraph.ops import joining
from minigraph.ops.bodies import Runner, add_owner, as_tensors, building, captured_values, parameter
from minigraph.ops.convert import Value, convert_to_tensor, op_scope
from minigraph.ops.definition import Definition
from minigraph.ops.rules import Spec, require_rank
from minigraph.support import nest


def _no_gradient(*_: object, bodies: tuple[Body, ...], **__: object) -> NoReturn:
    problem = "minigraph has no gradients through while_loop, map_fn or scan (TensorFlow has)."
    advice = "Vectorise the loop, unroll it with a Python `for`, or wrap it in tf.stop_gradient."
    raise NotImplementedError(explain(problem, bodies[0].owner, advice))


def _loop(op_type: str, kernel: Callable[..., Any], rule: Callable[..., Any]) -> Definition:
    return Definition(
        op_type,
        inputs=[],
        kernel=kernel,
        rule=rule,
        gradient=_no_gradient,
        new_state=Runner,
    )


def _while(
    runner: Runner, *inputs: Any, bodies: tuple[Body, Body], captures: Any, limited: bool
) -> list[Any]:
    condition, body = bodies
    captured = captured_values(captures, inputs)
    values = list(inputs[: len(body.parameters)])
    remaining = int(inputs[len(values)]) if limited else np.inf
    while remaining > 0 and runner.run(condition, captured, values)[0]:
        values = runner.run(body, captured, values)
        remaining -= 1
    return values


WHILE = _loop(
    "While", _while, lambda *_, bodies, **__: [(p.dtype, p.dims) for p in bodies[1].parameters]
)


def while_loop(
    cond: Callable[..., Any],
    body: Callable[..., Any],
    loop_vars: Any,
    shape_invariants: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
    maximum_iterations: Value = None,
    return_same_structure: bool = False,
) -> Any:
    """Replace `loop_vars` with `body(*loop_vars)` for as long as `cond(*loop_vars)` is true."""
    if not callable(cond) or not callable(body):
        raise TypeError("'cond' and 'body' must be callable.")
    if not isinstance(loop_vars, list | tuple):
        raise TypeError("`loop_vars` must be a list or tuple.")
    if not loop_vars:
        raise ValueError("`loop_vars` must hold at least one value.")

    def test(tensors: Sequence[Tensor]) -> Tensor:
        return convert_to_tensor(cond(*nest.pack(loop_vars, tensors)), dtypes.bool_)

    def step(tensors: Sequence[Tensor]) -> list[Tensor]:
        result = body(*nest.pack(loop_vars, tensors))
        if len(loop_vars) == 1 and len(nest.flatten(result)) == len(tensors):
            return as_tensors(nest.flatten(result), tensors)  # one variable may come back bare
        return as_tensors(nest.flatten_like(loop_vars, result), tensors)

    with op_scope(name, "while", nest.flatten(loop_vars)) as scope:
        values = as_tensors(nest.flatten(loop_vars))
        if executing_eagerly():
            remaining = np.inf if maximum_iterations is None else int(maximum_iterations)
            while remaining > 0 and test(values):
                values, remaining = step(values), remaining - 1
        else:
            shapes = [value.dims for value in values]
            if shape_invariants is not None:
                shapes = [as_dims(each) for each in nest.flatten_like(loop_vars, shape_invariants)]
            limit = [] if maximum_iterations is None else as_tensors([maximum_iterations])
            values = _build_while(test, step, values, shapes, limit, scope)
    result = nest.pack(loop_vars, values)
    return result[0] if len(result) == 1 and not return_same_structure else result


def while_loop_v2(
    cond: Callable[..., Any],
    body: Callable[..., Any],
    loop_vars: Any,
    shape_invariants: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
    maximum_iterations: Value = None,
    return_same_structure: bool = True,
) -> Any:
    """As `while_loop`, but the result has the structure of `loop_vars` even for one variable."""
    hints = parallel_iterations, back_prop, swap_memory
    return while_loop(
        cond,
        body,
        loop_vars,
        shape_invariants,
        *hints,
        name,
        maximum_iterations,
        return_same_structure,
    )


def _build_while(
    test: Any, step: Any, start: list[Tensor], shapes: list[Dims], limit: list[Tensor], scope: str
) -> list[Tensor]:
    graph = get_default_graph()
    specs = [(tensor.dtype, dims) for tensor, dims in zip(start, shapes, strict=True)]
    with building(graph, "condition") as condition:
        condition.outputs = [test([parameter(condition, *spec, "tested") for spec in specs])]
    with building(graph, "body") as body:
        body.outputs = step([parameter(body, *spec, "loop_var") for spec in specs])
    _check_carried(body.parameters, start)
    _check_carried(body.parameters, body.outputs)
    return add_owner(WHILE, scope, start + limit, (condition, body), limited=bool(limit)).outputs


def _check_carried(parameters: Sequence[Tensor], values: Sequence[Tensor]) -> None:
    """One graph serves all iterations, so what is carried must keep its dtype and shape."""
    for before, after in zip(parameters, values, strict=True):
        if before.dtype is not after.dtype:
            problem = f"A loop variable of type {before.dtype.name} becomes {after.dtype.name}."
            raise TypeError(
                explain(problem, after.op, "Use tf.cast, or start with the right dtype.")
            )
        if not compatible(before.dims, after.dims) or merge(before.dims, after.dims) != after.dims:
            problem = (
                f"A loop variable enters the loop with shape {before.shape}, "
                f"but has shape {after.shape} after one iteration."
            )
            advice = "To let it vary, pass `shape_invariants` with None for that size."
            raise ValueError(explain(problem, after.op, advice))


def _over_rows(
    runner: Runner, *inputs: Any, bodies: tuple[Body], captures: Any, carried: int
) -> list[Any]:
    """The kernel of `map_fn` and `scan`. The first `carried` inputs go from row to row."""
    [body] = bodies
    captured = captured_values(captures, inputs)
    state, tables = list(inputs[:carried]), inputs[carried : len(body.parameters)]
    if len({len(table) for table in tables}) > 1:
        raise ValueError("All tensors in `elems` must have the same number of rows")
    results = []
    for row in range(len(tables[0])):
        results.append(runner.run(body, captured, state + [table[row, ...] for table in tables]))
        state = results[-1][:carried]
    if not results:
        shapes = [each.shape for each in state] or [t.dims or () for t in body.outputs]
        pairs = zip(shapes, body.outputs, strict=True)
        return [np.zeros([0, *(n or 0 for n in shape)], out.dtype.numpy) for shape, out in pairs]
    return [np.stack(column) for column in zip(*results, strict=True)]


def _over_rows_rule(
    *inputs: Tensor, bodies: tuple[Body], captures: Any, carried: int
) -> list[Spec]:
    rows = (inputs[carried].dims or (None,))[0]
    return [
        (out.dtype, None if out.dims is None else (rows, *out.dims)) for out in bodies[0].outputs
    ]


MAP, SCAN = (_loop(op_type, _over_rows, _over_rows_rule) for op_type in ("Map", "Scan"))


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
    _check_carried(parameters[:carried], body.outputs[:carried])
    return add_owner(
        SCAN if carried else MAP, scope, state + tables, (body,), carried=carried
    ).outputs


def map_fn(
    fn: Callable[[Any], Any],
    elems: Any,
    dtype: DTypeLike | None = None,
    parallel_iterations: int | None = None,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    name: str | None = None,
    fn_output_signature: Any = None,
) -> Any:
    """`fn` applied to each row of `elems`, the results stacked."""
    structure = None

    def step(row: list[Tensor]) -> list[Tensor]:
        nonlocal structure
        structure = fn(nest.pack(elems, row))
        return as_tensors(nest.flatten(structure))

    with op_scope(name, "map", nest.flatten(elems)) as scope:
        results = for_each_row(step, [], as_tensors(nest.flatten(elems)), scope)
    return nest.pack(structure, results)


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
        result = fn(nest.pack(structure, values[:count]), nest.pack(elems, values[count:]))
        return as_tensors(nest.flatten_like(structure, result), values[:count])

    with op_scope(name, "scan", nest.flatten(elems)) as scope:
        tables = [table[::-1] if reverse else table for table in as_tensors(nest.flatten(elems))]
        if initializer is None:
            rest = for_each_row(step, [t[0] for t in tables], [t[1:] for t in tables], scope)
            results = [joining.concat([t[:1], r], 0) for t, r in zip(tables, rest, strict=True)]
        else:
            results = for_each_row(step, as_tensors(nest.flatten(initializer)), tables, scope)
        return nest.pack(structure, [each[::-1] if reverse else each for each in results])
