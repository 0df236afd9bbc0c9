"""Shows each event to the rules that count it, and keeps the clock that they share."""

from time import perf_counter
from typing import Any
from weakref import WeakKeyDictionary

from minigraph.core.context import defaults
from minigraph.core.errors import OutOfRangeError
from minigraph.core.graph import Graph
from minigraph.core.operation import Operation
from minigraph.observe.doctor.finding import Finding
from minigraph.observe.doctor.notes import GraphNotes, PlanNotes, SessionNotes
from minigraph.observe.doctor.rules import (
    growth,
    loops,
    never_run,
    rebuilding,
    retracing,
    sessions,
    split_fetches,
    tiny_runs,
)
from minigraph.observe.repeats import Routine
from minigraph.observe.run import Run
from minigraph.observe.under_way import UnderWay
from minigraph.support.locations import Location

# Hooks hear when a node or a session has been made, not when making it began. It is charged the
# time since the event before, up to this much: more than that was the program's other work.
_LONGEST_SET_UP = 200e-6


class Examination:
    """Exact counts in bounded memory. Its owner, a `Recording`, calls it under a lock."""

    def __init__(self) -> None:
        self.was_cut_short = False  # by an exception, so that what has not run may yet have
        self._growth = growth.GraphGrows()
        self._rebuilding = rebuilding.GraphRebuilt()
        self._sessions = sessions.SessionPerRun()
        self.tiny_runs = tiny_runs.TinyRuns()
        self._split_fetches = split_fetches.SplitFetches()
        self._never_run = never_run.NeverRun()
        self._retracing = retracing.Retracing()
        self._loops = loops.LoopNotVectorised()
        self._graph_notes: WeakKeyDictionary[Graph, GraphNotes] = WeakKeyDictionary()
        self._session_notes: WeakKeyDictionary[Any, SessionNotes] = WeakKeyDictionary()
        self._sessions_seen = 0
        self._last_run_failed = False
        self._last_event = 0.0
        self.seconds = 0.0  # from the first event to the last, without the time spent watching

    def _lap(self, now: float, first_lap: float = 0.0) -> float:
        """The time since the last event was dealt with."""
        seconds = now - self._last_event if self._last_event else first_lap
        if seconds < 0:  # another thread's event came in between
            return 0.0
        self.seconds += seconds
        return seconds

    def _notes_on(self, graph: Graph) -> GraphNotes:
        return self._graph_notes.get(graph) or self._graph_notes.setdefault(graph, GraphNotes())

    def _new_notes(self, session: Any, location: Location | None) -> SessionNotes:
        self._sessions_seen += 1
        notes = SessionNotes(self._sessions_seen, self._notes_on(session.graph), location)
        self._session_notes[session] = notes
        return notes

    def saw_graph(self, graph: Graph, location: Location) -> None:
        seconds = min(self._lap(perf_counter()), _LONGEST_SET_UP)
        notes = self._graph_notes[graph] = GraphNotes(location)
        notes.set_up_seconds, notes.began = seconds, self.seconds
        self._last_event = perf_counter()

    def saw_op(self, op: Operation) -> None:
        seconds = min(self._lap(perf_counter()), _LONGEST_SET_UP)
        if not op.graph.is_function:
            graph = self._notes_on(op.graph)
            if graph.runs:
                self._growth.saw_op(op, graph, seconds)
            else:
                graph.set_up_seconds += seconds
                self._rebuilding.saw_op(op, graph)
            if op.definition.updates:
                self._never_run.saw_update(op, graph, seconds)
            if len(op.control_inputs) > 1:
                self._never_run.saw_control_inputs(op)
        self._last_event = perf_counter()

    def saw_session(self, session: Any, location: Location) -> None:
        seconds = min(self._lap(perf_counter()), _LONGEST_SET_UP)
        notes = self._new_notes(session, location)
        notes.set_up_seconds = seconds
        if not notes.graph.runs:
            notes.graph.set_up_seconds += seconds
        self._last_event = perf_counter()

    def saw_trace(self, function: Any, graph: Graph, location: Location) -> None:
        self._lap(perf_counter())
        # A function that another trace calls is traced again because that one is.
        if not any(outer.is_function for outer in defaults.graphs):
            notes = self._notes_on(graph)
            self._retracing.saw_trace(function, graph, notes, location, self.seconds - notes.began)
        self._last_event = perf_counter()

    def saw_run(self, run: Run, ended: UnderWay) -> None:
        plan, planning = ended.plan, ended.planning or 0.0
        self._lap(ended.start + run.seconds, run.seconds)
        self._last_run_failed = run.error is not None and type(run.error) is not OutOfRangeError
        if ended.call.session is None:
            self._retracing.saw_calls(self._notes_on(run.graph), 1)
        else:
            session = self._session_notes.get(ended.call.session)
            session = session or self._new_notes(ended.call.session, None)
            run.session = session.number
            if plan:
                self._saw_session_run(run, ended.call.feeds, plan, session, planning)
        if run.bodies and not run.error:
            self._loops.saw_run(run, plan, ended.executed, run.seconds - planning)
        self._last_event = perf_counter()

    def _saw_session_run(
        self, run: Run, feeds: Any, plan: PlanNotes, session: SessionNotes, planning: float
    ) -> None:
        """Most runs concern few rules, and a call to each would take as long as a small run."""
        graph = session.graph
        graph.runs += 1
        session.runs += 1
        if graph.additions:
            self._growth.saw_run(run, graph, session, planning)
        if graph.runs <= rebuilding.FEW_RUNS + 1:
            self._rebuilding.saw_run(graph, planning)
        if session.runs <= sessions.FEW_RUNS + 1:
            self._sessions.saw_run(session, run.seconds if plan.only_sets_up else planning)
        if plan.updates:
            session.changes += 1
            if run.outline.runs == 1:
                self._never_run.saw_plan(plan, graph)
        if graph.updates and not plan.only_sets_up:
            self._never_run.saw_runs(graph, 1)
        if run.error or not (plan.is_stateless or plan.always_follows_a_twin):
            session.last_run = None
            return
        self._split_fetches.saw_run(run, feeds, plan, session)
        if plan.is_stateless:
            self.tiny_runs.saw_run(run, feeds, plan, session)

    def saw_repeats(self, routine: Routine) -> None:
        """Runs like the last one, which is not among the few first of its graph or session."""
        repeats, plan = routine.repeats, routine.plan
        self._lap(routine.end - routine.watching)
        self._last_event = routine.end
        if routine.session is None:
            self._retracing.saw_calls(self._notes_on(repeats.model.graph), len(repeats))
            return
        session = self._session_notes[routine.session]
        session.graph.runs += len(repeats)
        session.runs += len(repeats)
        if plan.updates:
            session.changes += len(repeats)
        if not plan.only_sets_up:
            self._never_run.saw_runs(session.graph, len(repeats))
        if plan.is_stateless:
            self._split_fetches.saw_repeats(routine.digest, session)
            self.tiny_runs.saw_repeats(repeats, plan)

    def findings(self) -> list[Finding]:
        """Where two rules see one cause, the first of them speaks."""
        ended_well = not (self.was_cut_short or self._last_run_failed)
        forgotten = list(self._never_run.findings()) if ended_well else []
        split = list(self._split_fetches.findings())
        return [
            *forgotten,
            *self._growth.findings(_lines_of(forgotten)),
            *self._rebuilding.findings(),
            *self._sessions.findings(),
            *split,
            *self.tiny_runs.findings(_lines_of(split), self._never_run.untrained_variables()),
            *self._retracing.findings(),
            *self._loops.findings(),
        ]


def _lines_of(findings: list[Finding]) -> set[Location]:
    return {line for f in findings for line in [(f.filename, f.lineno), *f.related]}
