"""Live graphs of any library: their records, their plans, their sessions and their sources."""

import importlib
import sys
from collections.abc import Iterable, Sequence
from types import ModuleType
from typing import Any

from minigraph.core.graph import Graph, get_default_graph
from minigraph.core.plan import prune
from minigraph.core.session import Session, resolve, resolve_feeds
from minigraph.records.events import Listener
from minigraph.records.graph import GraphRecord
from minigraph.records.plan import plan_for
from minigraph.records.run import Run
from minigraph.sources.engine import nodes
from minigraph.sources.engine.source import EngineSource
from minigraph.sources.names import name_of, names_of
from minigraph.sources.program import Program
from minigraph.sources.source import Source
from minigraph.support import nest

ENGINES = ("minigraph", "tensorflow")
_READERS = {"tensorflow": "tensorflow.graphs", "torch": "torch_fx", "jax": "jaxpr"}
_OLDEST_TENSORFLOW = (2, 16)


def library_of(item: object) -> str | None:
    """Its base classes count too, since a model's own class is in the user's module."""
    packages = (kind.__module__.partition(".")[0] for kind in type(item).__mro__)
    return next((package for package in packages if package in _READERS), None)


def reader_for(library: str) -> ModuleType:
    """A module whose `read(item)` gives a record, or None if the item is no graph."""
    return importlib.import_module(f"minigraph.sources.{_READERS[library]}")


def real_tensorflow() -> ModuleType | None:
    """If it has been imported. The name `tensorflow` may also stand for minigraph."""
    module = sys.modules.get("tensorflow")
    return module if module and module.__name__.startswith("tensorflow") else None


def import_tensorflow() -> ModuleType:
    """Raises an ImportError of one line if there is no TensorFlow that can be watched."""
    try:
        importlib.import_module("tensorflow")
    except ImportError as error:
        problem = "is not installed" if error.name == "tensorflow" else "cannot be imported"
        cause = "" if error.name == "tensorflow" else f" ({str(error).strip().splitlines()[0]})"
        raise ImportError(f"TensorFlow {problem}{cause}. Try: pip install tensorflow") from None
    module = real_tensorflow()
    if module is None:
        raise ImportError(
            "`tensorflow` means minigraph in this process. To watch the real one, import it "
            "before %load_ext minigraph, or use minigraph run --engine tensorflow."
        )
    version = getattr(module, "__version__", "0.0")
    if tuple(map(int, version.split(".")[:2])) < _OLDEST_TENSORFLOW:
        raise ImportError(f"minigraph watches TensorFlow 2.16 and later, and this is {version}.")
    return module


def source_for(
    engine: ModuleType | str | None, listeners: Sequence[Listener], detail: int
) -> Source:
    name = engine.__name__ if isinstance(engine, ModuleType) else engine or "minigraph"
    package = name.partition(".")[0] if isinstance(name, str) else None
    if package not in ENGINES:
        raise ValueError(
            f"`engine` must be minigraph or tensorflow, as a module or a name, and not {name!r}. "
            "Graphs of PyTorch and JAX can be drawn and planned, but not recorded."
        )
    if package == "minigraph":
        return EngineSource(listeners, detail)
    version = import_tensorflow().__version__
    try:
        from minigraph.sources.tensorflow.source import TensorFlowSource
    except (ImportError, AttributeError) as error:
        problem = f"minigraph cannot watch TensorFlow {version}, whose internals differ: {error}"
        raise RuntimeError(problem) from None
    return TensorFlowSource(listeners, detail)


_KNOWN = (
    "a Graph of minigraph or TensorFlow, a concrete function, a torch.fx GraphModule, "
    "a torch.export ExportedProgram, or a jaxpr"
)
_HOW_TO_GET_ONE = {
    None: "Pass tensor.graph, session.graph or, for a tf.function, f.get_concrete_function(...).",
    "torch": "Pass torch.fx.symbolic_trace(model) or torch.export.export(model, inputs).",
    "jax": "Pass jax.make_jaxpr(f)(...).",
}


def graph_record(graph: object, run: Run | None = None) -> GraphRecord:
    """The record of a graph as it is now. With a `run`, the nodes that it knew are as they were."""
    if run is None:
        return _read(graph)
    graphs = graph, getattr(graph, "graph", graph)  # a concrete function stands for its graph
    if not isinstance(run, Run) or not any(g is run.graph or g is run.graph_record for g in graphs):
        _read(graph)  # which may find the better reason
        raise ValueError(
            "`run` must be one run of this graph, such as recording.runs[-1]; "
            "the graph that it ran is run.graph."
        )
    known = run.graph_record
    if known.is_function:  # a trace does not grow, and TensorFlow may have taken it apart by now
        return known
    later = [node for node in _read(graph).nodes if node.name not in known]
    if not later:
        return known
    return GraphRecord(known.engine, known.name, known.is_function, known.nodes + later)


