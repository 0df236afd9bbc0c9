"""Version 1's shorthands for `tf.cast`."""

from minigraph.core import dtypes
from minigraph.core.tensor import Tensor
from minigraph.ops.arithmetic import cast
from minigraph.ops.convert import Value


def to_float(x: Value, name: str = "ToFloat") -> Tensor:
    return cast(x, dtypes.float32, name)


def to_double(x: Value, name: str = "ToDouble") -> Tensor:
    return cast(x, dtypes.float64, name)


def to_int32(x: Value, name: str = "ToInt32") -> Tensor:
    return cast(x, dtypes.int32, name)


def to_int64(x: Value, name: str = "ToInt64") -> Tensor:
    return cast(x, dtypes.int64, name)
