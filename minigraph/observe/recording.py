"""A hook that turns the engine's events into plain records. Counts are exact, details bounded."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from time import perf_counter
from typing import Any, ClassVar, Self
from weakref import WeakKeyDictionary

from minigraph.core.graph import Graph
from minigraph.core.hooks import Call, Hook
from minigraph.core.operation import Operation
from minigraph.core.plan import Plan
from minigraph.observe.archive import Archive, Stretch, Trace
from minigraph.observe.doctor.examination import Examination
from minigraph.observe.doctor.notes import PlanNotes
from minigraph.observe.outline import Outline
from minigraph.observe.repeats import Routine, can_be_repeated
from minigraph.observe.run import Run
from minigraph.observe.steps import StepRecorder
from minigraph.observe.under_way import UnderWay
from minigraph.support.locations import Location, user_location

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


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.under_way: list[UnderWay] = []  # innermost last


class Recording(Hook):
    """Everything that the engine does while this is active. `record()` makes one."""

    _across_cells: ClassVar["Recording | None"] = None

    def __init__(self, detail: int = 20) -> None:
        self.detail = detail
        self.counts = Counts()
        self._examination, self._archive = Examination(), Archive()
        self._routine: Routine | None = None
        self._plan_notes: WeakKeyDictionary[Plan, PlanNotes] = WeakKeyDictionary()
        self._followed: dict[Location, int] = {}
        self._subscribers: list[Callable[[], None]] = []
        self._thread, self._lock = _PerThread(), threading.RLock()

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
        with self._lock:
            self._book_repeats()

    def __exit__(self, kind: Any = None, error: Any = None, *_: object) -> None:
        failure = error.code if isinstance(error, SystemExit) else kind
        self._examination.was_cut_short = bool(failure)
        self.stop()

    @contextmanager
    def examined(self) -> Iterator[Examination]:
        """The doctor's counts, up to date. No other thread adds to the recording meanwhile."""
        with self._lock:
            self._book_repeats()
            yield self._examination

    @property
    def runs(self) -> list[Run]:
        """The first runs and the latest. `dropped` says how many between them are not kept."""
        with self.examined():
            return [run for some in self._archive.runs.items() for run in some]

    @property
    def dropped(self) -> int:
        with self.examined():
            return self.counts.runs - sum(map(len, self._archive.runs.items()))

    @property
    def timeline(self) -> list[Stretch]:
        with self.examined():
            return self._archive.timeline.items()

    @property
    def traces(self) -> list[Trace]:
        with self._lock:
            return self._archive.traces.items()

    @property
    def graphs(self) -> list[Graph]:
        return list(dict.fromkeys(run.graph for run in self.runs))

    def subscribe(self, callback: Callable[[], None]) -> None:
        """Have `callback` called after each run, on the thread that made the run."""
        self._subscribers = [*self._subscribers, callback]

    def unsubscribe(self, callback: Callable[[], None]) -> None:
        self._subscribers = [each for each in self._subscribers if each != callback]

    def on_graph_created(self, graph: Graph) -> None:
        with self._lock:
            self._book_repeats()
            self.counts.graphs += 1
            self._examination.saw_graph(graph, user_location(ours=3))

    def on_op_created(self, op: Operation) -> None:
        with self._lock:
            self._book_repeats()
            self.counts.ops_built += 1
            self._examination.saw_op(op)

    def on_session_created(self, session: Any) -> None:
        with self._lock:
            self._book_repeats()
            self.counts.sessions += 1
            self._examination.saw_session(session, user_location(ours=3))

    def on_trace(self, function: Any, graph: Any) -> None:
        location = user_location()
        with self._lock:
            self._book_repeats()
            self.counts.traces += 1
            self._examination.saw_trace(function, graph, location)
            self._archive.add_trace(Trace(graph.name, graph, *location))

    def on_run_start(self, call: Call) -> None:
        self._thread.under_way.append(UnderWay(call))

    def on_plan(self, plan: Plan, reused: bool) -> None:
        under_way = self._thread.under_way
        if not under_way:  # the recording began in the middle of a run on another thread
            return
        current = under_way[-1]
        if not reused:
            current.planning = perf_counter() - current.start
        current.plan = self._plan_notes.get(plan) or self._new_notes(plan)
        if current.plan.outline.runs < self.detail and self._may_follow(current.call.location):
            now = perf_counter()
            current.stepper = StepRecorder(current.call, under_way).start()
            current.start += perf_counter() - now  # our own time is not the run's

    def _new_notes(self, plan: Plan) -> PlanNotes:
        now = perf_counter()
        notes = PlanNotes(Outline(plan.fetches, plan.fed, plan.ops))
        notes = self._plan_notes.setdefault(plan, notes)  # another thread may have been first
        self._thread.under_way[-1].start += perf_counter() - now
        return notes

    def _may_follow(self, line: Location) -> bool:
        """A line that makes a new plan for every run must not be slowed down for ever."""
        followed = self._followed[line] = self._followed.get(line, 0) + 1
        return followed <= self.detail * PLANS_FOLLOWED_PER_LINE

    def on_plan_end(self, plan: Plan, done: int) -> None:
        if under_way := self._thread.under_way:
            under_way[-1].went_through(plan, done)

    def on_run_end(self, call: Call) -> None:
        now, under_way = perf_counter(), self._thread.under_way
        # Ctrl-C inside a hook can leave a run behind that never reported its end.
        while under_way:
            ended = under_way.pop()
            if ended.stepper:
                ended.stepper.stop()
            if ended.call is call:
                with self._lock:
                    if not (self._routine and self._routine.take(ended, now)):
                        self._book(ended, now)
                    self.counts.runs += 1
                    self.counts.ops_executed += ended.executed
                break
        for callback in self._subscribers:
            callback()

    def _book(self, ended: UnderWay, now: float) -> None:
        self._book_repeats()
        run = ended.as_run(self.counts.runs, now)
        if ended.plan:
            run.outline.runs += 1
            self.counts.plans += not run.plan_reused
        did_the_same = self._archive.add_run(run, ended)
        self._examination.saw_run(run, ended)
        if did_the_same and can_be_repeated(run):
            self._routine = Routine(ended, run)

    def _book_repeats(self) -> None:
        """Whatever else happens ends the routine, so that the books stay in order."""
        routine, self._routine = self._routine, None
        if routine and routine.repeats:
            routine.plan.outline.runs += len(routine.repeats)
            self._archive.add_repeats(routine.repeats)
            self._examination.saw_repeats(routine)

    def __repr__(self) -> str:
        return f"<Recording, {'active' if self.active else 'stopped'}: {self.counts}>"


def record(detail: int = 20) -> Recording:
    """A recording to use in a `with` block, or across cells with `.start()`.

    The first `detail` runs of each plan are followed step by step, with values and times,
    up to 25 times that many for one line of the program.
    """
    return Recording(detail)
