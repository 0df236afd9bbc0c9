"""Asking for a tensor's shape, and laying its elements out in another."""

import math

import numpy as np

from minigraph.core import dtypes
from minigraph.core.dtypes import DTypeLike, as_dtype
from minigraph.core.tensor import Tensor
from minigraph.ops import static
from minigraph.ops.convert import Value, convert_to_tensor
from minigraph.ops.definition import ANYTHING, INTEGERS, Definition, Gradients, Input
from minigraph.ops.rules import Spec, axis_in, is_fully_known, like_first, like_second
from minigraph.ops.static import Integers

SHAPE = Definition(
    "Shape",
    inputs=["input"],
    kernel=lambda x, dtype: np.array(x.shape, dtype.numpy),
    rule=lambda x, dtype: (dtype, (None if x.dims is None else len(x.dims),)),
)
SIZE = Definition(
    "Size",
    inputs=["input"],
    kernel=lambda x, dtype: np.array(x.size, dtype.numpy),
    rule=lambda x, dtype: (dtype, ()),
)
RANK = Definition(
    "Rank",
    inputs=["input"],
    kernel=lambda x, dtype: np.array(x.ndim, dtype.numpy),
    rule=lambda x, dtype: (dtype, ()),
)


def _measure(definition: Definition, x: Value, dtype: DTypeLike, name: str | None) -> Tensor:
    """As in TensorFlow, what the static shape already tells becomes a constant."""
    dtype, name = as_dtype(dtype), name or definition.type
    if type(x) is Tensor and x.dims is not None and (definition is RANK or None not in x.dims):
        blank = np.broadcast_to(0, [size or 0 for size in x.dims])
        with x.graph.as_default():
            return convert_to_tensor(definition.kernel(blank, dtype), name=name)
    return definition(x, name=name, dtype=dtype)


def shape(input: Value, name: str | None = None, out_type: DTypeLike = dtypes.int32) -> Tensor:
    """The shape that `input` has in a run, as a vector."""
    return _measure(SHAPE, input, out_type, name)


def size(input: Value, name: str | None = None, out_type: DTypeLike = dtypes.int32) -> Tensor:
    """The number of elements that `input` has in a run."""
    return _measure(SIZE, input, out_type, name)


def rank(input: Value, name: str | None = None) -> Tensor:
    """The number of axes that `input` has in a run."""
    return _measure(RANK, input, dtypes.int32, name)


