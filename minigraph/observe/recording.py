"""A hook that turns the engine's events into plain records. Counts are exact, details bounded."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter
from typing import Any, ClassVar, NamedTuple, Self
from weakref import WeakKeyDictionary, WeakSet

from minigraph.core.graph import Graph
from minigraph.core.hooks import Call, Hook
from minigraph.core.operation import Operation
from minigraph.core.plan import Plan
from minigraph.observe.bounded import Bounded
from minigraph.observe.doctor.examination import Examination
from minigraph.observe.doctor.notes import PlanNotes
from minigraph.observe.outline import Outline
from minigraph.observe.run import Run
from minigraph.observe.steps import StepRecorder
from minigraph.observe.under_way import UnderWay
from minigraph.support.locations import Location, user_location

# What a recording may keep, in units of roughly 300 bytes.
BUDGET = 60_000
# More than their size: each one that is kept gives the garbage collector much to go through.
_A_PLAN, _A_GRAPH = 30, 150
PLANS_FOLLOWED_PER_LINE = 25


@dataclass
class Counts:
    """What happened while a recording was active. `plans` counts those made, not reused."""

    graphs: int = 0
    ops_built: int = 0
    sessions: int = 0
    plans: int = 0
    runs: int = 0
    ops_executed: int = 0
    traces: int = 0


@dataclass(slots=True)
class Stretch:
    """Consecutive runs that did the same, with the first of them standing for all."""

    run: Run
    count: int
    seconds: float

    @property
    def first_index(self) -> int:
        return self.run.index


class Trace(NamedTuple):
    """A `tf.function` traced into `graph` by the call at `filename` and `lineno`."""

    name: str
    graph: Graph
    filename: str
    lineno: int


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.under_way: list[UnderWay] = []  # innermost last


class Recording(Hook):
    """Everything that the engine does while this is active. `record()` makes one."""

    _across_cells: ClassVar["Recording | None"] = None

    def __init__(self, detail: int = 20) -> None:
        self.detail = detail
        self.counts = Counts()
        self.examination = Examination()
        self._runs: Bounded[Run] = Bounded(BUDGET)
        self._timeline: Bounded[Stretch] = Bounded(BUDGET)
        self._traces: Bounded[Trace] = Bounded(BUDGET)
        self._last_stretch: Stretch | None = None
        self._plan_notes: WeakKeyDictionary[Plan, PlanNotes] = WeakKeyDictionary()
        self._followed: dict[Location, int] = {}
        self._graphs_seen: WeakSet[Graph] = WeakSet()
        self._subscribers: list[Callable[[], None]] = []
        self._thread, self.lock = _PerThread(), threading.RLock()

    def start(self) -> Self:
        """Record from now on, across cells. This stops the last recording started this way."""
        if Recording._across_cells:
            Recording._across_cells.stop()
        Recording._across_cells = self
        return super().start()

    def stop(self) -> None:
        super().stop()
        if Recording._across_cells is self:
            Recording._across_cells = None
        for unfinished in self._thread.under_way:
            if unfinished.stepper:
                unfinished.stepper.stop()
        self._thread.under_way.clear()

    def __exit__(self, kind: Any = None, error: Any = None, *_: object) -> None:
        failure = error.code if isinstance(error, SystemExit) else kind
        self.examination.was_cut_short = bool(failure)
        self.stop()

    @property
    def runs(self) -> list[Run]:
        """The first runs and the latest. `dropped` says how many between them are not kept."""
        with self.lock:
            return self._runs.items()

    @property
    def dropped(self) -> int:
        return self._runs.dropped

    @property
    def timeline(self) -> list[Stretch]:
        with self.lock:
            return self._timeline.items()

    @property
    def traces(self) -> list[Trace]:
        with self.lock:
            return self._traces.items()

    @property
    def graphs(self) -> list[Graph]:
        return list(dict.fromkeys(run.graph for run in self.runs))

    def subscribe(self, callback: Callable[[], None]) -> None:
        """Have `callback` called after each run, on the thread that made the run."""
        self._subscribers = [*self._subscribers, callback]

    def unsubscribe(self, callback: Callable[[], None]) -> None:
        self._subscribers = [each for each in self._subscribers if each != callback]

    def on_graph_created(self, graph: Graph) -> None:
        with self.lock:
            self.counts.graphs += 1
            self.examination.saw_graph(graph)

    def on_op_created(self, op: Operation) -> None:
        with self.lock:
            self.counts.ops_built += 1
            self.examination.saw_op(op)

    def on_session_created(self, session: Any) -> None:
        with self.lock:
            self.counts.sessions += 1
            self.examination.saw_session(session)

    def on_trace(self, function: Any, graph: Any) -> None:
        location = user_location()
        with self.lock:
            self.counts.traces += 1
            self.examination.saw_trace(function, graph, location)
            self._traces.append(Trace(graph.name, graph, *location), _A_PLAN + _size_of(graph))

    def on_run_start(self, call: Call) -> None:
        self._thread.under_way.append(UnderWay(call))

    def on_plan(self, plan: Plan, reused: bool) -> None:
        now, under_way = perf_counter(), self._thread.under_way
        if not under_way:  # the recording began in the middle of a run on another thread
            return
        current = under_way[-1]
        notes = self._plan_notes.get(plan)
        if notes is None:
            notes = PlanNotes(Outline(plan.fetches, plan.fed, plan.ops))
            notes = self._plan_notes.setdefault(plan, notes)  # another thread may have been first
        run = current.run
        current.plan, run.outline, run.plan_reused = notes, notes.outline, reused
        if not reused:
            current.planning = now - current.start
        if notes.outline.runs < self.detail:
            if self._may_follow(run):
                current.stepper = StepRecorder(current.call, under_way).start()
            current.start += perf_counter() - now  # our own time is not the run's

    def _may_follow(self, run: Run) -> bool:
        """A line that makes a new plan for every run must not be slowed down for ever."""
        followed = self._followed[run.location] = self._followed.get(run.location, 0) + 1
        return followed <= self.detail * PLANS_FOLLOWED_PER_LINE

    def on_plan_end(self, plan: Plan, done: int) -> None:
        if under_way := self._thread.under_way:
            under_way[-1].went_through(plan, done)

    def on_run_end(self, call: Call) -> None:
        now, under_way = perf_counter(), self._thread.under_way
        # Ctrl-C inside a hook can leave a run behind that never reported its end.
        while under_way:
            current = under_way.pop()
            if current.stepper:
                current.stepper.stop()
            if current.call is call:
                current.finish(now)
                with self.lock:
                    self._keep(current)
                break
        for callback in self._subscribers:
            callback()

    def _keep(self, ended: UnderWay) -> None:
        run, counts = ended.run, self.counts
        run.index = counts.runs
        counts.runs += 1
        counts.ops_executed += ended.executed
        if ended.plan:
            run.outline.runs += 1
            counts.plans += not run.plan_reused
        weight = 1 + len(run.held) // 2 + len(run.outline.fetches)
        if run.outline.runs <= 1 or ended.stepper or run.bodies or run.error is not None:
            weight += self._extra_weight(ended)
        self._runs.append(run, weight)
        last = self._last_stretch
        if last and last.run.outline is run.outline and _went_the_same_way(last.run, run):
            last.count += 1
            last.seconds += run.seconds
        else:
            self._last_stretch = Stretch(run, 1, run.seconds)
            self._timeline.append(self._last_stretch, weight)
        self.examination.saw_run(ended)

    def _extra_weight(self, ended: UnderWay) -> int:
        """What keeping this run keeps in memory that earlier runs do not."""
        run = ended.run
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

    def __repr__(self) -> str:
        return f"<Recording, {'active' if self.active else 'stopped'}: {self.counts}>"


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


def record(detail: int = 20) -> Recording:
    """A recording to use in a `with` block, or across cells with `.start()`.

    The first `detail` runs of each plan are followed step by step, with values and times,
    up to 25 times that many for one line of the program.
    """
    return Recording(detail)
