"""Do the operations of one graph again somewhere else: in another graph, or eagerly."""

from collections.abc import Sequence
from typing import Any, cast

from minigraph.core.context import defaults, executing_eagerly
from minigraph.core.errors import OpError, explain
from minigraph.core.operation import Body, Operation
from minigraph.core.plan import prune
from minigraph.core.tensor import Handle, Tensor
from minigraph.ops import bodies, branching, creation, loops, mapping, tensor_list
from minigraph.ops.assigns import READ
from minigraph.ops.convert import convert_to_tensor, op_scope
from minigraph.ops.definition import ANYTHING, Definition, Gradients, Input
from minigraph.ops.joining import or_zeros
from minigraph.support.locations import quote_location


def replay(ops: Sequence[Operation], known: dict[Tensor, Any]) -> dict[Tensor, Any]:
    """Repeat `ops`, add the new tensor for each of their outputs to `known`, and return it."""
    for op in ops:
        if not (op.outputs and op.outputs[0] in known):
            outputs = _again(op, [known.get(tensor, tensor) for tensor in op.inputs], known)
            known.update(zip(op.outputs, outputs, strict=False))
    return known


def _again(op: Operation, inputs: list[Tensor], known: dict[Tensor, Any]) -> Sequence[Tensor]:
    name = op.name.rpartition("/")[2] if op.body else op.name
    if op.type == "Const":
        result: Any = convert_to_tensor(op.attrs["value"], name=name)
    elif op.bodies:
        repeat = _branch_again if op.type == "If" else _loop_again
        result = repeat(op, inputs, known, name)
        if executing_eagerly() and defaults.tapes:
            result = _connected(result, inputs)
    else:
        result = _call_again(op, inputs, name)
    outputs = result if isinstance(result, list) else [] if not op.outputs else [result]
    new_op = outputs[0].op if outputs and type(outputs[0]) is Tensor else result
    if isinstance(new_op, Operation):
        new_op.location = op.location  # the line inside the traced function, not that of its call
    return outputs


def _call_again(op: Operation, inputs: list[Tensor], name: str) -> Any:
    definition = cast(Definition, op.definition)
    try:
        result = definition(*inputs, name=name, **op.attrs)
    except OpError as error:
        error.add_note(f"  Node '{op.name}' ({op.type}) was made at {quote_location(op.location)}")
        raise
    # To a tape, the result of an update is a read of the variable.
    return READ(inputs[0]) if definition.updates and executing_eagerly() else result


def _pass_again(
    body: Body, known: dict[Tensor, Any], arguments: Sequence[Tensor] = ()
) -> list[Tensor]:
    inside = known | dict(zip(body.parameters, arguments, strict=True))
    replay(prune(body.fetches, body=body), inside)
    return [inside.get(tensor, tensor) for tensor in body.outputs]


def _branch_again(
    op: Operation, inputs: list[Tensor], known: dict[Tensor, Any], name: str
) -> list[Tensor]:
    def branch(body: Body) -> list[Tensor]:
        filled = dict(zip(branching.output_sources(body), _pass_again(body, known), strict=True))
        return [
            filled[index] if index in filled else bodies.filler(output)
            for index, output in enumerate(op.outputs)
        ]

    true, false = op.bodies
    return branching.cond(inputs[0], lambda: branch(true), lambda: branch(false), True, name)


