"""`tf.random` in version 2."""

from minigraph.ops.random import random_normal as normal
from minigraph.ops.random import random_shuffle as shuffle
from minigraph.ops.random import random_uniform as uniform
from minigraph.ops.random import set_random_seed as set_seed
from minigraph.ops.random import truncated_normal

__all__ = ["normal", "set_seed", "shuffle", "truncated_normal", "uniform"]
