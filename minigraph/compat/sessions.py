"""The session for interactive work."""

from minigraph.core.graph import Graph
from minigraph.core.session import Session
from minigraph.support.settings import ConfigProto


class InteractiveSession(Session):
    """A session that is the default one until it is closed, with no `with` block needed."""

    def __init__(
        self, target: str = "", graph: Graph | None = None, config: ConfigProto | None = None
    ) -> None:
        super().__init__(target, graph, config)
        self._make_default(self.as_default())
        if graph:
            self._make_default(graph.as_default())

    def close(self) -> None:
        self._stop_being_default()
        super().close()
