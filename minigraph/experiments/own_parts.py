"""Where the time of a learner's function goes. Their code has no laps, so hooks call them.

Hooks take time themselves. A run on no numbers shows how much, and that much is taken off.
"""

import threading
from collections.abc import Callable
from functools import partial
from types import ModuleType

import numpy as np

from minigraph.core.operation import Operation
from minigraph.experiments.clocks import Stopwatch, cpu_clock, seconds_for
from minigraph.observe import Hook

EMPTY_RUNS = 50


class Laps(Hook):
    """Watch so many calls. Each event ends a lap, and says what the lap was spent on."""

    def __init__(self, function: Callable[[], object], calls: int) -> None:
        self.runs = 0
        self._thread = threading.get_ident()
        with self:
            self._watch = Stopwatch(cpu_clock())
            for _ in range(calls):
                function()
            self._lap("python")
        self.seconds = self._watch.seconds

    def _lap(self, part: str) -> None:
        if threading.get_ident() == self._thread:  # A prefetch thread's time is not the caller's.
            self._watch.lap(part)

    def on_op_created(self, op: Operation) -> None:
        self._lap("building")

    def on_session_created(self, session: object) -> None:
        self._lap("session")

    on_session_closed = on_session_created

    def on_run_start(self, call: object) -> None:
        self.runs += 1
        self._lap("python")

    def on_plan(self, plan: object, reused: bool) -> None:
        if not reused:
            self._lap("planning")

    def on_run_end(self, call: object) -> None:
        self._lap("dispatch")


class OperationLaps(Laps):
    """Times each operation too. That slows the rest of a run, whose laps are then of no use."""

    def __init__(self, function: Callable[[], object], calls: int, start_up: float = 0.0) -> None:
        self.arithmetic = 0.0  # What the operations took beyond `start_up` each.
        self._start_up = start_up
        super().__init__(function, calls)

    def on_op_start(self, op: Operation) -> None:
        self._lap("dispatch")

    def on_op_end(self, op: Operation, outputs: object) -> None:
        before = self._watch.seconds[op.type]
        self._lap(op.type)
        if op.type != "PyFunc":
            self.arithmetic += max(0.0, self._watch.seconds[op.type] - before - self._start_up)


def parts(tf: ModuleType, function: Callable[[], object], calls: int) -> dict[str, float]:
    with tf.Graph().as_default(), tf.Session() as sess:
        x = tf.placeholder(tf.float32)
        empty_run = partial(sess.run, tf.reduce_sum(x * x), {x: np.zeros(0, np.float32)})
        # A sum is among the slowest operations to start.
        start_up = OperationLaps(empty_run, EMPTY_RUNS).seconds["Sum"] / EMPTY_RUNS
        watched = Laps(empty_run, EMPTY_RUNS).seconds
        unwatched = seconds_for(empty_run, EMPTY_RUNS, cpu_clock())
    laps, operations = Laps(function, calls), OperationLaps(function, calls, start_up)
    seconds = laps.seconds
    seconds["python"] -= laps.runs * watched["python"] / EMPTY_RUNS
    seconds["dispatch"] -= laps.runs * (watched["dispatch"] / EMPTY_RUNS - unwatched)
    seconds["arithmetic"] = operations.arithmetic
    seconds["python"] += operations.seconds["PyFunc"]
    seconds["dispatch"] -= operations.arithmetic + operations.seconds["PyFunc"]
    return {part: total / calls for part, total in seconds.items()}
