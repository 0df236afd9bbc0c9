"""Tensors out of nothing: constants, placeholders and filled tensors."""

import math
from collections.abc import Callable

import numpy as np

from minigraph.core import dtypes
from minigraph.core.context import executing_eagerly
from minigraph.core.dtypes import DType, DTypeLike, as_dtype
from minigraph.core.errors import InvalidArgumentError
from minigraph.core.shapes import Dims, ShapeLike, TensorShape, as_dims, merge
from minigraph.core.tensor import Tensor
from minigraph.ops import static
from minigraph.ops.broadcasting import sum_like
from minigraph.ops.convert import Value, convert_to_tensor, operands_in, shared_dtype
from minigraph.ops.definition import INTEGERS, Definition, Input
from minigraph.ops.eager import EagerTensor
from minigraph.ops.literals import to_array
from minigraph.ops.rules import Spec, axis_in, like_first
from minigraph.ops.static import Integers


def constant(
    value: Value,
    dtype: DTypeLike | None = None,
    shape: Integers | None = None,
    name: str | None = "Const",
    verify_shape: bool = False,
) -> Tensor:
    """A tensor with a fixed value. With `shape`, the value is laid out or repeated to fill it."""
    if any(type(getattr(each, "handle", each)) is not EagerTensor for each in operands_in(value)):
        raise TypeError("tf.constant expected any non-tensor type, but got a tensor. Use tf.stack.")
    is_unchanged = isinstance(value, EagerTensor) and shape is None and executing_eagerly()
    if is_unchanged and (dtype is None or as_dtype(dtype) is value.dtype):
        return value  # the very same tensor, so a tape goes on following it
    array = to_array(value, as_dtype(dtype) if dtype else None)
    if shape is not None:
        sizes = static.integers(static.sizes(shape), "shape")
        if verify_shape and sizes != array.shape:
            raise TypeError(f"Expected Tensor's shape: {sizes}, but got {array.shape}.")
        array = _laid_out(array, sizes if isinstance(sizes, tuple) else (sizes,))
    return convert_to_tensor(array, name=name)


