"""`tf.random` in version 1."""

from minigraph.ops.random import random_normal as normal
from minigraph.ops.random import random_shuffle as shuffle
from minigraph.ops.random import random_uniform as uniform
from minigraph.ops.random import set_random_seed, truncated_normal
from minigraph.ops.random import set_random_seed as set_seed

__all__ = ["normal", "set_random_seed", "set_seed", "shuffle", "truncated_normal", "uniform"]
