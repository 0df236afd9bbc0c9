"""What the built-in experiments share: the work they do, and how their time is split.

No part is worked out from the total. Each has a measurement of its own:

- building, session, planning, dispatch: the strategy on items that hold no numbers, with laps.
  Everything happens as usual except the arithmetic.
- arithmetic: NumPy alone on the real items, less NumPy alone on the empty ones.

So the parts need not add up to the total, and when they do, that is a finding.
"""

import math
import time
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, fields
from functools import partial
from types import ModuleType
from typing import Any, ClassVar

import numpy as np

from minigraph.experiments import checks, engines
from minigraph.experiments.clocks import (
    Clock,
    OtherThread,
    Stopwatch,
    Watch,
    cpu_clock,
    seconds_for,
)
from minigraph.experiments.experiment import NUMPY, Experiment, Strategy
from minigraph.experiments.words import count_text

CACHE_NUMBERS = 65_536  # As many as fit in the processor's cache.
MOST_NUMBERS = 30_000_000  # 120 MB of input; answers and their checking take several times that.


@dataclass(frozen=True)
class Way:
    """One strategy, written twice: with the engine, and in the same pieces with NumPy alone."""

    engine: Callable[[np.ndarray, Watch], object]
    numpy: Callable[[np.ndarray], object]
    batch_size: int | None = None  # Items in one call, where the cost model applies.
    other_thread: OtherThread | None = None


@dataclass(frozen=True)
class Comparison(Experiment):
    question: ClassVar[str]
    sizes: ClassVar[Sequence[int]]  # The default.

    graph_size: int = 10  # Operations in the chain.
    work: int = 64  # Numbers in one item.

    def __post_init__(self) -> None:
        for setting in fields(self):
            value = checks.FOR_TYPE[setting.type](setting.name, getattr(self, setting.name))
            object.__setattr__(self, setting.name, value)

    @abstractmethod
    def ways(self, tf: ModuleType, sess: Any) -> dict[str, Way]:
        """Every strategy. What this builds goes into the graph of `sess`, and is not timed."""

    def chain(self, library: ModuleType, x: Any) -> Any:
        """The work. `library` is NumPy, or an engine that computes it or builds it."""
        for _ in range(self.graph_size):
            x = library.sin(x)
        return x

    def one_by_one(self, items: np.ndarray) -> object:
        return [self.chain(np, item) for item in items]

    def in_pieces(self, items: np.ndarray) -> list[np.ndarray]:
        """NumPy at its best: many items a call, but no more than the processor's cache holds."""
        count = max(1, CACHE_NUMBERS // self.work)
        return [self.chain(np, items[i : i + count]) for i in range(0, len(items), count)]

    def bare_numpy(self, items: np.ndarray) -> object:
        """The answer with no engine."""
        return self.one_by_one(items)

    def input_shape(self, size: int) -> tuple[int, ...]:
        return (size, self.work)

    def fits_in_memory(self, size: int) -> bool:
        return math.prod(self.input_shape(size)) <= MOST_NUMBERS

    def settings(self) -> dict[str, float]:
        return asdict(self)

    def conditions(self) -> str:
        operations = count_text(self.graph_size, "operations")
        return f"{operations} on {count_text(self.work, 'numbers')} per item"

    @contextmanager
    def strategies(self, tf: ModuleType, size: int) -> Iterator[dict[str, Strategy]]:
        items = np.random.default_rng(0).random(self.input_shape(size), np.float32)
        clock = cpu_clock() if engines.is_minigraph(tf) else time.perf_counter
        with closing(tf.Session(graph=tf.Graph())) as sess:
            with sess.graph.as_default():
                ways = self.ways(tf, sess)
            strategies = {name: self._strategy(ways[name], items, clock) for name in self.labels()}
            yield strategies | {NUMPY: Strategy(partial(self.bare_numpy, items))}

    def _strategy(self, way: Way, items: np.ndarray, clock: Clock) -> Strategy:
        empty = np.zeros((*items.shape[:-1], 0), items.dtype)

        def parts(calls: int) -> dict[str, float]:
            watch = Stopwatch(clock)
            for _ in range(calls):
                way.engine(empty, watch)
            watch.lap("dispatch")
            laps = {part: seconds / calls for part, seconds in watch.seconds.items()}
            with_numbers = seconds_for(partial(way.numpy, items), calls, clock)
            without = seconds_for(partial(way.numpy, empty), calls, clock)
            return laps | {"arithmetic": with_numbers - without}

        calls = math.ceil(len(items) / way.batch_size) if way.batch_size else None
        return Strategy(partial(way.engine, items, Watch()), parts, calls, way.other_thread)