def _laid_out(array: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    missing = math.prod(shape) - array.size
    if missing and array.size != 1 and executing_eagerly():
        raise TypeError(f"tf.constant got {array.size} elements for the unsupported shape {shape}.")
    if missing < 0 and array.size != 1:
        raise ValueError(f"Too many elements provided for shape {shape}: got {array.size}.")
    # TensorFlow 1 repeats the last element to fill the shape.
    flat = np.concatenate([array.ravel(), np.repeat(array.ravel()[-1:], max(missing, 0))])
    return flat[: math.prod(shape)].reshape(shape)


def _unfed(dtype: DType, shape: Dims) -> None:
    """The kernel of a placeholder runs only if no feed has cut it off."""
    with_shape = f" and shape {TensorShape(shape)}" if shape else ""
    raise InvalidArgumentError.because(
        f"You must feed a value for placeholder tensor '{{node}}' with dtype {dtype.name}"
        + with_shape,
        "A fetch of this run depends on it: give it a value in feed_dict.",
    )


PLACEHOLDER = Definition(
    "Placeholder",
    inputs=[],
    kernel=_unfed,
    rule=lambda dtype, shape: (dtype, shape),
)


def placeholder(dtype: DTypeLike, shape: ShapeLike = None, name: str | None = None) -> Tensor:
    """A tensor whose value each run supplies in `feed_dict`."""
    if executing_eagerly():
        raise RuntimeError(
            "tf.placeholder() is not compatible with eager execution. Call "
            "tf.compat.v1.disable_eager_execution() first, or build inside `graph.as_default()`."
        )
    return PLACEHOLDER(name=name, dtype=as_dtype(dtype), shape=as_dims(shape))


def _with_default_rule(default: Tensor, shape: Dims) -> Spec:
    merge(default.dims, shape)
    return default.dtype, shape


WITH_DEFAULT = Definition(
    "PlaceholderWithDefault",
    inputs=["input"],
    kernel=lambda default, shape: default,
    rule=_with_default_rule,
    gradient=lambda grad, out, default, shape: [grad],
)


def placeholder_with_default(input: Value, shape: ShapeLike, name: str | None = None) -> Tensor:
    """A placeholder that takes the value `input` in runs that do not feed it."""
    return WITH_DEFAULT(input, name=name, shape=as_dims(shape))


FILL = Definition(
    "Fill",
    inputs=[Input("dims", INTEGERS), "value"],
    kernel=lambda dims, value: np.full(dims, value, value.dtype),
    rule=lambda dims, value: (value.dtype, static.known_shape(dims)),
    gradient=lambda grad, out, dims, value: (None, sum_like(grad, value)),
)


def fill(dims: Integers, value: Value, name: str | None = None) -> Tensor:
    """A tensor of the shape `dims`, with `value` everywhere."""
    return FILL(static.sizes(dims), value, name=name)


def _filled(shape: Integers, element: np.ndarray, name: str) -> Tensor:
    shape = static.sizes(shape)
    if operands_in(shape):
        return fill(shape, element, name)
    return convert_to_tensor(np.full(shape, element, element.dtype), name=name)


def _zero(dtype: DType) -> np.ndarray:
    return np.array(b"" if dtype is dtypes.string else 0, dtype.numpy)


def zeros(shape: Integers, dtype: DTypeLike = dtypes.float32, name: str | None = None) -> Tensor:
    """A tensor of zeros."""
    return _filled(shape, _zero(as_dtype(dtype)), name or "zeros")


def ones(shape: Integers, dtype: DTypeLike = dtypes.float32, name: str | None = None) -> Tensor:
    """A tensor of ones."""
    return _filled(shape, np.ones((), as_dtype(dtype).numpy), name or "ones")


def _retyped(x: Tensor, dtype: DType | None) -> Spec:
    return dtype or x.dtype, x.dims


ZEROS_LIKE = Definition(
    "ZerosLike",
    inputs=["x"],
    kernel=lambda x, dtype: np.full(x.shape, _zero(dtype or as_dtype(x.dtype))),
    rule=_retyped,
)
ONES_LIKE = Definition(
    "OnesLike",
    inputs=["x"],
    kernel=lambda x, dtype: np.ones(x.shape, dtype.numpy if dtype else x.dtype),
    rule=_retyped,
)


def zeros_like(
    tensor: Value, dtype: DTypeLike | None = None, name: str | None = None, optimize: bool = True
) -> Tensor:
    """Zeros in the shape of `tensor`."""
    return _like(ZEROS_LIKE, zeros, tensor, dtype, name or "zeros_like", optimize)


def ones_like(
    tensor: Value, dtype: DTypeLike | None = None, name: str | None = None, optimize: bool = True
) -> Tensor:
    """Ones in the shape of `tensor`."""
    return _like(ONES_LIKE, ones, tensor, dtype, name or "ones_like", optimize)


def _like(
    definition: Definition,
    make: Callable[..., Tensor],
    x: Value,
    dtype: DTypeLike | None,
    name: str,
    optimize: bool,
) -> Tensor:
    # If the shape is known the result need not wait for `x`, which then need not be fed.
    if optimize and type(x) is Tensor and x.shape.is_fully_defined():
        with x.graph.as_default():
            return make(x.dims, dtype or x.dtype, name)
    return definition(x, name=name, dtype=dtype and as_dtype(dtype))


def _one_hot_rule(indices: Tensor, depth: Tensor, on: Tensor, off: Tensor, axis: int) -> Spec:
    if indices.dims is None:
        return on.dtype, None
    axis = axis_in(axis, len(indices.dims) + 1)
    return on.dtype, (*indices.dims[:axis], static.known_size(depth), *indices.dims[axis:])


def _one_hot(
    indices: np.ndarray, depth: np.ndarray, on: np.ndarray, off: np.ndarray, axis: int
) -> np.ndarray:
    return np.moveaxis(np.where(indices[..., None] == np.arange(depth.item()), on, off), -1, axis)


ONE_HOT = Definition(
    "OneHot",
    inputs=[Input("indices", INTEGERS), Input("depth", INTEGERS), "on_value", "off_value"],
    kernel=_one_hot,
    rule=_one_hot_rule,
)


def one_hot(
    indices: Value,
    depth: Value,
    on_value: Value = None,
    off_value: Value = None,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    name: str | None = None,
) -> Tensor:
    """A row for each index, with `on_value` at that index. An index out of range has none."""
    given = [value for value in (on_value, off_value) if value is not None]
    dtype = as_dtype(dtype or shared_dtype(given) or to_array(given or 1.0).dtype)
    on, off = (
        np.array(default, dtype.numpy) if value is None else convert_to_tensor(value, dtype)
        for value, default in ((on_value, 1), (off_value, 0))
    )
    [depth] = static.sizes([depth])
    return ONE_HOT(
        indices, depth, on, off, name=name or "one_hot", axis=-1 if axis is None else axis
    )


IDENTITY = Definition(
    "Identity",
    inputs=["input"],
    kernel=lambda x: x,
    rule=like_first,
    gradient=lambda grad, out, x: [grad],
)
STOP_GRADIENT = Definition(
    "StopGradient",
    inputs=["input"],
    kernel=lambda x: x,
    rule=like_first,
)


def identity(input: Value, name: str | None = None) -> Tensor:
    """The same value from a new node, to give it a name or control dependencies."""
    return IDENTITY(input, name=name)


def stop_gradient(input: Value, name: str | None = None) -> Tensor:
    """The same value, which gradients treat as a constant."""
    return STOP_GRADIENT(input, name=name)
