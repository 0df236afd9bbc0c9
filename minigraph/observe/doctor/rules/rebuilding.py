"""graph-rebuilt: the same graph is built again and again."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from minigraph.core.operation import Operation
from minigraph.observe.doctor.finding import MANY, Finding, Sketch
from minigraph.observe.doctor.notes import GraphNotes
from minigraph.support.locations import Location

# A graph that runs more often has earned its building, like one fold of a cross-validation.
FEW_RUNS = 10
_KINDS_KEPT = 10_000

_SKETCH = Sketch(
    "for value in values:\n    with tf.Graph().as_default():\n"
    "        y = model(tf.constant(value))\n        with tf.Session() as sess:\n"
    "            sess.run(y)",
    "x = tf.placeholder(tf.float32)\ny = model(x)               # built once\n"
    "with tf.Session() as sess:\n    for value in values:\n        sess.run(y, {x: value})",
)


@dataclass(slots=True)
class _Copies:
    """Graphs with one fingerprint that have had few runs."""

    location: Location
    graphs: int = 0
    ops: int = 0
    runs: int = 0
    seconds: float = 0.0


class GraphRebuilt:
    def __init__(self) -> None:
        self._kinds: dict[int, _Copies] = {}

    def saw_op(self, op: Operation, graph: GraphNotes) -> None:
        """The fingerprint leaves out the values of constants: they are what should be fed."""
        shape = op.outputs[0].dims if op.outputs else None
        graph.fingerprint = hash((graph.fingerprint, op.definition.type, op.location, shape))
        graph.ops += 1

    def saw_run(self, graph: GraphNotes, planning: float) -> None:
        """Call this for a graph's few runs, and for the one that shows it to have more."""
        if graph.location is None:
            return
        if graph.runs == 1:
            graph.copies = self._copies_of(graph, graph.location)
            graph.copies.graphs += 1
            graph.copies.ops += graph.ops
            graph.copies.seconds += graph.set_up_seconds
        copies = graph.copies
        copies.runs += 1
        copies.seconds += planning
        graph.set_up_seconds += planning
        if graph.runs > FEW_RUNS:
            copies.graphs -= 1
            copies.ops -= graph.ops
            copies.runs -= graph.runs
            copies.seconds -= graph.set_up_seconds

    def _copies_of(self, graph: GraphNotes, location: Location) -> _Copies:
        if graph.fingerprint not in self._kinds:
            if len(self._kinds) >= _KINDS_KEPT:
                commonest = sorted(self._kinds.items(), key=lambda item: -item[1].graphs)
                self._kinds = dict(commonest[: _KINDS_KEPT // 2])
            self._kinds[graph.fingerprint] = _Copies(location)
        return self._kinds[graph.fingerprint]

    def findings(self) -> Iterator[Finding]:
        by_line = defaultdict(list)
        for copies in self._kinds.values():
            if copies.graphs >= MANY:
                by_line[copies.location].append(copies)
        for location, kinds in by_line.items():
            graphs, ops = sum(kind.graphs for kind in kinds), sum(kind.ops for kind in kinds)
            runs = sum(kind.runs for kind in kinds)
            yield Finding.at(
                [location],
                "graph-rebuilt",
                f"The graph that starts here was built {graphs:,} times, {ops:,} operations in "
                f"all, for {runs:,} runs. The same lines made the same nodes each time. "
                "Build it once, with a placeholder for what changes.",
                _SKETCH,
                sum(kind.seconds * (1 - 1 / kind.graphs) for kind in kinds),
                graphs=graphs,
                ops_built=ops,
                runs=runs,
            )
