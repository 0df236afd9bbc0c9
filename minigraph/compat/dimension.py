"""TensorFlow 1's wrapper around one size of a shape."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

# Takes another size or any number, and gives a Dimension, a bool, a number or None.
Method = Callable[["Dimension", Any], Any]


def _method(function: Callable[[int, int], object], gives_a_size: bool = True) -> Method:
    """An operator of `Dimension`. Anything computed from an unknown size is unknown."""

    def method(self: "Dimension", other: Any) -> object:
        other = other.value if isinstance(other, Dimension) else other
        if other is not None and not hasattr(other, "__index__"):
            return NotImplemented if self.value is None else function(self.value, other)
        result = None if self.value is None or other is None else function(self.value, other)
        return Dimension(result) if gives_a_size else result

    return method


class Dimension:
    """A size that may be unknown. `value` is the number, or None."""

    def __init__(self, value: Any) -> None:
        self.value = getattr(value, "value", value)

    __add__ = __radd__ = _method(operator.add)
    __mul__ = __rmul__ = _method(operator.mul)
    __sub__ = _method(operator.sub)
    __rsub__ = _method(lambda a, b: b - a)
    __floordiv__ = _method(operator.floordiv)
    __mod__ = _method(operator.mod)
    __eq__ = _method(operator.eq, gives_a_size=False)
    __ne__ = _method(operator.ne, gives_a_size=False)
    __lt__ = _method(operator.lt, gives_a_size=False)
    __le__ = _method(operator.le, gives_a_size=False)
    __gt__ = _method(operator.gt, gives_a_size=False)
    __ge__ = _method(operator.ge, gives_a_size=False)

    def __index__(self) -> int:
        if self.value is None:
            raise TypeError("This size is unknown until the graph runs. Use tf.shape(x)[axis].")
        return self.value

    def __array__(self, dtype: np.dtype | None = None, copy: bool | None = None) -> np.ndarray:
        return np.array(int(self), dtype or np.int32)

    def __bool__(self) -> bool:
        return bool(self.value)

    def __str__(self) -> str:
        return "?" if self.value is None else str(self.value)

    def __repr__(self) -> str:
        return f"Dimension({self.value})"
