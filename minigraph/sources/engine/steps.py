"""Following one run operation by operation, with values and times."""

import sys
import threading
from dataclasses import dataclass
from time import perf_counter
from types import FrameType
from typing import Any

from minigraph.core.hooks import Call, Hook
from minigraph.core.operation import Operation
from minigraph.core.plan import Plan
from minigraph.core.tensor import Tensor
from minigraph.core.values import Cell
from minigraph.records.graph import GraphRecord
from minigraph.records.preview import Preview
from minigraph.records.run import Run
from minigraph.records.steps import STEPS_KEPT, LoopPass, Step
from minigraph.sources.engine.nodes import preview_of
from minigraph.support.locations import NOT_THE_USERS


@dataclass
class _Loop:
    name: str
    passes: int = 0


class StepRecorder(Hook):
    """Active for one run only, because listening to operations slows every one of them down."""

    def __init__(self, call: Call, graph: GraphRecord) -> None:
        self._call, self._graph = call, graph
        self._thread, self._frame = threading.get_ident(), _frame_of_the_run()
        self._inner_runs = 0  # a py_func can start a run inside this one
        self._cells: dict[Tensor, Cell] = {}
        self._started: list[tuple[Preview | None, float]] = []
        self._loops: list[_Loop] = []  # those that are running, outermost first
        # A loop's total is known only at its end, so a step waits with its numbers until then.
        self._steps: list[tuple[Step, list[tuple[_Loop, int]]]] = []
        self._dropped = 0
        self._op_seconds: dict[str, float] = {}
        self._last_outputs: dict[str, list[Preview | None]] = {}

    def on_run_start(self, call: Call) -> None:
        if threading.get_ident() == self._thread:
            self._inner_runs += 1
            if not _is_running(self._frame):  # Ctrl-C kept our run from reporting its end
                self.stop()

    def on_run_end(self, call: Call) -> None:
        if call is self._call:
            self.stop()
        elif threading.get_ident() == self._thread:
            self._inner_runs -= 1

    def _is_ours(self, op: Operation) -> bool:
        is_our_run = threading.get_ident() == self._thread and not self._inner_runs
        return is_our_run and op.graph is self._call.graph

    def _value_of_variable(self, update: Operation) -> Preview | None:
        handle = update.inputs[0]
        return preview_of(self._call.feeds.get(handle) or self._cells.get(handle))

    def on_op_start(self, op: Operation) -> None:
        if not self._is_ours(op):
            return
        role = self._graph[op.name].role
        if role == "loop":
            self._loops.append(_Loop(op.name))
        before = self._value_of_variable(op) if role == "update" else None
        self._started.append((before, perf_counter()))

    def on_plan_end(self, plan: Plan, done: int) -> None:
        body = plan.body
        if body and body.label == "body" and self._is_ours(body.owner):
            self._loops[-1].passes += 1

    def on_op_end(self, op: Operation, outputs: list[Any]) -> None:
        now = perf_counter()
        if not self._is_ours(op):
            return
        before, start = self._started.pop()
        if self._loops and self._loops[-1].name == op.name:
            self._loops.pop()
        for tensor, value in zip(op.outputs, outputs, strict=False):
            if isinstance(value, Cell):
                self._cells[tensor] = value
        self._op_seconds[op.name] = self._op_seconds.get(op.name, 0.0) + now - start
        previews = self._last_outputs[op.name] = [preview_of(value) for value in outputs]
        if len(self._steps) == STEPS_KEPT:
            self._dropped += 1
            return
        step = Step(op.name, previews, now - start)
        if before:
            variable, after = self._graph[op.name].variable, self._value_of_variable(op)
            step = step._replace(variable=variable, before=before, after=after)
        self._steps.append((step, [(loop, loop.passes + 1) for loop in self._loops]))

    def write_into(self, run: Run) -> None:
        for step, loops in self._steps:
            passes = tuple(LoopPass(loop.name, number, loop.passes) for loop, number in loops)
            run.steps.append(step._replace(passes=passes) if passes else step)
        run.steps_dropped = self._dropped
        run.op_seconds, run.last_outputs = self._op_seconds, self._last_outputs


def _frame_of_the_run() -> FrameType:
    """The frame of the call that the user's code made, such as `Session.run`."""
    frame = sys._getframe(1)
    while frame.f_back and frame.f_back.f_code.co_filename.startswith(NOT_THE_USERS):
        frame = frame.f_back
    return frame


def _is_running(wanted: FrameType) -> bool:
    frame: FrameType | None = sys._getframe(1)
    while frame and frame is not wanted:
        frame = frame.f_back
    return frame is wanted
