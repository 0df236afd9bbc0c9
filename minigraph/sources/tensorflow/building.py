"""Watching graphs being built."""

import sys
from collections.abc import Callable
from time import perf_counter
from types import FrameType
from typing import Any

import tensorflow as tf

from minigraph.records.lines import Line
from minigraph.sources.tensorflow.base import Watcher
from minigraph.sources.tensorflow.lines import FOLDER


class GraphWatcher(Watcher):
    """The graphs of functions are left to `FunctionWatcher`, which reads each when it is whole."""

    _reset_at: Line | None = None

    def reset_default_graph(self, original: Callable[[object], None], stack: object) -> None:
        original(stack)
        self._reset_at = self.program.current_line()

    def create_graph(self, original: Callable[[tf.Graph], None], graph: tf.Graph) -> None:
        original(graph)
        if type(graph) is tf.Graph:
            self.safely(self._report_graph, graph)

    def _report_graph(self, graph: tf.Graph) -> None:
        now = perf_counter()
        # TensorFlow makes the default graph when it is first used, and not when it is reset.
        line = self._reset_at if _is_making_the_default() else self.program.current_line()
        if line:
            self.source.report_graph(self.reader_of(graph).record, line, now)

    def add_op(
        self,
        original: Callable[..., None],
        graph: tf.Graph,
        op: tf.Operation,
        *rest: Any,
        **named: Any,
    ) -> None:
        original(graph, op, *rest, **named)
        if not graph.building_function:
            self.safely(self._report_op, graph, op)

    def _report_op(self, graph: tf.Graph, op: tf.Operation) -> None:
        now, reader = perf_counter(), self.reader_of(graph)
        self.source.report_node(reader.record, reader.just_built(op), now)


def _is_making_the_default() -> bool:
    frame: FrameType | None = sys._getframe()
    while frame and not frame.f_code.co_filename.startswith(FOLDER):
        frame = frame.f_back
    return frame is not None and frame.f_code.co_name in ("get_default", "_GetGlobalDefaultGraph")
