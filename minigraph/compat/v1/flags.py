"""`tf.flags` in version 1."""

from minigraph.compat.app import FLAGS, DEFINE_boolean, DEFINE_float, DEFINE_integer, DEFINE_string
from minigraph.compat.app import DEFINE_boolean as DEFINE_bool

__all__ = [
    "FLAGS",
    "DEFINE_bool",
    "DEFINE_boolean",
    "DEFINE_float",
    "DEFINE_integer",
    "DEFINE_string",
]
