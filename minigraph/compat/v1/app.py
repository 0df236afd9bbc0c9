"""`tf.app` in version 1."""

from minigraph.compat.app import run
from minigraph.compat.v1 import flags

__all__ = ["flags", "run"]
