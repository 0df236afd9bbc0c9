"""`tf.logging` in version 1."""

from minigraph.compat.logging import (
    DEBUG,
    ERROR,
    FATAL,
    INFO,
    WARN,
    error,
    info,
    set_verbosity,
    warning,
)
from minigraph.compat.logging import warning as warn

__all__ = [
    "DEBUG",
    "ERROR",
    "FATAL",
    "INFO",
    "WARN",
    "error",
    "info",
    "set_verbosity",
    "warn",
    "warning",
]
