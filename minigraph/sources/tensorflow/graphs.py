"""A real graph to look at, with no recording."""

import tensorflow as tf

from minigraph.records.graph import GraphRecord
from minigraph.sources.program import Program
from minigraph.sources.tensorflow.lines import HIDDEN
from minigraph.sources.tensorflow.nodes import GraphReader


def read(item: object) -> GraphRecord | None:
    if not isinstance(item, tf.Graph):
        return None
    return GraphReader(item, Program(HIDDEN)).update(item)
