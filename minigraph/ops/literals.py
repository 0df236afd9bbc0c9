"""Python and NumPy values as arrays, by TensorFlow's rules instead of NumPy's."""

import numpy as np

from minigraph.core import dtypes
from minigraph.core.dtypes import DType, as_dtype
from minigraph.core.values import as_strings

NO_CONVERSION = "Dtypes are never converted by themselves: use tf.cast."


def to_array(value: object, dtype: DType | None = None) -> np.ndarray:
    """A new array holding `value`. Python numbers get 32 bits and NumPy values keep their own."""
    if dtype and (type(value) is float or type(value) is int) and dtype.is_floating:
        return np.array(value, dtype.numpy)
    array = _rectangular(value)
    if array.dtype.kind in "SUO" or dtype is dtypes.string:
        if dtype and dtype is not dtypes.string:
            raise _wrong_kind(value, dtype)
        return as_strings(value)
    if _is_numpy(value):
        return array.astype((dtype or as_dtype(array.dtype)).numpy)
    dtype = dtype or _default_dtype(array)
    # A Python value is never rounded silently: `integers * 0.5` is a mistake.
    allowed = "b" if dtype.is_bool else "biu" if dtype.is_integer else "biuf"
    if array.size and array.dtype.kind not in allowed:
        raise _wrong_kind(value, dtype)
    return array.astype(dtype.numpy)


def _rectangular(value: object) -> np.ndarray:
    try:
        array = np.asarray(value)
    except UnicodeError:  # NumPy cannot make one kind of string from bytes and non-ASCII text
        array = np.asarray(value, object)
    except ValueError:
        problem = "Can't convert non-rectangular Python sequence to Tensor."
        raise ValueError(f"{problem} Give all rows the same length.") from None
    if array.dtype.kind == "O":
        if any(item is None for item in array.flat):
            raise ValueError("None values not supported. Did a function forget to return a tensor?")
        if not all(isinstance(item, str | bytes) for item in array.flat):
            if array.ndim and all(isinstance(item, int | float | np.number) for item in array.flat):
                return np.array(array.tolist())
            raise TypeError(f"Failed to convert {_short(value)} to Tensor. Use numbers or text.")
    return array


def _is_numpy(value: object) -> bool:
    while isinstance(value, list | tuple) and value:
        value = value[0]
        if isinstance(value, np.generic):
            return False  # a list of NumPy scalars counts as a Python list
    return hasattr(value, "__array__")


def _default_dtype(array: np.ndarray) -> DType:
    if array.dtype.kind in "iu":
        return dtypes.int32 if (array == array.astype(np.int32)).all() else dtypes.int64
    return dtypes.float32 if array.dtype.kind == "f" else as_dtype(array.dtype)


def _wrong_kind(value: object, dtype: DType) -> TypeError:
    return TypeError(
        f"Expected {dtype.name}, but got {_short(value)} of type '{type(value).__name__}'."
        f"\n  {NO_CONVERSION}"
    )


def _short(value: object) -> str:
    text = repr(value)
    return text if len(text) < 60 else text[:58] + "…"
