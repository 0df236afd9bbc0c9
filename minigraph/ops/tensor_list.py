"""A list of tensors that is itself one tensor, so that it can go round a loop.

A TensorArray is such a list. So is what a loop saves of each pass for its gradient. The gradient
of a list is a list too, with no item where no gradient arrived.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from minigraph.core import dtypes
from minigraph.core.dtypes import DType
from minigraph.core.errors import InvalidArgumentError
from minigraph.core.shapes import Dims
from minigraph.core.tensor import Tensor
from minigraph.ops.creation import ZEROS_LIKE
from minigraph.ops.definition import ANYTHING, INTEGERS, Definition, Input
from minigraph.ops.rules import Spec, is_fully_known, require_rank

variant = DType("variant", "object")  # TensorFlow's name for the dtype of a list


@dataclass(frozen=True)
class TensorList:
    """The value of a list in a run. Like an array in a run, it is never changed."""

    size: int
    items: dict[int, np.ndarray]  # by position, for the positions that were written

    def __repr__(self) -> str:
        return f"<list of {self.size} tensors>"


def as_value(size: int, items: dict[int, Any]) -> np.ndarray:
    """The list inside a scalar array, since the value of every tensor is an array."""
    return np.array(TensorList(size, items), object)


def _gives_list(*_: object, **__: object) -> Spec:
    return variant, ()


_LIST, _INDEX, _ITEM = Input("list", [variant]), Input("index", INTEGERS), Input("item", ANYTHING)
_LIKE = Input("like", ANYTHING)

# What a TensorArray does.

RESERVE = Definition(
    "TensorListReserve",
    inputs=[Input("size", INTEGERS)],
    kernel=lambda size: as_value(int(size), {}),
    rule=_gives_list,
)
LENGTH = Definition(
    "TensorListLength",
    inputs=[_LIST],
    kernel=lambda value: np.int32(value.item().size),
    rule=lambda _: (dtypes.int32, ()),
)


def _set_item(value: np.ndarray, index: np.ndarray, item: np.ndarray, grows: bool) -> np.ndarray:
    old = value.item()
    if index < 0 or (index >= old.size and not grows):
        problem = f"Trying to modify element {index} in a list with {old.size} elements."
        raise InvalidArgumentError.because(problem, "Give it a larger size, or dynamic_size=True.")
    return as_value(max(old.size, int(index) + 1), {**old.items, int(index): item})


SET_ITEM = Definition(
    "TensorListSetItem",
    inputs=[_LIST, _INDEX, _ITEM],
    kernel=_set_item,
    rule=_gives_list,
    gradient=lambda grad, out, old, index, item, grows: [
        WITHOUT_ITEM(grad, index),  # what was written over has no effect on the result
        None,
        item_or_zeros(grad, index, item),
    ],
)


def _unwritten(tensors: TensorList, dtype: DType, shape: Dims) -> np.ndarray:
    """What a position that was never written reads as: zeros."""
    sizes: Any = shape
    if not is_fully_known(shape):
        if not tensors.items:
            problem = "Tried to read from a list with no element written and no known shape."
            advice = "Keep what `write` returns: `array = array.write(index, value)`."
            raise InvalidArgumentError.because(problem, advice)
        sizes = next(iter(tensors.items.values())).shape
    return np.full(sizes, b"" if dtype is dtypes.string else 0, dtype.numpy)


def _get_item(value: np.ndarray, index: np.ndarray, dtype: DType, shape: Dims) -> np.ndarray:
    tensors = value.item()
    if not 0 <= index < tensors.size:
        problem = f"Trying to access element {index} in a list with {tensors.size} elements."
        raise InvalidArgumentError.because(problem, "Use an index from 0 up to its size().")
    item = tensors.items.get(int(index))
    return _unwritten(tensors, dtype, shape) if item is None else item


GET_ITEM = Definition(
    "TensorListGetItem",
    inputs=[_LIST, _INDEX],
    kernel=_get_item,
    rule=lambda tensors, index, dtype, shape: (dtype, shape),
    gradient=lambda grad, out, tensors, index, **_: [with_one_item(index, grad)],
)


def _stack(value: np.ndarray, dtype: DType, shape: Dims, rows: int | None) -> np.ndarray:
    items = [_get_item(value, np.array(i), dtype, shape) for i in range(value.item().size)]
    if not items:
        return np.zeros([0, *(size or 0 for size in shape or ())], dtype.numpy)
    return np.stack(items)


STACK = Definition(
    "TensorListStack",
    inputs=[_LIST],
    kernel=_stack,
    rule=lambda _, dtype, shape, rows: (dtype, None if shape is None else (rows, *shape)),
    gradient=lambda grad, *_, **__: [FROM_ROWS(grad)],
)


def _from_rows_rule(table: Tensor) -> Spec:
    require_rank(table, 1)
    return variant, ()


FROM_ROWS: Definition = Definition(
    "TensorListFromTensor",
    inputs=["tensor"],
    kernel=lambda table: as_value(len(table), {i: table[i, ...] for i in range(len(table))}),
    rule=_from_rows_rule,
    gradient=lambda grad, out, table: [STACK_LIKE(grad, table)],
)


def _concat(value: np.ndarray, like: np.ndarray, dtype: DType, shape: Dims) -> np.ndarray:
    """`like` is the list itself or, for a gradient, the list that it is the gradient of."""
    models = [_get_item(like, np.array(i), dtype, shape) for i in range(like.item().size)]
    if not models:
        return np.zeros([0, *(size or 0 for size in (shape or ())[1:])], dtype.numpy)
    items = value.item().items
    return np.concatenate([items.get(i, np.zeros_like(each)) for i, each in enumerate(models)])


CONCAT = Definition(
    "TensorListConcat",
    inputs=[_LIST, _LIKE],
    kernel=_concat,
    rule=lambda *_, dtype, shape: (dtype, (None, *shape[1:]) if shape else None),
    gradient=lambda grad, out, _, like, **attrs: [SPLIT_LIKE(grad, like, **attrs)],
)

# What the gradients of those need besides.


def _split_like(whole: np.ndarray, like: np.ndarray, dtype: DType, shape: Dims) -> np.ndarray:
    size = like.item().size
    ends = np.cumsum([len(_get_item(like, np.array(i), dtype, shape)) for i in range(size)])
    return as_value(size, dict(enumerate(np.split(whole, ends.astype(int))[:size])))


SPLIT_LIKE: Definition = Definition(
    "TensorListSplit",
    inputs=["tensor", _LIKE],
    kernel=_split_like,
    rule=_gives_list,
    gradient=lambda grad, out, _, like, **attrs: [CONCAT(grad, like, **attrs)],
)


def _stack_like(value: np.ndarray, like: np.ndarray) -> np.ndarray:
    table = np.zeros_like(like)
    for index, item in value.item().items.items():
        if index < len(table):
            table[index] = item
    return table


STACK_LIKE: Definition = Definition(
    "TensorListStackLike",
    inputs=[_LIST, _LIKE],
    kernel=_stack_like,
    rule=lambda _, like: (like.dtype, like.dims),
    gradient=lambda grad, *_: [FROM_ROWS(grad)],
)


def _without_item(value: np.ndarray, index: np.ndarray) -> np.ndarray:
    items = dict(value.item().items)
    items.pop(int(index), None)
    return as_value(value.item().size, items)


WITHOUT_ITEM: Definition = Definition(
    "TensorListClearItem",
    inputs=[_LIST, _INDEX],
    kernel=_without_item,
    rule=_gives_list,
    gradient=lambda grad, out, _, index: [WITHOUT_ITEM(grad, index)],
)
ITEM_OR_DEFAULT = Definition(
    "TensorListGetItemOr",
    inputs=[_LIST, _INDEX, Input("default", ANYTHING)],
    kernel=lambda value, index, default: value.item().items.get(int(index), default),
    rule=lambda _, index, default: (default.dtype, default.dims),
    gradient=lambda grad, out, _, index, default: [with_one_item(index, grad)],
)


def _add(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    if first.dtype != object:
        return first + second
    items = dict(first.item().items)
    for index, item in second.item().items.items():
        items[index] = _add(items[index], item) if index in items else item  # items may be lists
    return as_value(max(first.item().size, second.item().size), items)


ADD = Definition(
    "TensorListAdd",
    inputs=["x", "y"],
    kernel=_add,
    rule=_gives_list,
    gradient=lambda grad, *_: [grad, grad],
)


def with_one_item(index: Tensor, item: Tensor) -> Tensor:
    return SET_ITEM(RESERVE(0), index, item, grows=True)


def item_or_zeros(gradients: Tensor, index: Tensor, like: Tensor) -> Tensor:
    return ITEM_OR_DEFAULT(gradients, index, zero_gradient(like))


def is_differentiable(tensor: Tensor) -> bool:
    return tensor.dtype.is_floating or tensor.dtype is variant


def zero_gradient(tensor: Tensor) -> Tensor:
    """The gradient of a tensor or list that has no effect on the result."""
    return RESERVE(0) if tensor.dtype is variant else ZEROS_LIKE(tensor, dtype=None)
