"""`tf.train` in version 1."""

from minigraph.train.checkpoints import checkpoint_exists, get_checkpoint_state, latest_checkpoint
from minigraph.train.optimizers import (
    AdagradOptimizer,
    AdamOptimizer,
    GradientDescentOptimizer,
    MomentumOptimizer,
    RMSPropOptimizer,
)
from minigraph.train.saver import Saver
from minigraph.train.schedule import (
    exponential_decay,
    get_global_step,
    get_or_create_global_step,
    global_step,
)

__all__ = [
    "AdagradOptimizer",
    "AdamOptimizer",
    "GradientDescentOptimizer",
    "MomentumOptimizer",
    "RMSPropOptimizer",
    "Saver",
    "checkpoint_exists",
    "exponential_decay",
    "get_checkpoint_state",
    "get_global_step",
    "get_or_create_global_step",
    "global_step",
    "latest_checkpoint",
]
