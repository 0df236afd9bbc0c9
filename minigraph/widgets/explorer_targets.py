"""All that the explorer asks of a live graph. The rest of it works from the graph's record."""

from collections.abc import Mapping
from typing import Any

from minigraph.core.graph import Graph, get_default_graph
from minigraph.core.session import Session, resolve, resolve_feeds
from minigraph.observe import Recording, record
from minigraph.records.graph import GraphRecord
from minigraph.sources.graphs import graph_record, plan_run
from minigraph.sources.names import name_of
from minigraph.support import nest


class Target:
    """A graph whose runs can be planned. A subclass adds a session that executes them."""

    session: Any = None
    why_it_cannot_run = "This graph can be planned here, but only its own program can run it."

    def __init__(self, graph: Any) -> None:
        self.graph = graph
        self._record = graph_record(graph)

    @property
    def record(self) -> GraphRecord:
        """The same object for as long as the graph does not grow."""
        if self.size() != len(self._record.nodes):
            self._record = graph_record(self.graph)
        return self._record

    def size(self) -> int:
        """How many nodes the graph has now."""
        return len(self._record.nodes)

    def fetch_names(self, fetches: object) -> list[str]:
        """Raises an error for a fetch that the graph cannot give."""
        return list(plan_run(self.graph, fetches, record=self.record).plan.fetches)

    def feeds_by_name(self, feeds: Mapping[Any, Any]) -> dict[str, Any]:
        plan_run(self.graph, [], feeds, record=self.record)
        names = (name if ":" in name else f"{name}:0" for name in map(name_of, feeds))
        return dict(zip(names, feeds.values(), strict=True))

    def element(self, name: str) -> object:
        """The live tensor or operation, so that the notebook's own name for it can be found."""
        return None

    def initializers(self) -> list[Any]:
        return []

    def new_recording(self) -> Recording:
        return record()

    def run(self, fetches: Any, feeds: Mapping[str, Any]) -> Any:
        raise ValueError(self.why_it_cannot_run)


class EngineTarget(Target):
    """A graph of minigraph's own engine. Without a session, it opens one for its first run."""

    def __init__(self, graph: Graph, session: Session | None) -> None:
        super().__init__(graph)
        self.session = session
        is_trace = "This graph is a tf.function's trace: call the function to run it."
        self.why_it_cannot_run = is_trace if graph.is_function else ""

    def size(self) -> int:
        return int(self.graph.version)

    def fetch_names(self, fetches: object) -> list[str]:
        return [resolve(self.graph, fetch).name for fetch in nest.flatten(fetches)]

    def feeds_by_name(self, feeds: Mapping[Any, Any]) -> dict[str, Any]:
        return {tensor.name: value for tensor, value in resolve_feeds(self.graph, feeds).items()}

    def element(self, name: str) -> object:
        return resolve(self.graph, name)

    def initializers(self) -> list[Any]:
        return [variable.initializer for variable in self.graph.get_collection("variables")]

    def run(self, fetches: Any, feeds: Mapping[str, Any]) -> Any:
        self.session = self.session or Session(graph=self.graph)
        return self.session.run(fetches, feeds)


def target_for(graph: object, session: object) -> Target:
    if session is not None and not isinstance(session, Session):
        raise TypeError(f"`session` must be a Session, got {type(session).__name__}.")
    if graph is None:
        graph = session.graph if session else get_default_graph()
    target = EngineTarget(graph, session) if isinstance(graph, Graph) else Target(graph)
    if session and session.graph is not graph:
        raise ValueError("The session runs another graph. Pass only the session, by keyword.")
    return target
