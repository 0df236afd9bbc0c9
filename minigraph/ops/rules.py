"""Shape rules and checks that many operations share."""

from collections.abc import Sequence
from itertools import zip_longest

from minigraph.core import dtypes
from minigraph.core.dtypes import DType
from minigraph.core.shapes import Dims
from minigraph.core.tensor import Tensor

# What a rule predicts about one output.
Spec = tuple[DType, Dims]


def like_first(x: Tensor, *_: object, **__: object) -> Spec:
    return x.dtype, x.dims


def like_second(x: Tensor, like: Tensor, *_: object, **__: object) -> Spec:
    """For the helpers of gradients, which bring a gradient into the shape of an input."""
    return x.dtype, like.dims


def no_outputs(*_: object, **__: object) -> list[Spec]:
    return []


def broadcast(x: Tensor, y: Tensor) -> Spec:
    return x.dtype, x.dims if x.dims == y.dims or y.dims == () else broadcast_dims(x.dims, y.dims)


def comparison(x: Tensor, y: Tensor) -> Spec:
    return dtypes.bool_, broadcast_dims(x.dims, y.dims)


def broadcast_dims(first: Dims, second: Dims) -> Dims:
    """NumPy's rule, extended to unknown sizes: line the shapes up from the right."""
    if first is None or second is None:
        return None
    sizes = []
    for a, b in zip_longest(reversed(first), reversed(second), fillvalue=1):
        if a not in (None, 1) and b not in (None, 1, a):
            raise ValueError(f"Incompatible shapes. Dimensions must be equal, but are {a} and {b}")
        sizes.append(b if a == 1 or (a is None and b != 1) else a)
    return tuple(reversed(sizes))


def axis_in(axis: int, rank: int) -> int:
    """`axis` counted from the front."""
    if not -rank <= axis < rank:
        raise ValueError(f"Invalid axis {axis} for a tensor with {rank} dimensions")
    return axis % rank


def with_size(dims: Sequence[int | None], axis: int, *sizes: int | None) -> Dims:
    """`dims` with the size at `axis` replaced by any number of others."""
    axis = axis_in(axis, len(dims))
    return (*dims[:axis], *sizes, *dims[axis + 1 :])


def require_rank(x: Tensor, least: int, exactly: bool = False) -> None:
    if x.dims is not None and (len(x.dims) < least or (exactly and len(x.dims) > least)):
        wanted = f"rank {least}" if exactly else f"at least rank {least}"
        raise ValueError(f"Shape must be {wanted} but is rank {len(x.dims)}")


def is_fully_known(dims: Dims) -> bool:
    return dims is not None and None not in dims


def common_dims(first: Dims, second: Dims) -> Dims:
    """The shape that says only what is true of both."""
    if first is None or second is None or len(first) != len(second):
        return None
    return tuple(a if a == b else None for a, b in zip(first, second, strict=True))
