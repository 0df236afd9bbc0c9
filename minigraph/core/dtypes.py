"""The element types of tensors."""

import numpy as np


class DType:
    """An element type. Each exists once, so the engine compares them with `is`."""

    def __init__(self, name: str, numpy: str) -> None:
        self.name = name
        self.numpy = np.dtype(numpy)
        self.as_numpy_dtype = self.numpy.type
        self.size = self.numpy.itemsize
        self.base_dtype = self
        self.is_floating = self.numpy.kind == "f"
        self.is_integer = self.numpy.kind in "iu"
        self.is_bool = self.numpy.kind == "b"
        _SPELLINGS[name] = self
        _SPELLINGS.setdefault(self.numpy, self)

    min = property(lambda self: self._limits().min)
    max = property(lambda self: self._limits().max)

    def _limits(self) -> np.finfo | np.iinfo:
        if not (self.is_floating or self.is_integer):
            raise TypeError(f"Cannot find the minimum or maximum value of {self}.")
        return np.finfo(self.numpy) if self.is_floating else np.iinfo(self.numpy)

    def __eq__(self, other: object) -> bool:
        try:
            return self is as_dtype(other)
        except TypeError:
            return False

    __hash__ = object.__hash__

    def __str__(self) -> str:
        return f"<dtype: '{self.name}'>"

    def __repr__(self) -> str:
        return f"tf.{self.name}"


# What programs may write for a dtype: tf.float32, "float32", np.float32, np.dtype("float32").
DTypeLike = DType | str | type | np.dtype

_SPELLINGS: dict[object, DType] = {}
float16 = DType("float16", "float16")
float32 = DType("float32", "float32")
float64 = DType("float64", "float64")
int8 = DType("int8", "int8")
int16 = DType("int16", "int16")
int32 = DType("int32", "int32")
int64 = DType("int64", "int64")
uint8 = DType("uint8", "uint8")
uint16 = DType("uint16", "uint16")
bool_ = DType("bool", "bool")
string = DType("string", "object")
resource = DType("resource", "object")  # a Python object that nodes share, such as an iterator
# To TensorFlow "float" means 32 bits. To NumPy it means 64.
_SPELLINGS |= {"half": float16, "float": float32, float: float32, "double": float64, bool: bool_}


def as_dtype(spelling: object) -> DType:
    """The DType meant by a DType, its name or a NumPy type."""
    if isinstance(spelling, DType):
        return spelling
    if isinstance(spelling, type) and issubclass(spelling, np.generic):
        spelling = np.dtype(spelling)
    if isinstance(spelling, (np.dtype, str, type)) and spelling in _SPELLINGS:
        return _SPELLINGS[spelling]
    if isinstance(spelling, np.dtype) and spelling.kind in "SU":
        return string
    raise TypeError(f"Cannot convert {spelling!r} to a TensorFlow DType. Use one like tf.float32.")
