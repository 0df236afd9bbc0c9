"""split-fetches: consecutive runs with the same feeds repeat shared work."""

import threading
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakKeyDictionary

from minigraph.doctor.rule import MANY, Rule, Sketch, connected, finding_at
from minigraph.records.events import RunEnded, SessionRecord
from minigraph.records.findings import Finding, counted
from minigraph.records.graph import Node
from minigraph.records.lines import Line
from minigraph.records.plan import PlanRecord

_MUCH_WORK = 50  # operations repeated, however few the runs
_STEPS_BETWEEN = 2  # with more training steps between them, the pairs are a look now and then
_CHANCE = 20
_LARGE_FEED = 4_096  # values

_SKETCH = Sketch(
    "a = sess.run(loss, feed)\nb = sess.run(accuracy, feed)   # the shared part, again",
    "a, b = sess.run([loss, accuracy], feed)",
)
_TRAINING = Sketch(
    "value = sess.run(loss, feed)\nsess.run(train, feed)   # the forward pass, again",
    "value, _ = sess.run([loss, train], feed)",
)


@dataclass(eq=False, slots=True)
class _Plan:
    fed: tuple[str, ...]
    computing: set[str]  # the nodes that do work, without the contents of branches and loops
    is_stateless: bool
    updates: bool
    runs: int = 0
    shares_work: bool = False  # with a neighbour, so that even large feeds are worth comparing
    always_repeats: bool = True  # each of its runs followed one with equal feeds and shared work
    shared_with: tuple["_Plan | None", int] = (None, 0)  # the last answer of `shared_work`

    def shared_work(self, other: "_Plan") -> int:
        if self.shared_with[0] is not other:
            count = len(self.computing & other.computing) if self.fed == other.fed else 0
            self.shared_with = other, count
        return self.shared_with[1]


class _EarlierRun(NamedTuple):
    plan: _Plan
    line: Line
    setting: tuple[int, int]  # the thread, and the size of the graph
    digest: Hashable  # None if the feeds were not read


@dataclass(slots=True)
class _Session:
    number: int
    changes: int = 0  # runs that changed a variable
    recent: list[_EarlierRun] = field(default_factory=list)  # with nothing changed since


@dataclass(slots=True)
class _Pair:
    """A run from one line, followed by a run from another that repeated some of its work."""

    second: _Plan
    session: int = 0
    changes: int = 0
    steps_between: int = 0
    times: int = 0
    other_feeds: int = 0
    ops: int = 0
    seconds: float = 0.0

    def count(self, plan: _Plan, session: _Session, shared: int, seconds: float) -> None:
        if self.session == session.number:
            self.steps_between += session.changes - self.changes
        self.second, self.session, self.changes = plan, session.number, session.changes
        self.times += 1
        self.ops += shared
        self.seconds += seconds * shared / len(plan.computing)

    def is_a_habit(self, is_one_line: bool) -> bool:
        # One line that goes through a list of fetches has other feeds at the start of each round.
        if self.other_feeds > (self.times if is_one_line else self.times / _CHANCE):
            return False  # the feeds were equal by chance
        if not self.second.is_stateless and not self.second.always_repeats:
            return False  # the loss was looked at, and then training went on
        if self.steps_between > _STEPS_BETWEEN * (self.times - 1):
            return False
        return self.times >= MANY or self.ops >= _MUCH_WORK


class SplitFetches(Rule):
    def __init__(self) -> None:
        self._plans: WeakKeyDictionary[PlanRecord, _Plan] = WeakKeyDictionary()
        self._sessions: WeakKeyDictionary[SessionRecord, _Session] = WeakKeyDictionary()
        self._pairs: dict[tuple[Line, Line], _Pair] = {}

    def on_run_ended(self, event: RunEnded) -> None:
        run = event.run
        if event.session is None or run.was_refused:
            return
        session = self._sessions.get(event.session)
        if session is None:
            session = self._sessions[event.session] = _Session(event.session.number)
        plan = self._plans.get(run.plan) or self._plans.setdefault(run.plan, _new_plan(run.plan))
        plan.runs += 1
        session.changes += plan.updates
        if not run.error and (plan.is_stateless or plan.always_repeats):
            self._compare(event, plan, session)
        if run.error or not plan.is_stateless:
            session.recent.clear()

    def _compare(self, event: RunEnded, plan: _Plan, session: _Session) -> None:
        run = event.run
        setting = threading.get_ident(), run.graph_size
        last = session.recent[-1] if session.recent else None
        shared = 0
        # One run that is made again and again, as when it is timed, is no mistake.
        if last and last.setting == setting and (last.plan, last.line) != (plan, run.line):
            shared = plan.shared_work(last.plan)
            if shared:
                last.plan.shares_work = plan.shares_work = True
        is_small = all(value.size <= _LARGE_FEED for value in run.feeds.values() if value)
        digest = event.digest() if is_small or plan.shares_work or plan.runs <= 2 else None
        session.recent[:] = [_EarlierRun(plan, run.line, setting, digest)]
        if last and shared and digest is not None and last.digest is not None:
            pair = self._pairs.setdefault((last.line, run.line), _Pair(plan))
            if digest == last.digest:
                pair.count(plan, session, shared, run.seconds)
                return
            pair.other_feeds += 1
        plan.always_repeats = False

    def findings(self, earlier: Sequence[Finding]) -> Iterator[Finding]:
        habits = {(a, b): pair for (a, b), pair in self._pairs.items() if pair.is_a_habit(a == b)}
        for group in connected(habits):
            pairs = {lines: pair for lines, pair in habits.items() if lines[0] in group}
            times, ops = sum(p.times for p in pairs.values()), sum(p.ops for p in pairs.values())
            trains = any(pair.second.updates for pair in pairs.values())
            yield finding_at(
                [line for lines in pairs for line in lines],
                "split-fetches",
                f"{counted(times, 'run')} had the same feeds as the run before, with nothing "
                f"changed in between, and computed {ops:,} operations over again. A session keeps "
                "no results from one run to the next. Ask for all the fetches in one run.",
                _TRAINING if trains else _SKETCH,
                sum(pair.seconds for pair in pairs.values()),
                runs=times,
                ops_repeated=ops,
            )


def _new_plan(plan: PlanRecord) -> _Plan:
    computing = {node.name for node in plan.nodes if _does_work(node) and node.body is None}
    return _Plan(plan.fed, computing, plan.is_stateless, bool(plan.updates))


def _does_work(node: Node) -> bool:
    if node.role == "other":
        return node.kind not in ("identity", "group", "initialize")
    return node.role in ("update", "branch", "loop")
