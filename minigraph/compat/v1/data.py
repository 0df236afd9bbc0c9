"""`tf.data` in version 1."""

from minigraph.compat.v2.data import experimental
from minigraph.data.dataset import AUTOTUNE, Dataset
from minigraph.data.iterators import Iterator, make_initializable_iterator, make_one_shot_iterator

__all__ = [
    "AUTOTUNE",
    "Dataset",
    "Iterator",
    "experimental",
    "make_initializable_iterator",
    "make_one_shot_iterator",
]
