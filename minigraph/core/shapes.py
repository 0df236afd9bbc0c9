"""Static shapes: what is known about a tensor's size before it has a value."""

import math
import operator
from collections.abc import Iterable, Iterator
from typing import Any, SupportsIndex

from minigraph.core.context import defaults

# Inside the engine a shape is a plain tuple, with None for a size that only a run can tell.
# If even the number of axes is unknown, the whole shape is None.
Dims = tuple[int | None, ...] | None
# What programs may write for a shape: None, one size, a sequence of sizes or a TensorShape.
ShapeLike = SupportsIndex | Iterable[SupportsIndex | None] | None


def as_dims(shape: ShapeLike) -> Dims:
    """The Dims that a program means by `shape`."""
    if shape is None:
        return None
    if isinstance(shape, TensorShape):
        return shape.sizes
    is_sequence = hasattr(shape, "__iter__") and getattr(shape, "ndim", 1) != 0
    written: Any = shape if is_sequence else [shape]
    sizes = [getattr(size, "value", size) for size in written]  # a Dimension has a `value`
    dims = tuple(None if size is None else operator.index(size) for size in sizes)
    if any(size is not None and size < 0 for size in dims):
        raise ValueError(f"Dimension must be >= 0, but the shape is {sizes}. Use None for unknown.")
    return dims


def compatible(first: Dims, second: Dims) -> bool:
    """Could one array have both shapes?"""
    if first is None or second is None:
        return True
    if len(first) != len(second):
        return False
    for axis, size in enumerate(first):
        if size is not None and second[axis] is not None and size != second[axis]:
            return False
    return True


def merge(first: Dims, second: Dims) -> Dims:
    """All that two descriptions of one array say about it.

    >>> merge((None, 3), (2, None))
    (2, 3)
    """
    if not compatible(first, second):
        raise ValueError(f"Shapes {first} and {second} are incompatible")
    if first is None or second is None:
        return second if first is None else first
    return tuple(b if a is None else a for a, b in zip(first, second, strict=True))


class TensorShape:
    """A static shape as programs see it."""

    def __init__(self, dims: ShapeLike = None) -> None:
        self.sizes: Dims = as_dims(dims)
        self.rank = self.ndims = None if self.sizes is None else len(self.sizes)

    def as_list(self) -> list[int | None]:
        if self.sizes is None:
            raise ValueError("as_list() is not defined on an unknown TensorShape.")
        return list(self.sizes)

    def is_fully_defined(self) -> bool:
        return self.sizes is not None and None not in self.sizes

    def is_compatible_with(self, other: ShapeLike) -> bool:
        return compatible(self.sizes, as_dims(other))

    def num_elements(self) -> int | None:
        return math.prod(map(int, self)) if self.is_fully_defined() else None

    def concatenate(self, other: ShapeLike) -> "TensorShape":
        more = as_dims(other)
        return TensorShape(None if self.sizes is None or more is None else self.sizes + more)

    __add__ = concatenate

    def __radd__(self, other: ShapeLike) -> "TensorShape":
        return TensorShape(other) + self

    def __getitem__(self, key: int | slice) -> Any:
        picked = None if self.sizes is None else self.sizes[key]
        if isinstance(key, slice):
            return TensorShape(picked)
        size_class = defaults.settings.size_class
        return size_class(picked) if size_class else picked

    def __iter__(self) -> Iterator[Any]:
        return (self[axis] for axis in range(len(self)))

    def __len__(self) -> int:
        return len(self.as_list())

    def __bool__(self) -> bool:
        return self.sizes is not None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TensorShape | list | tuple) and self.sizes == as_dims(other)

    def __hash__(self) -> int:
        return hash(self.sizes)

    def __str__(self) -> str:
        if self.sizes is None:
            return "<unknown>"
        return f"({', '.join(map(str, self))}{',' if self.rank == 1 else ''})"

    def __repr__(self) -> str:
        return f"TensorShape({None if self.sizes is None else list(self)})"
