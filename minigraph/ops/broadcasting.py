"""Broadcasting and its reverse, which every gradient of a two-input operation needs."""

from collections.abc import Callable

import numpy as np

from minigraph.core.tensor import Tensor
from minigraph.ops import static
from minigraph.ops.convert import Value
from minigraph.ops.definition import ANYTHING, INTEGERS, Definition, Gradients, Input
from minigraph.ops.rules import Spec, broadcast_dims, is_fully_known, like_second
from minigraph.ops.static import Integers


def _sum_like(grad: np.ndarray, like: np.ndarray) -> np.ndarray:
    if grad.shape == like.shape:
        return grad
    added = grad.ndim - like.ndim
    stretched = [added + axis for axis, size in enumerate(like.shape) if size == 1]
    return np.add.reduce(grad, (*range(added), *stretched)).reshape(like.shape)


SUM_LIKE: Definition = Definition(
    "SumLike",
    inputs=["grad", Input("like", ANYTHING)],
    kernel=_sum_like,
    rule=like_second,
    gradient=lambda grad, out, x, like: [BROADCAST_LIKE(grad, x)],
)
BROADCAST_LIKE: Definition = Definition(
    "BroadcastLike",
    inputs=["grad", Input("like", ANYTHING)],
    kernel=lambda x, like: np.broadcast_to(x, like.shape),
    rule=like_second,
    gradient=lambda grad, out, x, like: [sum_like(grad, x)],
)


def sum_like(grad: Tensor, like: Tensor) -> Tensor:
    """An element that was broadcast was used many times, so its gradients add up."""
    if grad.dims == like.dims and is_fully_known(like.dims):
        return grad
    return SUM_LIKE(grad, like)


def unbroadcast(gradient: Callable[..., tuple[Tensor, Tensor]]) -> Callable[..., Gradients]:
    """Wrap a gradient that was written as if both inputs had the shape of the output."""

    def summed(grad: Tensor, out: Tensor, x: Tensor, y: Tensor) -> Gradients:
        for_x, for_y = gradient(grad, out, x, y)
        return (
            for_x if y.dims == () else sum_like(for_x, x),  # a scalar stretches nothing
            for_y if x.dims == () else sum_like(for_y, y),
        )

    return summed


def _broadcast_to_rule(x: Tensor, shape: Tensor) -> Spec:
    dims = static.known_shape(shape)
    broadcast_dims(x.dims, dims)
    return x.dtype, dims


BROADCAST_TO = Definition(
    "BroadcastTo",
    inputs=["input", Input("shape", INTEGERS)],
    kernel=lambda x, shape: np.broadcast_to(x, tuple(shape)),
    rule=_broadcast_to_rule,
    gradient=lambda grad, out, x, shape: [sum_like(grad, x)],
)


def broadcast_to(input: Value, shape: Integers, name: str | None = None) -> Tensor:
    """`input` repeated as broadcasting would, to fill `shape`."""
    return BROADCAST_TO(input, static.sizes(shape), name=name)
