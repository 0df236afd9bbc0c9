"""Where the time of a learner's function goes. It calls no `lap`, so hooks do that for it.

Hooks take time themselves. A run on one number shows how much, and that much is taken off.
"""

import threading
from collections.abc import Callable
from functools import partial
from types import ModuleType

import numpy as np

from minigraph.core.operation import Operation
from minigraph.experiments.clocks import Stopwatch, cpu_clock, seconds_for
from minigraph.observe import Hook

TINY_RUNS = 50


class Laps(Hook):
    """Call a function `loops` times. Each event ends a lap, and names the part it was spent on."""

    def __init__(self, function: Callable[[], object], loops: int) -> None:
        self.runs = 0
        self._thread = threading.get_ident()
        with self:
            self._watch = Stopwatch(cpu_clock())
            for _ in range(loops):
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

    def __init__(self, function: Callable[[], object], loops: int, start_up: float = 0.0) -> None:
        self.arithmetic = 0.0  # What the operations took beyond `start_up` each.
        self._start_up = start_up
        super().__init__(function, loops)

    def on_op_start(self, op: Operation) -> None:
        self._lap("dispatch")

    def on_op_end(self, op: Operation, outputs: object) -> None:
        before = self._watch.seconds[op.type]
        self._lap(op.type)
        if op.inputs and op.type != "PyFunc":  # A constant is only handed over.
            self.arithmetic += max(0.0, self._watch.seconds[op.type] - before - self._start_up)


def parts(tf: ModuleType, function: Callable[[], object], loops: int) -> dict[str, float]:
    with tf.Graph().as_default(), tf.Session() as sess:
        x = tf.placeholder(tf.float32)
        tiny_run = partial(sess.run, tf.reduce_sum(x * x, axis=0), {x: np.ones(1, np.float32)})
        for _ in range(TINY_RUNS):  # A plan gets quicker once it has been run a few times.
            tiny_run()
        # A sum is among the slowest operations to start.
        start_up = OperationLaps(tiny_run, TINY_RUNS).seconds["Sum"] / TINY_RUNS
        hooks_per_run = Laps(tiny_run, TINY_RUNS).seconds["python"] / TINY_RUNS
    laps, operations = Laps(function, loops), OperationLaps(function, loops, start_up)
    between_runs = max(0.0, laps.seconds["python"] - laps.runs * hooks_per_run)
    totals = {part: laps.seconds[part] for part in ("building", "session", "planning")}
    totals["arithmetic"] = operations.arithmetic
    totals["python"] = between_runs + operations.seconds["PyFunc"]
    seconds = {part: total / loops for part, total in totals.items()}
    # Hooks would distort dispatch, so take it as a call without hooks, less the other parts.
    return seconds | {"dispatch": seconds_for(function, loops, cpu_clock()) - sum(seconds.values())}
