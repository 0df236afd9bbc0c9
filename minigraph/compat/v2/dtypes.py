"""`tf.dtypes` in both versions."""

from minigraph.core.dtypes import (
    DType,
    as_dtype,
    float16,
    float32,
    float64,
    int8,
    int16,
    int32,
    int64,
    string,
    uint8,
    uint16,
)
from minigraph.core.dtypes import bool_ as bool
from minigraph.core.dtypes import float16 as half
from minigraph.core.dtypes import float64 as double
from minigraph.ops.arithmetic import cast

__all__ = [
    "DType",
    "as_dtype",
    "bool",
    "cast",
    "double",
    "float16",
    "float32",
    "float64",
    "half",
    "int8",
    "int16",
    "int32",
    "int64",
    "string",
    "uint8",
    "uint16",
]
