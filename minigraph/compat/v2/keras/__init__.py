"""`tf.keras` in both versions. Of Keras, minigraph has only the optimizers."""

from minigraph.compat.v2.keras import optimizers

__all__ = ["optimizers"]