def _read(graph: object) -> GraphRecord:
    if isinstance(graph, GraphRecord):
        return graph
    if isinstance(graph, Graph):
        record = nodes.empty_record(graph)
        nodes.add_new_nodes(record, graph, Program())
        return record
    library = library_of(graph)
    foreign = reader_for(library).read(graph) if library else None
    if foreign is None:
        advice = _HOW_TO_GET_ONE.get(library, _HOW_TO_GET_ONE[None])
        raise TypeError(f"Expected a Graph, got {type(graph).__name__}. Known: {_KNOWN}. {advice}")
    return foreign


def plan_run(
    graph: object, fetches: Any, feeds: Iterable[Any] = (), record: GraphRecord | None = None
) -> Run:
    """What a run with these fetches and fed tensors would execute. Nothing is executed.

    To plan many runs of a large graph, read it once and pass its `record`.
    """
    record = record or graph_record(graph)
    if isinstance(graph, Graph):
        wanted = [resolve(graph, fetch) for fetch in nest.flatten(fetches)]
        fed = resolve_feeds(graph, dict.fromkeys(feeds))
        plan = nodes.plan_of(record, wanted, fed, prune(wanted, fed))
    else:
        fed_names = []
        for name in names_in(graph, record, list(feeds)):
            fed_names += [name] if ":" in name else record[name].output_names
        plan = plan_for(record, names_in(graph, record, fetches), fed_names)
    return Run(
        plan,
        len(record.nodes),
        Program().current_line(),
        fetches=names_of(fetches),
        is_plan=True,
        live_graph=None if graph is record else graph,
    )


def names_in(graph: object, record: GraphRecord, items: Any) -> list[str]:
    """The record's names for a nest of names, or of the library's own tensors and nodes."""
    if isinstance(graph, Graph):
        return [resolve(graph, item).name for item in nest.flatten(items)]
    return [_checked_name(record, _name_in(graph, item)) for item in nest.flatten(items)]


def _name_in(graph: object, item: object) -> str:
    if library_of(graph) == library_of(item) == "tensorflow":
        return reader_for("tensorflow").name_in(graph, item)
    return name_of(item)


def _checked_name(graph: GraphRecord, name: str) -> str:
    if name not in graph and graph.engine == "PyTorch":  # whose own names lack the modules
        short, colon, index = name.partition(":")
        found = [n.name for n in graph.nodes if not n.body and n.name.endswith(f"/{short}")]
        name = found[0] + colon + index if found else name
    if name not in graph or (":" in name and name not in graph[name].output_names):
        examples = ", ".join(repr(node.name) for node in graph.nodes[-5:])
        raise ValueError(f"The graph has no node or output {name!r}. Its last nodes: {examples}.")
    if graph[name].body:
        raise ValueError(f"{name!r} is inside a branch or a loop. Choose the result of that.")
    return name


class Runner:
    """Without a session, it opens one of its own for its first run."""

    def __init__(self, graph: Any, session: Any) -> None:
        self.graph, self.session = graph, session
        self.engine = "tensorflow" if library_of(graph) == "tensorflow" else "minigraph"

    @property
    def refusal(self) -> str:
        """Why this graph cannot be run, or "" if it can."""
        library = library_of(self.graph)
        if library in ("torch", "jax"):
            return f"A graph of {'JAX' if library == 'jax' else 'PyTorch'} is only to look at."
        if isinstance(self.graph, GraphRecord):
            return "This is the record of a graph, which is only to look at."
        if library:
            is_trace = reader_for(library).graph_of(self.graph).building_function
        else:
            is_trace = self.graph.is_function
        if is_trace:
            return "This graph is a tf.function's trace: call the function to run it."
        return ""

    def size(self) -> int:
        """A number that changes whenever the graph grows. It is quick to ask for."""
        return 0 if self.refusal else self.graph.version

    def run(self, fetches: Any, feeds: dict[str, Any]) -> Any:
        if self.refusal:
            raise ValueError(self.refusal)
        if self.session is None:
            kind = Session if self.engine == "minigraph" else import_tensorflow().compat.v1.Session
            self.session = kind(graph=self.graph)
        return self.session.run(fetches, feeds)

    def initializers(self) -> list[str]:
        """The names of the nodes that give the graph's variables their first values."""
        variables = [] if self.refusal else self.graph.get_collection("variables")
        return [variable.initializer.name for variable in variables]


def runner_for(graph: object = None, session: Any = None) -> Runner:
    """Without a graph, for that of the session, or for minigraph's default graph."""
    if session is not None and not _is_session(session):
        raise TypeError(f"`session` must be a Session, got {type(session).__name__}.")
    if graph is None:
        graph = get_default_graph() if session is None else session.graph
    is_graph = isinstance(graph, Graph) or library_of(graph)
    if is_graph and session is not None and session.graph is not graph:
        raise ValueError("The session runs another graph. Pass only the session, by keyword.")
    return Runner(graph, session)


def _is_session(session: object) -> bool:
    if library_of(session) == "tensorflow":
        version_1 = import_tensorflow().compat.v1
        return isinstance(session, version_1.Session | version_1.InteractiveSession)
    return isinstance(session, Session)