def _reshape_rule(x: Tensor, shape: Tensor) -> Spec:
    wanted, count = static.known_sizes(shape), x.shape.num_elements()
    if wanted is None:
        return x.dtype, None
    if wanted.count(-1) > 1 or any(size is not None and size < -1 for size in wanted):
        raise ValueError(f"Only one size may be -1 and none may be less, but got {list(wanted)}")
    dims = tuple(None if size == -1 else size for size in wanted)
    if count is None or dims.count(None) > 1:
        return x.dtype, dims
    rest = math.prod(size for size in dims if size is not None)
    if count != rest if is_fully_known(dims) else rest and count % rest:
        raise ValueError(f"Cannot reshape a tensor with {count} elements to shape {list(wanted)}")
    return x.dtype, tuple(count // rest if size is None and rest else size for size in dims)


def _reshape_gradient(grad: Tensor, out: Tensor, x: Tensor, *_: object, **__: object) -> Gradients:
    """The gradient of every operation that keeps the elements in their order."""
    return [RESHAPE_LIKE(grad, x)]


RESHAPE_LIKE: Definition = Definition(
    "ReshapeLike",
    inputs=["grad", Input("like", ANYTHING)],
    kernel=lambda x, like: x.reshape(like.shape),
    rule=like_second,
    gradient=_reshape_gradient,
)
RESHAPE = Definition(
    "Reshape",
    inputs=["tensor", Input("shape", INTEGERS)],
    kernel=np.reshape,
    rule=_reshape_rule,
    gradient=_reshape_gradient,
)


def reshape(tensor: Value, shape: Integers, name: str | None = None) -> Tensor:
    """The same elements in another shape. One size may be -1, for "whatever fits"."""
    return RESHAPE(tensor, static.sizes(shape), name=name)


def _expand_rule(x: Tensor, axis: int) -> Spec:
    if x.dims is None:
        return x.dtype, None
    axis = axis_in(axis, len(x.dims) + 1)
    return x.dtype, (*x.dims[:axis], 1, *x.dims[axis:])


EXPAND_DIMS = Definition(
    "ExpandDims",
    inputs=["input"],
    kernel=np.expand_dims,
    rule=_expand_rule,
    gradient=_reshape_gradient,
)


def expand_dims(
    input: Value, axis: Integers | None = None, name: str | None = None, dim: Integers | None = None
) -> Tensor:
    """`input` with a new axis of size 1."""
    axis = static.integers(dim if axis is None else axis, "axis")
    if axis is None:
        raise ValueError("Must specify an axis argument to tf.expand_dims()")
    return EXPAND_DIMS(input, name=name, axis=axis[0] if isinstance(axis, tuple) else axis)


def _squeeze_rule(x: Tensor, axis: tuple[int, ...] | None) -> Spec:
    if x.dims is None or (axis is None and None in x.dims):
        return x.dtype, None
    if axis is None:
        return x.dtype, tuple(size for size in x.dims if size != 1)
    gone = [axis_in(each, len(x.dims)) for each in axis]
    for each in gone:
        if x.dims[each] not in (1, None):
            raise ValueError(f"Can not squeeze dim[{each}], expected 1, got {x.dims[each]}")
    return x.dtype, tuple(size for index, size in enumerate(x.dims) if index not in gone)


SQUEEZE = Definition(
    "Squeeze",
    inputs=["input"],
    kernel=np.squeeze,
    rule=_squeeze_rule,
    gradient=_reshape_gradient,
)


def squeeze(
    input: Value,
    axis: Integers | None = None,
    name: str | None = None,
    squeeze_dims: Integers | None = None,
) -> Tensor:
    """`input` without its axes of size 1, or without those in `axis`."""
    axis = static.integers(squeeze_dims if axis is None else axis, "axis")
    return SQUEEZE(input, name=name, axis=(axis,) if isinstance(axis, int) else axis or None)


def _transpose_rule(x: Tensor, axes: tuple[int, ...] | None) -> Spec:
    if axes is None:
        return x.dtype, x.dims and x.dims[::-1]
    dims = (None,) * len(axes) if x.dims is None else x.dims
    if sorted(axis_in(axis, len(dims)) for axis in axes) != list(range(len(dims))):
        raise ValueError(f"perm {list(axes)} must name each of the {len(dims)} dimensions once")
    return x.dtype, tuple(dims[axis] for axis in axes)


TRANSPOSE = Definition(
    "Transpose",
    inputs=["x"],
    kernel=np.transpose,
    rule=_transpose_rule,
    gradient=lambda grad, out, x, axes: [
        transpose(grad, axes and np.argsort(np.mod(axes, len(axes))))
    ],
)


def transpose(
    a: Value, perm: Integers | None = None, name: str | None = None, conjugate: bool = False
) -> Tensor:
    """`a` with its axes in the order `perm`, or reversed."""
    return TRANSPOSE(a, name=name or "transpose", axes=static.integers(perm, "perm"))


def _reverse_rule(x: Tensor, axis: tuple[int, ...]) -> Spec:
    for each in axis if x.dims is not None else ():
        axis_in(each, len(x.shape))
    return like_first(x)


REVERSE = Definition(
    "ReverseV2",
    inputs=["tensor"],
    kernel=np.flip,
    rule=_reverse_rule,
    gradient=lambda grad, out, x, axis: [reverse(grad, axis)],
)


def reverse(tensor: Value, axis: Integers, name: str | None = None) -> Tensor:
    """`tensor` with its elements in reverse order along each of the axes in `axis`."""
    axes = static.integers(axis, "axis")
    if not isinstance(axes, tuple):
        raise ValueError(f"`axis` must be a list of axes, such as [{axes}].")
    return REVERSE(tensor, name=name, axis=axes)
