"""`tf.types` in version 2."""

from minigraph.compat.v2.types import experimental

__all__ = ["experimental"]
