"""graph-grows: a line keeps adding operations to a graph between its runs."""

from collections.abc import Iterator
from dataclasses import dataclass

from minigraph.core.operation import Operation
from minigraph.observe.doctor.callers import calling_lines
from minigraph.observe.doctor.finding import MANY, Finding, Sketch, counted, overlapping
from minigraph.observe.doctor.notes import GraphNotes, SessionNotes, initialises
from minigraph.observe.run import Run
from minigraph.support.locations import Location

_CALLERS = 3
_RUNS_PER_RESTART = 5
_INITIALIZER = "initializer"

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


class _Addition:
    """What one line has added since the graph's last run."""

    ops = 0
    seconds = 0.0

    def __init__(self) -> None:
        self.callers = calling_lines(_CALLERS)
        self.types: set[str] = set()


@dataclass(slots=True)
class _Growth:
    location: Location
    types: frozenset[str]
    first: int
    last: int = 0
    times: int = 0
    ops: int = 0
    seconds: float = 0.0
    graph_size: int = 0


class GraphGrows:
    def __init__(self) -> None:
        self._lines: dict[Location, _Growth] = {}

    def saw_op(self, op: Operation, graph: GraphNotes, seconds: float) -> None:
        """Call this only for a graph that has run: building before that is never a mistake."""
        addition = graph.additions.get(op.location)
        if addition is None:
            addition = graph.additions[op.location] = _Addition()
        kind = op.definition.type
        if kind == "NoOp" and all(map(initialises, op.control_inputs)):
            kind = _INITIALIZER
        addition.types.add(kind)
        addition.ops += 1
        addition.seconds += seconds

    def saw_run(self, run: Run, graph: GraphNotes, session: SessionNotes, planning: float) -> None:
        for location, addition in graph.additions.items():
            if session.runs == 1 and addition.types == {_INITIALIZER}:
                continue  # one node for each session is no cause of its own
            # A helper that other lines call, or a loop that tries other operations, is no repeat.
            types = frozenset(addition.types)
            growth = graph.growth.get((addition.callers, types))
            if growth is None:
                growth = graph.growth[addition.callers, types] = _Growth(location, types, run.index)
            growth.times += 1
            growth.ops += addition.ops
            growth.seconds += addition.seconds + planning / len(graph.additions)
            if growth.times >= MANY - 1:  # the loop's first pass may have come before any run
                self._add(growth, run)
        graph.additions.clear()

    def _add(self, growth: _Growth, run: Run) -> None:
        """Move what `growth` has gathered to its line's total, which outlives the graph."""
        total = self._lines.get(growth.location)
        if total is None:
            total = _Growth(growth.location, growth.types, growth.first)
            self._lines[growth.location] = total
        total.times += growth.times if growth.times == MANY - 1 else 1
        total.ops += growth.ops
        total.seconds += growth.seconds
        total.last, total.graph_size = run.index, run.graph_size
        growth.ops, growth.seconds = 0, 0.0

    def findings(self, explained: set[Location]) -> Iterator[Finding]:
        """Lines in `explained` have a finding already."""
        lines = [line for line in self._lines.values() if not _restarts_training(line)]
        for group in overlapping(line for line in lines if line.location not in explained):
            group.sort(key=lambda line: (-line.times, -line.ops))
            worst, ops = group[0], sum(line.ops for line in group)
            size = max(line.graph_size for line in group)
            others = f", with {counted(len(group) - 1, 'other line')}," if group[1:] else ""
            yield Finding.at(
                [line.location for line in group],
                "graph-grows",
                f"This line{others} added {ops:,} operations to the graph between its runs, on "
                f"{worst.times:,} occasions. Nodes are never removed: the graph now has {size:,}. "
                "Build once, before the loop, and feed what changes.",
                _sketch(worst.types),
                sum(line.seconds for line in group),
                times=worst.times,
                ops_added=ops,
                graph_size=size,
            )


def _restarts_training(line: _Growth) -> bool:
    """One initializer for each of several trials is how every course writes it."""
    runs = line.last - line.first
    return line.types == {_INITIALIZER} and runs > _RUNS_PER_RESTART * line.times


def _sketch(types: frozenset[str]) -> Sketch:
    if "Const" not in types or types & {"NoOp", "Placeholder", "VariableV2"}:
        return _HOISTING
    return _ASSIGNING if any(kind.startswith("Assign") for kind in types) else _COMPUTING
