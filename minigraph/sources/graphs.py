"""From a live graph to its record, and to the plan of a run that has not happened."""

from collections.abc import Iterable
from typing import Any

from minigraph.core.graph import Graph
from minigraph.core.plan import prune
from minigraph.core.session import resolve, resolve_feeds
from minigraph.records.graph import GraphRecord
from minigraph.records.plan import PlanRecord, plan_for
from minigraph.records.run import Run
from minigraph.sources.engine import nodes
from minigraph.sources.names import name_of, names_of
from minigraph.sources.program import Program
from minigraph.support import nest


def graph_record(graph: object, run: Run | None = None) -> GraphRecord:
    """The record of a graph as it is now. With a `run`, the nodes that it knew are as they were."""
    record = _read(graph)
    if run is None:
        return record
    if not isinstance(run, Run) or (graph is not run.graph and graph is not run.graph_record):
        raise ValueError(
            "`run` must be one run of this graph, such as recording.runs[-1]; "
            "the graph that it ran is run.graph."
        )
    known = run.graph_record
    later = [node for node in record.nodes if node.name not in known]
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
    raise TypeError(
        f"Expected a Graph, got {type(graph).__name__}. Pass tensor.graph, session.graph "
        "or, for a tf.function, f.get_concrete_function(...).graph."
    )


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
        plan = _plan_by_names(record, fetches, feeds)
    return Run(
        plan,
        len(record.nodes),
        Program().current_line(),
        fetches=names_of(fetches),
        is_plan=True,
        live_graph=None if graph is record else graph,
    )


def _plan_by_names(graph: GraphRecord, fetches: Any, feeds: Iterable[Any]) -> PlanRecord:
    wanted = [_checked_name(graph, fetch) for fetch in nest.flatten(fetches)]
    fed = []
    for feed in feeds:
        name = _checked_name(graph, feed)
        fed += [name] if ":" in name else graph[name].output_names
    return plan_for(graph, wanted, fed)


def _checked_name(graph: GraphRecord, item: object) -> str:
    name = name_of(item)
    if name not in graph or (":" in name and name not in graph[name].output_names):
        examples = ", ".join(repr(node.name) for node in graph.nodes[-5:])
        raise ValueError(f"The graph has no node or output {name!r}. Its last nodes: {examples}.")
    if graph[name].body:
        raise ValueError(f"{name!r} is inside a branch or a loop. Choose the result of that.")
    return name
