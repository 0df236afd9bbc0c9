"""A real graph or concrete function to look at, with no recording."""

import tensorflow as tf

from minigraph.records.graph import GraphRecord
from minigraph.sources.program import Program
from minigraph.sources.tensorflow.lines import HIDDEN
from minigraph.sources.tensorflow.nodes import GraphReader


def read(item: object) -> GraphRecord | None:
    graph = graph_of(item)
    return None if graph is None else GraphReader(graph, Program(HIDDEN)).update(graph)


def graph_of(item: object) -> tf.Graph | None:
    if isinstance(item, tf.types.experimental.ConcreteFunction):
        return item.graph
    return item if isinstance(item, tf.Graph) else None


def name_in(item: object, element: object) -> str:
    """The name of what a session would fetch or feed for a tensor, an operation or a variable."""
    graph = graph_of(item)
    assert graph is not None
    return graph.as_graph_element(element).name
