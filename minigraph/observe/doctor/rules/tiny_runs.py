"""tiny-runs: many stateless runs of one plan on tiny feeds, where overhead dominates."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from minigraph.core.operation import Operation
from minigraph.core.tensor import Tensor
from minigraph.core.values import Cell
from minigraph.observe.doctor.callers import CallSite, call_sites
from minigraph.observe.doctor.feedback import Loop, loop_around
from minigraph.observe.doctor.finding import Finding, Sketch, counted, overlapping
from minigraph.observe.doctor.notes import PlanNotes, SessionNotes
from minigraph.observe.preview import Preview
from minigraph.observe.repeats import Repeats
from minigraph.observe.run import Run
from minigraph.support.locations import Location

_MANY_RUNS = 100
_A_BATCH = 20  # runs in a row, with no variable changed between them
_FEW_VALUES, _ONE_VECTOR, _ONE_ROW = 16, 64, 1024
_LIGHT_OPS, _LIGHT_VALUES = 200, 100_000
_SIZED_BY_THEIR_INPUT = ("Range", "Fill", "LinSpace", "Tile", "BroadcastTo")
_CALLERS = 6

_SKETCH = Sketch(
    "x = tf.placeholder(tf.float32, [])\ny = model(x)\n"
    "results = [sess.run(y, {x: item}) for item in items]",
    "x = tf.placeholder(tf.float32, [None])   # any number\ny = model(x)\n"
    "results = sess.run(y, {x: items})        # one run",
)


@dataclass(slots=True)
class _Streak:
    """Runs of one plan from one line. `runs` and `seconds` are not in the line's total yet."""

    changes: int = -1
    first: int = 0
    length: int = 0
    runs: int = 0
    seconds: float = 0.0
    next_look: int = _A_BATCH
    credited: int = 0
    values: int = 0
    last_run: Any = None


@dataclass(slots=True)
class _Line:
    location: Location
    first: int
    last: int = 0
    runs: int = 0
    most_of_one_plan: int = 0
    values: int = 0
    seconds: float = 0.0
    callers: set[tuple[CallSite, ...]] = field(default_factory=set)
    variables: set[Location] = field(default_factory=set)
    fed_its_result: bool = False

    def look_at(self, run: Run, before: Run) -> None:
        """Call this while the program is still inside `run`, so that its callers can be seen."""
        self.callers.add(call_sites(_CALLERS))
        self.variables |= {op.location for op in run.outline.ops if op.type == "VariableV2"}
        results = _heads(before.result)
        self.fed_its_result |= any(each and each.head in results for each in run.feeds.values())

    def loop(self) -> Loop:
        kinds = set(map(loop_around, self.callers))
        if Loop.FEEDS_BACK in kinds or (Loop.NO_SOURCE in kinds and self.fed_its_result):
            return Loop.FEEDS_BACK
        return Loop.NOT_FOUND if Loop.NOT_FOUND in kinds else Loop.INDEPENDENT


