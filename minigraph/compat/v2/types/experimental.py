"""`tf.types.experimental` in version 2."""

from minigraph.tracing.signature import TraceType

__all__ = ["TraceType"]
