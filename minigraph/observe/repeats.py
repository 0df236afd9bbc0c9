"""Most runs repeat the one before with other values. They are noted now, and booked together."""

from collections.abc import Iterator
from functools import cached_property
from threading import get_ident
from time import perf_counter
from typing import Any

from minigraph.observe.doctor.rules.split_fetches import digest_of
from minigraph.observe.run import Run
from minigraph.observe.under_way import UnderWay, held

# The doctor must see a plan's first runs one by one, and later ones ever more rarely, to look at
# their callers. The longest interval is a prime, so that it keeps in step with no loop.
FIRST_SEEN, AT_LEAST_EVERY = 20, 211


class Repeats:
    """The runs that followed `model` and differ from it in their times and values alone."""

    def __init__(self, model: Run) -> None:
        self.model = model
        self.seconds: list[float] = []
        self.held: list[tuple[Any, ...]] = []

    def __len__(self) -> int:
        return len(self.seconds)

    def __iter__(self) -> Iterator[Run]:
        return iter(self._runs)

    @cached_property
    def _runs(self) -> list[Run]:
        return [self.run(position) for position in range(len(self))]

    def run(self, position: int) -> Run:
        model, own = self.model, (self.seconds[position], self.held[position])
        run = Run(model.graph, model.graph_size, model.location, model.index + 1 + position, *own)
        run.outline, run.session, run.done = model.outline, model.session, model.done
        run.plan_reused = True
        return run


class Routine:
    """What a run must be like to repeat the last one that was booked."""

    def __init__(self, ended: UnderWay, run: Run) -> None:
        self.plan, self.session = ended.plan, ended.call.session
        self.what = _what_ran(ended)
        self.room = min(run.outline.runs // 2, AT_LEAST_EVERY - 1)
        self.repeats = Repeats(run)
        # For the doctor: the feeds and the end of the last repeat, and the time that noting took.
        self.digest: Any = None
        self.end = self.watching = 0.0

    def take(self, ended: UnderWay, now: float) -> bool:
        """Note the run that ended `now`, if it is a repeat."""
        if not self.room or ended.stepper or _what_ran(ended) != self.what:
            return False
        self.room -= 1
        self.repeats.seconds.append(now - ended.start)
        self.repeats.held.append(held(ended.call))
        if self.plan.is_stateless:
            self.digest = digest_of(ended.call.feeds, self.plan)
        self.end = perf_counter()
        self.watching += self.end - now
        return True


def _what_ran(ended: UnderWay) -> list[Any]:
    call = ended.call
    what = [ended.plan, call.session, call.location, call.error, ended.graph_size, get_ident()]
    for value in call.feeds.values():
        what.append(getattr(value, "shape", None))
    return what


def can_be_repeated(run: Run) -> bool:
    """Which way a run goes through a branch or a loop depends on its values."""
    return run.outline.runs >= FIRST_SEEN and not run.bodies and not run.error
