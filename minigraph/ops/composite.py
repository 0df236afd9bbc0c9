"""Objects that are not tensors but keep their contents in one: arrays, datasets and iterators.

That tensor is what goes into a branch, a loop or a traced function. On the other side, the object
is rebuilt around it.
"""

from collections.abc import Iterable
from typing import Any

from minigraph.core.dtypes import DType
from minigraph.core.tensor import Tensor
from minigraph.support import nest


class Composite:
    tensor_dtype: DType  # of the tensor that holds the contents, which is a scalar

    def as_tensor(self) -> Tensor:
        """The tensor that holds the contents."""
        raise NotImplementedError

    def with_tensor(self, tensor: Tensor) -> "Composite":
        """An object like this one, with the contents of `tensor`."""
        raise NotImplementedError

    def describe_type(self) -> str:
        """What a graph knows about the object. Objects with the same text can share a trace."""
        raise NotImplementedError


class TracedIterable(Composite):
    """What a `for` in a traced function can go through: a dataset, or an iterator over one."""

    def start_iterating(self) -> Any:
        """An iterator whose `has_next()` and `get_next()` build nodes."""
        raise NotImplementedError


def unwrap(value: Any) -> Any:
    return value.as_tensor() if isinstance(value, Composite) else value


def rebuild(model: Any, tensor: Tensor) -> Any:
    """The reverse of `unwrap`."""
    return model.with_tensor(tensor) if isinstance(model, Composite) else tensor


def pack(structure: Any, tensors: Iterable[Tensor]) -> Any:
    """`structure` with `tensors` for its leaves. A leaf that is None stays, and takes no tensor."""
    remaining = iter(tensors)
    return nest.map_leaves(
        lambda leaf: None if leaf is None else rebuild(leaf, next(remaining)), structure
    )
