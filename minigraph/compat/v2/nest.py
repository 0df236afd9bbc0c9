"""`tf.nest` in both versions."""

from minigraph.support.nest import flatten

__all__ = ["flatten"]
