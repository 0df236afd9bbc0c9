"""`tf.summary` in version 1."""

from minigraph.train.summary import FileWriter, histogram, merge, merge_all, scalar

__all__ = ["FileWriter", "histogram", "merge", "merge_all", "scalar"]
