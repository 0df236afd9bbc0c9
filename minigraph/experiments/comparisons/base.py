"""What the built-in experiments share: the work they do, and how their time is split.

No part is worked out from the total. Each has a measurement of its own:

- building, session, planning, dispatch: the strategy on items that hold no numbers, with laps.
  Everything happens as usual except the arithmetic.
- arithmetic: NumPy alone on the real items, less NumPy alone on the empty ones.

So the parts need not add up to the total. How near they come is a check on the method.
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

from minigraph.experiments import checks, clocks, engines
from minigraph.experiments.clocks import Clock, OtherThread, Stopwatch, Watch, seconds_for
from minigraph.experiments.experiment import NUMPY, Experiment, Strategy
from minigraph.experiments.words import count_text

CACHE_NUMBERS = 65_536  # As many as fit in the processor's cache.
MOST_NUMBERS = 30_000_000  # 120 MB of input; answers and their checking take several times that.


def batches(items: np.ndarray, size: int) -> list[np.ndarray]:
    return [items[start : start + size] for start in range(0, len(items), size)]


@dataclass(frozen=True)
class Way:
    """One strategy, before it is given its items."""

    engine: Callable[[np.ndarray, Watch], object]
    numpy: Callable[[np.ndarray], object] | None = None  # Its arithmetic, if not `bare_numpy`'s.
    batch_size: int | None = None  # Items in one call, where the cost model applies.
    other_thread: OtherThread | None = None


@dataclass(frozen=True)
class Comparison(Experiment):
    """A built-in experiment. Its fields are its settings."""

    question: ClassVar[str]  # Its name in the lab.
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

    def in_batches(self, items: np.ndarray, size: int | None = None) -> list[np.ndarray]:
        """The work in NumPy, `size` items a call. By default, as many as fit in the cache."""
        size = size or max(1, CACHE_NUMBERS // self.work)
        return [self.chain(np, batch) for batch in batches(items, size)]

    def bare_numpy(self, items: np.ndarray) -> object:
        """The answer with no engine."""
        return [self.chain(np, item) for item in items]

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
        clock = clocks.cpu_clock() if engines.is_minigraph(tf) else time.perf_counter
        with closing(tf.Session(graph=tf.Graph())) as sess:
            with sess.graph.as_default():
                ways = self.ways(tf, sess)
            strategies = {name: self._strategy(ways[name], items, clock) for name in self.labels()}
            yield strategies | {NUMPY: Strategy(partial(self.bare_numpy, items))}

    def _strategy(self, way: Way, items: np.ndarray, clock: Clock) -> Strategy:
        empty = np.zeros((*items.shape[:-1], 0), items.dtype)
        numpy = way.numpy or self.bare_numpy

        def parts(loops: int) -> dict[str, float]:
            watch = Stopwatch(clock)
            for _ in range(loops):
                way.engine(empty, watch)
            watch.lap("dispatch")
            laps = {part: seconds / loops for part, seconds in watch.seconds.items()}
            with_numbers = seconds_for(partial(numpy, items), loops, clock)
            without = seconds_for(partial(numpy, empty), loops, clock)
            return laps | {"arithmetic": with_numbers - without}

        calls = math.ceil(len(items) / way.batch_size) if way.batch_size else None
        return Strategy(partial(way.engine, items, Watch()), parts, calls, way.other_thread)
