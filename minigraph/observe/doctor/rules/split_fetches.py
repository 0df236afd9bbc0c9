"""split-fetches: consecutive runs with the same feeds repeat shared work."""

import threading
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from minigraph.core.tensor import Tensor
from minigraph.observe.doctor.finding import MANY, Finding, Sketch, connected, counted
from minigraph.observe.doctor.notes import PlanNotes, SessionNotes
from minigraph.observe.run import Run
from minigraph.support.locations import Location

_MUCH_WORK = 50  # operations repeated, however few the runs
_STEPS_BETWEEN = 2  # with more training steps between them, the pairs are a look now and then
_CHANCE = 20
_BYTES_COPIED = 16_384

_SKETCH = Sketch(
    "a = sess.run(loss, feed)\nb = sess.run(accuracy, feed)   # the shared part, again",
    "a, b = sess.run([loss, accuracy], feed)",
)
_TRAINING = Sketch(
    "value = sess.run(loss, feed)\nsess.run(train, feed)   # the forward pass, again",
    "value, _ = sess.run([loss, train], feed)",
)


@dataclass(slots=True)
class _Pair:
    """A run from one line, followed by a run from another that repeated some of its work."""

    second: PlanNotes
    session: int = 0
    changes: int = 0
    steps_between: int = 0
    times: int = 0
    other_feeds: int = 0
    ops: int = 0
    seconds: float = 0.0

    def count(self, plan: PlanNotes, session: SessionNotes, shared: int, seconds: float) -> None:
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
        if not self.second.is_stateless and not self.second.always_follows_a_twin:
            return False  # the loss was looked at, and then training went on
        if self.steps_between > _STEPS_BETWEEN * (self.times - 1):
            return False
        return self.times >= MANY or self.ops >= _MUCH_WORK


class SplitFetches:
    def __init__(self) -> None:
        self._pairs: dict[tuple[Location, Location], _Pair] = {}

    def saw_run(self, run: Run, feeds: Any, plan: PlanNotes, session: SessionNotes) -> None:
        last, session.last_run = session.last_run, None
        setting = threading.get_ident(), run.graph_size
        shared = 0
        if last:
            last_plan, last_location, last_setting, last_feeds = last
            is_a_repeat = last_plan is plan and last_location == run.location  # as when timing
            if not is_a_repeat and last_setting == setting:
                shared = _shared_work(last_plan, plan)
            if shared:
                last_plan.compare_large_feeds = plan.compare_large_feeds = True
        if shared or plan.is_stateless:
            digest = digest_of(feeds, plan)
            if plan.is_stateless:
                session.last_run = plan, run.location, setting, digest
            if shared and digest is not None and last_feeds is not None:
                pair = self._pairs.get((last_location, run.location))
                if pair is None:
                    pair = self._pairs[last_location, run.location] = _Pair(plan)
                if digest == last_feeds:
                    pair.count(plan, session, shared, run.seconds)
                    return
                pair.other_feeds += 1
        plan.always_follows_a_twin = False

    def saw_repeats(self, digest: Any, session: SessionNotes) -> None:
        """Call this only for a stateless plan. `digest` is of the last repeat's feeds."""
        session.last_run = *session.last_run[:-1], digest

    def findings(self) -> Iterator[Finding]:
        habits = {(a, b): pair for (a, b), pair in self._pairs.items() if pair.is_a_habit(a == b)}
        for group in connected(habits):
            pairs = {lines: pair for lines, pair in habits.items() if lines[0] in group}
            times, ops = sum(p.times for p in pairs.values()), sum(p.ops for p in pairs.values())
            trains = any(pair.second.updates for pair in pairs.values())
            yield Finding.at(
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


def _shared_work(first: PlanNotes, second: PlanNotes) -> int:
    if second.shared[0] != first.serial:
        same_keys = first.outline.fed == second.outline.fed
        second.shared = first.serial, len(first.computing & second.computing) if same_keys else 0
    return second.shared[1]


def digest_of(feeds: dict[Tensor, Any], plan: PlanNotes) -> dict[Tensor, Any] | None:
    """The feeds' contents, not their identity: a program may refill one array for every run."""
    digest = {}
    for tensor, array in feeds.items():
        if type(array) is not np.ndarray:  # a variable is fed
            array = array.value
        if array.nbytes > _BYTES_COPIED and not (
            plan.compare_large_feeds or plan.outline.runs <= 2
        ):
            return None
        if array.dtype.hasobject:
            contents: Any = array.tolist()
        elif array.nbytes > _BYTES_COPIED:
            contents = zlib.crc32(np.ascontiguousarray(array).data)
        else:
            contents = array.tobytes()
        digest[tensor] = array.shape, contents
    return digest
