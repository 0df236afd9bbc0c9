"""The gradient of a loop is a second loop, which goes through the first one's passes backwards.

Each backward pass applies the chain rule to the body once. The values that it needs were saved by
the forward loop, in one list for each tensor: see `bodies.reachable`.
"""

from collections.abc import Callable, Sequence
from typing import Any

from minigraph.core.operation import Body
from minigraph.core.plan import prune
from minigraph.core.tensor import Tensor
from minigraph.ops import tensor_list
from minigraph.ops.backprop import add_gradients, backpropagate
from minigraph.ops.bodies import export, going_backwards, reachable
from minigraph.ops.definition import Gradients
from minigraph.ops.tensor_list import is_differentiable, zero_gradient


def loop_gradient(
    while_loop: Callable[..., Any],
    grads: list[Tensor | None],
    outs: list[Tensor],
    *inputs: Tensor,
    bodies: tuple[Body, ...],
    captures: Sequence[Tensor],
    carried: int | None = None,
    limited: bool = False,
) -> Gradients:
    """For While, and for Map and Scan, whose first `carried` parameters go from pass to pass."""
    body = bodies[-1]
    is_while = carried is None
    carried = len(body.parameters) if carried is None else carried
    # The parameters, then the tensors from outside, each with the loop's input for it.
    given = [*inputs[: len(body.parameters)], *inputs[len(inputs) - len(captures) :]]
    input_of = dict(zip([*body.parameters, *captures], given, strict=True))
    next_value = dict(zip(body.parameters[:carried], body.outputs, strict=False))
    sources = [tensor for tensor in input_of if is_differentiable(tensor)]
    positions = {parameter: index for index, parameter in enumerate(body.parameters)}
    rows = set(body.parameters[carried:])
    per_pass = _gradients_per_pass(body, grads, is_while)
    reached: set[Tensor] = set()

    def before_last_pass(source: Tensor) -> Tensor:
        """A carried value starts with the gradient of its final value. Sums start empty."""
        if source in rows:
            return tensor_list.RESERVE(0)
        if is_while and source in next_value:
            position = positions[source]
            grad = grads[position]
            return zero_gradient(outs[position]) if grad is None else grad
        return zero_gradient(input_of[source])

    def one_pass(remaining: Tensor, so_far: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        index = remaining - 1
        totals = dict(zip(sources, so_far, strict=True))
        with going_backwards(body, index):
            seeds = [(next_value[each], totals[each]) for each in sources if each in next_value]
            for tensor, gradients in per_pass:
                seeds.append(
                    (tensor, tensor_list.item_or_zeros(gradients, index, reachable(tensor)))
                )
            ops = prune([tensor for tensor, _ in seeds], body=body)
            for source, grad in zip(sources, backpropagate(ops, seeds, sources), strict=True):
                if grad is not None:
                    reached.add(source)
                if source in next_value:
                    totals[source] = zero_gradient(reachable(source)) if grad is None else grad
                elif grad is not None and source in rows:
                    totals[source] = tensor_list.SET_ITEM(totals[source], index, grad, grows=True)
                elif grad is not None:  # every pass used this tensor, so their gradients add up
                    totals[source] = add_gradients([totals[source], grad])
        return index, [_with_shape(totals[each], each, rows) for each in sources]

    passes = tensor_list.LENGTH(reachable(export(body.parameters[0])), name="passes")
    start = [_with_shape(before_last_pass(each), each, rows) for each in sources]
    shapes = [() if each in rows else each.dims for each in sources]
    _, totals = while_loop(
        lambda remaining, _: remaining > 0, one_pass, (passes, start), ((), shapes)
    )

    found: dict[Tensor, Tensor] = {}
    for source, total in zip(sources, totals, strict=True):
        if source in rows and source in reached:
            found[source] = tensor_list.STACK_LIKE(total, input_of[source])
        elif source in reached or source in next_value:
            found[source] = total
    for_limit = [None] if limited else []
    return [*map(found.get, body.parameters), *for_limit, *map(found.get, captures)]


def _gradients_per_pass(
    body: Body, grads: list[Tensor | None], is_while: bool
) -> list[tuple[Tensor, Tensor]]:
    """The tensors whose value from every pass is in a result, each with a list of gradients."""
    usual = len(body.outputs) - len(body.exported)
    pairs = []
    for position, (tensor, grad) in enumerate(zip(body.outputs, grads, strict=False)):
        if grad is not None and position >= usual:  # saved for a gradient, now differentiated
            pairs.append((tensor, grad))
        elif grad is not None and not is_while:
            pairs.append((tensor, tensor_list.FROM_ROWS(grad)))
    return pairs


def _with_shape(total: Tensor, source: Tensor, rows: set[Tensor]) -> Tensor:
    """A gradient has the shape of its tensor, even where the rules could not work that out."""
    if source not in rows:
        total.set_shape(source.shape)
    return total
