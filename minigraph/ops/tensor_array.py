"""`tf.TensorArray`: collects tensors in a loop of the graph, where a Python list cannot."""

import copy
from dataclasses import dataclass
from typing import Self

from minigraph.core.context import executing_eagerly
from minigraph.core.dtypes import DTypeLike, as_dtype
from minigraph.core.errors import InvalidArgumentError, OutOfRangeError
from minigraph.core.shapes import Dims, ShapeLike, TensorShape, as_dims, compatible, merge
from minigraph.core.tensor import Tensor
from minigraph.ops import indexing, loops, shaping, tensor_list
from minigraph.ops.composite import Composite
from minigraph.ops.convert import Value, convert_to_tensor
from minigraph.ops.static import get_static_value


@dataclass
class _Element:
    """All versions of an array share this, so a shape learnt inside a loop is known after it."""

    dims: Dims


class TensorArray(Composite):
    """A list of tensors of one dtype. `write` gives the new array: keep it.

    >>> squares = TensorArray(tf.int32, size=3)
    >>> fill = lambda i, array: (i + 1, array.write(i, i * i))
    >>> _, squares = tf.while_loop(lambda i, _: i < 3, fill, (0, squares))
    >>> tf.Session().run(squares.stack())
    array([0, 1, 4], dtype=int32)

    An element can always be read again, whatever `clear_after_read` says.
    """

    tensor_dtype = tensor_list.variant

    def __init__(
        self,
        dtype: DTypeLike,
        size: Value = None,
        dynamic_size: bool | None = None,
        clear_after_read: bool | None = None,
        tensor_array_name: str | None = None,
        *,
        infer_shape: bool = True,
        element_shape: ShapeLike = None,
        name: str | None = None,
    ) -> None:
        if size is None:
            raise ValueError("A TensorArray needs a `size`. With dynamic_size=True, it can be 0.")
        known_size = get_static_value(size)
        if known_size is not None and known_size < 0:
            raise ValueError(f"The size of a TensorArray cannot be negative, but is {known_size}.")
        self.dtype, self.dynamic_size = as_dtype(dtype), bool(dynamic_size)
        self.flow: Tensor = tensor_list.RESERVE(size, name=name or "TensorArray")
        self._rows = None if dynamic_size or known_size is None else int(known_size)
        self._infer_shape = infer_shape
        self._element = _Element(as_dims(element_shape))

    @property
    def element_shape(self) -> TensorShape:
        return TensorShape(self._element.dims)

    def size(self, name: str | None = None) -> Tensor:
        return tensor_list.LENGTH(self.flow, name=name)

    def write(self, index: Value, value: Value, name: str | None = None) -> Self:
        """The array with `value` at `index`."""
        item = self._as_own_dtype(value)
        self._note_shape(item.dims)
        self._check_eager_index(index, "write to", self.dynamic_size)
        return self._changed_to(
            tensor_list.SET_ITEM(self.flow, index, item, name=name, grows=self.dynamic_size)
        )

    def read(self, index: Value, name: str | None = None) -> Tensor:
        self._check_eager_index(index, "read from", False)
        shape = self._element.dims
        return tensor_list.GET_ITEM(self.flow, index, name=name, dtype=self.dtype, shape=shape)

    def stack(self, name: str | None = None) -> Tensor:
        """One tensor, with a row for each element."""
        return tensor_list.STACK(
            self.flow, name=name, dtype=self.dtype, shape=self._element.dims, rows=self._rows
        )

    def concat(self, name: str | None = None) -> Tensor:
        """The elements joined along their first axis."""
        shape = self._element.dims
        return tensor_list.CONCAT(self.flow, self.flow, name=name, dtype=self.dtype, shape=shape)

    def gather(self, indices: Value, name: str | None = None) -> Tensor:
        return indexing.gather(self.stack(), indices, name=name)

    def unstack(self, value: Value, name: str | None = None) -> Self:
        """The array whose elements are the rows of `value`."""
        table = self._as_own_dtype(value)
        self._note_shape(table.dims and table.dims[1:])
        rows = (table.dims or [None])[0]
        if rows is not None and self._rows is not None and rows > self._rows:
            raise ValueError(
                f"Cannot unstack {rows} tensors into a TensorArray of static size {self._rows}."
            )
        result = self._changed_to(tensor_list.FROM_ROWS(table, name=name))
        result._rows = None if self.dynamic_size else rows
        return result

    def scatter(self, indices: Value, value: Value, name: str | None = None) -> Self:
        """The array with each row of `value` written at its index."""
        positions, table = convert_to_tensor(indices), self._as_own_dtype(value)
        _, array = loops.while_loop(
            lambda row, _: row < shaping.size(positions),
            lambda row, array: (row + 1, array.write(positions[row], table[row])),
            (0, self),
            name=name or "scatter",
        )
        return self._changed_to(array.flow)

    def _as_own_dtype(self, value: Value) -> Tensor:
        tensor = convert_to_tensor(value, dtype_hint=self.dtype)
        if tensor.dtype is not self.dtype:
            problem = (
                f"TensorArray dtype is {self.dtype.name} but Op is trying to write dtype "
                f"{tensor.dtype.name}."
            )
            raise InvalidArgumentError.because(problem, "Use tf.cast, or change the array's dtype.")
        return tensor

    def _note_shape(self, dims: Dims) -> None:
        if not compatible(self._element.dims, dims):
            raise ValueError(
                f"Inconsistent shapes: saw {TensorShape(dims)} but expected {self.element_shape}."
                "\n  For elements of different shapes, pass infer_shape=False."
            )
        if self._infer_shape:
            self._element.dims = merge(self._element.dims, dims)

    def _check_eager_index(self, index: Value, action: str, grows: bool) -> None:
        if not executing_eagerly():
            return
        size = int(tensor_list.LENGTH(self.flow))
        if index < 0 or (int(index) >= size and not grows):
            problem = f"Tried to {action} index {int(index)} but array size is {size}."
            raise OutOfRangeError.because(problem, "Check the index, the size and `dynamic_size`.")

    def _changed_to(self, flow: Tensor) -> Self:
        """As in TensorFlow, an eager array changes in place, and a graph's does not."""
        result = self if executing_eagerly() else copy.copy(self)
        result.flow = flow
        return result

    def as_tensor(self) -> Tensor:
        return self.flow

    def with_tensor(self, tensor: Tensor) -> Self:
        result = copy.copy(self)
        result.flow = tensor
        return result

    def describe_type(self) -> str:
        return (
            f"TensorArraySpec({self.element_shape!r}, {self.dtype!r}, size={self._rows}, "
            f"dynamic_size={self.dynamic_size}, infer_shape={self._infer_shape})"
        )
