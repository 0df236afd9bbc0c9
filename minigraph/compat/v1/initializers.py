"""`tf.initializers` in version 1."""

from minigraph.ops.collections import global_variables_initializer as global_variables
from minigraph.ops.initializers import constant_initializer as constant
from minigraph.ops.initializers import glorot_uniform_initializer as glorot_uniform
from minigraph.ops.initializers import ones_initializer as ones
from minigraph.ops.initializers import random_normal_initializer as random_normal
from minigraph.ops.initializers import random_uniform_initializer as random_uniform
from minigraph.ops.initializers import truncated_normal_initializer as truncated_normal
from minigraph.ops.initializers import zeros_initializer as zeros

__all__ = [
    "constant",
    "global_variables",
    "glorot_uniform",
    "ones",
    "random_normal",
    "random_uniform",
    "truncated_normal",
    "zeros",
]
