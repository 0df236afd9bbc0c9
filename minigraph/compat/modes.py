"""The switches between the behaviour of TensorFlow 1 and 2."""

from collections.abc import Iterator
from contextlib import contextmanager

from minigraph.compat.dimension import Dimension
from minigraph.core.context import defaults
from minigraph.core.graph import Graph


def disable_eager_execution() -> None:
    """From now on, operations build the default graph."""
    defaults.change("eager", False)


def enable_eager_execution() -> None:
    defaults.change("eager", True)


def disable_v2_behavior() -> None:
    """Graph mode, and shapes that print and index as in TensorFlow 1."""
    disable_eager_execution()
    defaults.change("size_class", Dimension)


def enable_v2_behavior() -> None:
    enable_eager_execution()
    defaults.change("size_class", None)


def make_default(graph: Graph) -> None:
    """Make `graph` the default graph outside all `with` blocks, until `reset_default_graph`."""
    defaults.change("graph", graph)


@contextmanager
def fresh_defaults(eager: bool) -> Iterator[None]:
    """For a block, give this thread the defaults of a new program, whatever it has set up."""
    before = dict(vars(defaults))
    vars(defaults).update(
        eager=eager, graph=None, size_class=None, graphs=[], sessions=[], tapes=[]
    )
    try:
        yield
    finally:
        vars(defaults).clear()
        vars(defaults).update(before)