class TinyRuns:
    def __init__(self) -> None:
        self._lines: dict[Location, _Line] = {}

    def saw_run(self, run: Run, feeds: Any, plan: PlanNotes, session: SessionNotes) -> None:
        """Call this only for a stateless plan."""
        values = _values_if_tiny(feeds)
        if not values:
            return
        streak = plan.streaks.get(run.location)
        if streak is None:
            streak = plan.streaks[run.location] = _Streak()
        if streak.changes != session.changes:
            streak.changes, streak.first = session.changes, run.index
            streak.length, streak.runs, streak.seconds = 0, 0, 0.0
        streak.values, before = values, streak.last_run
        self._count(streak, run, 1, run.seconds, plan)
        if streak.credited >= streak.next_look:  # looking is slow, so it is done ever more rarely
            streak.next_look = 2 * streak.credited
            self._lines[run.location].look_at(run, before)

    def saw_repeats(self, repeats: Repeats, plan: PlanNotes) -> None:
        streak = plan.streaks.get(repeats.model.location)
        if streak and streak.last_run is repeats.model:  # so their feeds are tiny too
            last = repeats.run(len(repeats) - 1)
            self._count(streak, last, len(repeats), sum(repeats.seconds), plan)

    def _count(
        self, streak: _Streak, last: Run, runs: int, seconds: float, plan: PlanNotes
    ) -> None:
        streak.length += runs
        streak.runs += runs
        streak.seconds += seconds
        streak.last_run = last
        if streak.length >= _A_BATCH:
            if plan.is_light is None:
                plan.is_light = _is_light(plan.outline.all_ops)
            if plan.is_light:
                self._credit(streak, last)

    def _credit(self, streak: _Streak, run: Run) -> None:
        line = self._lines.get(run.location)
        if line is None:
            line = self._lines[run.location] = _Line(run.location, streak.first)
        streak.credited += streak.runs
        line.runs += streak.runs
        line.seconds += streak.seconds
        line.last, line.values = run.index, streak.values
        if streak.credited > line.most_of_one_plan:
            line.most_of_one_plan = streak.credited
        streak.runs, streak.seconds = 0, 0.0

    def _loops(self, kind: Loop) -> list[_Line]:
        many = [line for line in self._lines.values() if line.most_of_one_plan >= _MANY_RUNS]
        return [line for line in many if line.loop() is kind]

    def runs_that_feed_back(self) -> int:
        return sum(line.runs for line in self._loops(Loop.FEEDS_BACK))

    def findings(self, explained: set[Location], untrained: set[Location]) -> Iterator[Finding]:
        """Lines in `explained` have a finding already.

        So has a loop over `untrained` variables: it is a training loop that lacks its step.
        """
        lines = [line for line in self._loops(Loop.INDEPENDENT) if not line.variables & untrained]
        for group in overlapping(line for line in lines if line.location not in explained):
            runs, values = sum(line.runs for line in group), max(line.values for line in group)
            subject = f"This line and {len(group) - 1} more" if group[1:] else "This line"
            yield Finding.at(
                [line.location for line in group],
                "tiny-runs",
                f"{subject} made {runs:,} runs, feeding {counted(values, 'value')} at a time. "
                "Each pays the whole cost of a call for very little arithmetic, and none needs "
                "the result of another. Feed all the items in one run.",
                _SKETCH,
                sum(line.seconds for line in group),
                runs=runs,
                values_per_run=values,
            )


def _heads(result: Any) -> list[tuple[Any, ...]]:
    if isinstance(result, Preview):
        return [result.head]
    parts = result.values() if isinstance(result, dict) else result or ()
    return [head for part in parts for head in _heads(part)]


def _values_if_tiny(feeds: dict[Tensor, Any]) -> int:
    """How many values are fed, if they are a handful or one item. Otherwise 0."""
    values = 0
    for array in feeds.values():
        if type(array) is Cell:  # a variable is fed
            return 0
        values += array.size
    is_tiny = values <= _FEW_VALUES or all(map(_is_one_item, feeds, feeds.values()))
    return values if is_tiny else 0


def _is_one_item(tensor: Tensor, array: Any) -> bool:
    if array.ndim > 1:
        return len(array) == 1 and array.size <= _ONE_ROW
    return array.size == 1 or (array.size <= _ONE_VECTOR and tensor.dims == array.shape)


def _is_light(ops: list[Operation]) -> bool:
    """Is there so little arithmetic, to judge by the static shapes, that the call is the cost?"""
    values = 0
    for op in ops:
        if op.type in ("While", "Map", "Scan"):
            return False
        for tensor in op.outputs if op.type != "VariableV2" else ():
            is_known = tensor.dims is not None and None not in tensor.dims
            if op.type in _SIZED_BY_THEIR_INPUT and not is_known:
                return False
            values += math.prod(size or 1 for size in tensor.dims or ())
    return len(ops) <= _LIGHT_OPS and values <= _LIGHT_VALUES
