"""What a recording keeps of its runs and traces: the first and the latest, within a budget."""

from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakSet

from minigraph.core.graph import Graph
from minigraph.observe.bounded import Bounded
from minigraph.observe.repeats import Repeats
from minigraph.observe.run import Run
from minigraph.observe.under_way import UnderWay

# In units of roughly 300 bytes.
BUDGET = 60_000
# More than their size: each one that is kept gives the garbage collector much to go through.
_A_PLAN, _A_GRAPH = 30, 150


@dataclass(slots=True)
class Stretch:
    """Consecutive runs that did the same, with the first of them standing for all."""

    run: Run
    count: int
    seconds: float


class Trace(NamedTuple):
    """A `tf.function` traced into `graph` by the call at `filename` and `lineno`."""

    name: str
    graph: Graph
    filename: str
    lineno: int


class Archive:
    def __init__(self) -> None:
        self.runs: Bounded[tuple[Run] | Repeats] = Bounded(BUDGET)
        self.timeline: Bounded[Stretch] = Bounded(BUDGET)
        self.traces: Bounded[Trace] = Bounded(BUDGET)
        self._last_stretch: Stretch | None = None
        self._graphs_seen: WeakSet[Graph] = WeakSet()

    def add_trace(self, trace: Trace) -> None:
        self.traces.append(trace, _A_PLAN + _size_of(trace.graph))

    def add_run(self, run: Run, ended: UnderWay) -> bool:
        """Returns whether the run did the same as the one before."""
        weight = _weight_of(run)
        if run.outline.runs <= 1 or ended.stepper or run.bodies or run.error is not None:
            weight += self._extra_weight(run, ended)
        self.runs.append((run,), weight)
        last = self._last_stretch
        if last and last.run.outline is run.outline and _went_the_same_way(last.run, run):
            last.count += 1
            last.seconds += run.seconds
            return True
        self._last_stretch = Stretch(run, 1, run.seconds)
        self.timeline.append(self._last_stretch, weight)
        return False

    def add_repeats(self, repeats: Repeats) -> None:
        assert self._last_stretch, "the run that they repeat comes first"
        self.runs.append(repeats, len(repeats) * _weight_of(repeats.model))
        self._last_stretch.count += len(repeats)
        self._last_stretch.seconds += sum(repeats.seconds)

    def _extra_weight(self, run: Run, ended: UnderWay) -> int:
        """What keeping this run keeps in memory that earlier runs do not."""
        weight = len(run.bodies or ())
        if ended.stepper:
            weight += 2 * len(run.steps) + len(run.op_seconds) // 3
        if run.error:  # its traceback holds on to the feeds
            fed_bytes = sum(getattr(value, "nbytes", 0) for value in ended.call.feeds.values())
            weight += 15 + fed_bytes // 300
        if run.outline.runs <= 1:
            weight += _A_PLAN + len(run.outline.ops) // 30
            if run.graph not in self._graphs_seen:
                self._graphs_seen.add(run.graph)
                size = _size_of(run.graph)
                # A few large graphs are the user's to keep, and must not use up the budget.
                weight += _A_GRAPH + (
                    size if len(self._graphs_seen) > 3 else min(size, BUDGET // 10)
                )
        return weight


def _weight_of(run: Run) -> int:
    return 1 + len(run.held) // 2 + len(run.outline.fetches)


def _size_of(graph: Graph) -> int:
    constants = sum(op.attrs["value"].nbytes for op in graph.get_operations() if op.type == "Const")
    return 4 * graph.version + constants // 300


def _went_the_same_way(first: Run, second: Run) -> bool:
    return (
        first.graph_size == second.graph_size
        and first.failed == second.failed
        and type(first.error) is type(second.error)
        and (first.bodies is second.bodies or first.passes.keys() == second.passes.keys())
    )