def _loop_again(
    op: Operation, inputs: list[Tensor], known: dict[Tensor, Any], name: str
) -> list[Tensor]:
    body = op.bodies[-1]
    usual = len(body.outputs) - len(body.exported)
    saved: list[list[Tensor]] = []  # the exported tensors of each pass. A graph makes one pass.

    def step(values: Sequence[Tensor]) -> list[Tensor]:
        outputs = _pass_again(body, known, values)
        saved.append(outputs[usual:])
        return outputs[:usual]

    start = inputs[: len(body.parameters)]
    if op.type == "While":
        results = loops.repeat_while(
            lambda values: _pass_again(op.bodies[0], known, values)[0],
            step,
            start,
            [tensor.dims for tensor in body.parameters],
            inputs[len(start)] if op.attrs["limited"] else None,
            name,
        )
    elif executing_eagerly() and len(start[-1]) == 0:  # no pass can tell the results' shapes
        shapes = [[0, *(size or 0 for size in (out.dims or ())[1:])] for out in op.outputs]
        results = [creation.zeros(shapes[i], op.outputs[i].dtype) for i in range(usual)]
    else:
        carried = op.attrs["carried"]
        with op_scope(name) as scope:
            results = mapping.for_each_row(step, start[:carried], start[carried:], scope)
    if not executing_eagerly():
        return results + [bodies.export(tensor) for tensor in saved[0]]
    return results + [_as_list([each[i] for each in saved]) for i in range(len(body.exported))]


def _as_list(items: Sequence[Tensor]) -> Tensor:
    tensors = tensor_list.RESERVE(len(items))
    for index, item in enumerate(items):
        tensors = tensor_list.SET_ITEM(tensors, index, item, grows=False)
    return tensors


def _connected_gradient(
    grads: list[Tensor | None], outs: list[Tensor], *inputs: Tensor, count: int
) -> Gradients:
    return [*grads, *map(tensor_list.zero_gradient, inputs[count:])]


CONNECTED = Definition(
    "IdentityN",
    inputs=[Input("input", ANYTHING, repeated=True, passes_variable=True)],
    kernel=lambda *values, count: list(values[:count]),
    rule=lambda *tensors, count: [(tensor.dtype, tensor.dims) for tensor in tensors[:count]],
    gradient=_connected_gradient,
)


def _connected(results: list[Tensor], inputs: list[Tensor]) -> list[Tensor]:
    """As in the graph, what only a branch that was not taken uses has the gradient 0, not None."""
    floats = [tensor for tensor in inputs if tensor.dtype.is_floating]
    return CONNECTED(*results, *floats, count=len(results)) if results and floats else results


JOINT = Definition(
    "IdentityN",
    inputs=[Input("input", ANYTHING, repeated=True)],
    kernel=lambda *values: list(values),
    rule=lambda *tensors: [(tensor.dtype, tensor.dims) for tensor in tensors],
    gradient=lambda grads, outs, *_: or_zeros(grads, outs),
)


def with_joint_gradient(results: list[Tensor]) -> list[Tensor]:
    """To a tape a call is one operation: what only an unused result needs has the gradient 0."""
    floats = [tensor for tensor in results if tensor.dtype.is_floating]
    if len(floats) < 2:
        return results
    joined = iter(JOINT(*floats))
    return [next(joined) if tensor.dtype.is_floating else tensor for tensor in results]


def with_initialized_variables(value: Tensor) -> Tensor:
    """`value`, rebuilt if it reads variables so that it also works before they are initialised.

    That is what lets one run of the global initializer set up `tf.Variable(other * 2)`.
    """
    known: dict[Tensor, Any] = {}
    for op in prune([value]):
        if op.type == "ReadVariableOp" and isinstance(op.inputs[0], Handle):
            known[op.outputs[0]] = op.inputs[0].variable.initialized_value()
        elif any(tensor in known for tensor in op.inputs):
            replay([op], known)
    return known.get(value, value)


def outside_its_function(value: Tensor) -> Tensor:
    """Compute a tensor of a function that is being traced out here, to start a variable with."""
    graph: Any = value.graph
    known = {inside: outside for outside, inside in graph.captures.values()}
    known |= graph.first_arguments
    ops = prune([value], known, value.op.body)
    for op in ops:
        if op.type == "Placeholder":
            problem = "A variable cannot start from a function's argument that has no value."
            raise ValueError(explain(problem, op, "Make the variable outside the function."))
    for tensor in {value, *(tensor for op in ops for tensor in op.inputs)}:
        outside = known.get(tensor)
        if type(outside) is Tensor and outside.graph.is_function:  # a function called by another
            known[tensor] = outside_its_function(outside)
    return replay(ops, known)[value]
