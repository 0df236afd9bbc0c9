"""graph-grows: a line keeps adding operations to a graph between its runs."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary, WeakSet

from minigraph.doctor.rule import MANY, Rule, Sketch, finding_at, lines_of, overlapping
from minigraph.records.events import NodeBuilt, RunEnded, SessionRecord
from minigraph.records.findings import Finding, counted
from minigraph.records.graph import GraphRecord, Node
from minigraph.records.lines import Line
from minigraph.records.run import Run

_RUNS_PER_RESTART = 5

_COMPUTING = Sketch(
    "for value in values:\n    y = x * value      # new nodes on every pass\n    sess.run(y)",
    "factor = tf.placeholder(tf.float32)\ny = x * factor         # built once\n"
    "for value in values:\n    sess.run(y, {factor: value})",
)
_ASSIGNING = Sketch(
    "for value in values:\n    sess.run(tf.assign(w, value))   # a new node",
    "new = tf.placeholder(w.dtype)\nset_w = tf.assign(w, new)           # built once\n"
    "for value in values:\n    sess.run(set_w, {new: value})",
)
_HOISTING = Sketch(
    "for step in range(steps):\n    op = build()       # new nodes on every pass\n    sess.run(op)",
    "op = build()           # built once\ngraph.finalize()       # any new node is now an error\n"
    "for step in range(steps):\n    sess.run(op)",
)


@dataclass(slots=True)
class _Addition:
    """What one line has added since the graph's last run."""

    callers: Hashable
    examples: dict[str, Node] = field(default_factory=dict)  # one node of each type
    ops: int = 0
    seconds: float = 0.0


@dataclass(slots=True)
class _Growth:
    line: Line
    examples: list[Node]
    first: int
    last: int = 0
    times: int = 0
    ops: int = 0
    seconds: float = 0.0
    graph_size: int = 0


@dataclass(slots=True)
class _Graph:
    """A graph that has run: building before that is never a mistake."""

    additions: dict[Line, _Addition] = field(default_factory=dict)
    growth: dict[Hashable, _Growth] = field(default_factory=dict)


class GraphGrows(Rule):
    def __init__(self) -> None:
        self._graphs: WeakKeyDictionary[GraphRecord, _Graph] = WeakKeyDictionary()
        self._sessions_that_ran: WeakSet[SessionRecord] = WeakSet()
        self._lines: dict[Line, _Growth] = {}

    def on_node_built(self, event: NodeBuilt) -> None:
        graph, node = self._graphs.get(event.graph), event.node
        if graph is None:
            return
        if node.line not in graph.additions:
            graph.additions[node.line] = _Addition(event.callers())
        addition = graph.additions[node.line]
        addition.examples.setdefault(node.type, node)
        addition.ops += 1
        addition.seconds += event.seconds

    def on_run_ended(self, event: RunEnded) -> None:
        session = event.session
        if session is None:
            return
        graph = self._graphs.get(session.graph) or self._graphs.setdefault(session.graph, _Graph())
        is_first_run = session not in self._sessions_that_ran
        if is_first_run:
            self._sessions_that_ran.add(session)
        for line, addition in graph.additions.items():
            examples = list(addition.examples.values())
            if is_first_run and _is_an_initializer(examples):
                continue  # one node for each session is no cause of its own
            # A helper that other lines call, or a loop that tries other operations, is no repeat.
            key = addition.callers, frozenset(addition.examples)
            growth = graph.growth.setdefault(key, _Growth(line, examples, event.run.index))
            growth.times += 1
            growth.ops += addition.ops
            growth.seconds += addition.seconds + event.planning_seconds / len(graph.additions)
            if growth.times >= MANY - 1:  # the loop's first pass may have come before any run
                self._add_to_total(growth, event.run)
        graph.additions.clear()

    def _add_to_total(self, growth: _Growth, run: Run) -> None:
        """Move what `growth` has gathered to its line's total, which outlives the graph."""
        total = self._lines.setdefault(
            growth.line, _Growth(growth.line, growth.examples, growth.first)
        )
        total.times += growth.times if growth.times == MANY - 1 else 1
        total.ops += growth.ops
        total.seconds += growth.seconds
        total.last, total.graph_size = run.index, run.graph_size
        growth.ops, growth.seconds = 0, 0.0

    def findings(self, earlier: Sequence[Finding]) -> Iterator[Finding]:
        explained = lines_of(earlier, "never-run")
        lines = [each for each in self._lines.values() if not _restarts_training(each)]
        for group in overlapping(each for each in lines if each.line not in explained):
            group.sort(key=lambda each: (-each.times, -each.ops))
            worst, ops = group[0], sum(each.ops for each in group)
            size = max(each.graph_size for each in group)
            others = f", with {counted(len(group) - 1, 'other line')}," if group[1:] else ""
            yield finding_at(
                [each.line for each in group],
                "graph-grows",
                f"This line{others} added {ops:,} operations to the graph between its runs, on "
                f"{worst.times:,} occasions. Nodes are never removed: the graph now has {size:,}. "
                "Build once, before the loop, and feed what changes.",
                _sketch(worst.examples),
                sum(each.seconds for each in group),
                times=worst.times,
                ops_added=ops,
                graph_size=size,
            )


def _is_an_initializer(nodes: list[Node]) -> bool:
    return all(node.kind == "initialize" and node.role == "other" for node in nodes)


def _restarts_training(growth: _Growth) -> bool:
    """One initializer for each of several trials is how every course writes it."""
    runs = growth.last - growth.first
    return _is_an_initializer(growth.examples) and runs > _RUNS_PER_RESTART * growth.times


def _sketch(nodes: list[Node]) -> Sketch:
    roles = {node.role for node in nodes}
    has_group = any(node.kind in ("group", "initialize") for node in nodes)
    if "constant" not in roles or roles & {"input", "variable"} or has_group:
        return _HOISTING
    return _ASSIGNING if "update" in roles else _COMPUTING
