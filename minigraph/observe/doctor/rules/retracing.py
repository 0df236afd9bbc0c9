"""retracing: a `tf.function` is traced again and again."""

import inspect
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

from minigraph.observe.doctor.finding import MANY, Finding, Sketch
from minigraph.observe.doctor.notes import GraphNotes
from minigraph.support.locations import Location

_CALLS_THAT_EARN_A_TRACE = 10
_TOO_MANY_FOR_ANY_CALLS = 50

_CAUSES = {
    "value": (
        "Each new Python value among its arguments needs a trace of its own. Pass tensors.",
        Sketch(
            "for n in range(100):\n    f(n)                # a new trace",
            "for n in range(100):\n    f(tf.constant(n))   # one trace",
        ),
    ),
    "shape": (
        "Each new shape among its arguments needs a trace of its own. Give it an "
        "input_signature, with None for the sizes that vary.",
        Sketch(
            "@tf.function\ndef f(x): ...",
            "@tf.function(input_signature=[tf.TensorSpec([None])])\ndef f(x): ...",
        ),
    ),
    "function": (
        "tf.function is applied to it anew each time, and a new function has no traces. "
        "Apply it once, outside the loop.",
        Sketch(
            "for x in items:\n    tf.function(step)(x)   # a new trace",
            "fast = tf.function(step)   # made once\nfor x in items:\n    fast(x)",
        ),
    ),
}


@dataclass(slots=True)
class _Traces:
    name: str
    by_line: Counter[Location] = field(default_factory=Counter)
    causes: Counter[str] = field(default_factory=Counter)
    last_shapes: Any = None
    ops: int = 0
    runs: int = 0
    seconds: float = 0.0

    def take_over(self, other: "_Traces") -> None:
        self.by_line += other.by_line
        self.causes += other.causes
        self.ops += other.ops
        self.runs += other.runs
        self.seconds += other.seconds


class Retracing:
    def __init__(self) -> None:
        self._by_code: dict[Any, _Traces] = {}
        # Each layer of a model needs traces of its own, so a method's are counted for each object
        # until they are many.
        self._methods: WeakKeyDictionary[Any, _Traces] = WeakKeyDictionary()

    def saw_trace(
        self, function: Any, graph: Any, notes: GraphNotes, location: Location, seconds: float
    ) -> None:
        python = function.python_function
        code = getattr(inspect.unwrap(python), "__code__", None)
        key = (code.co_filename, code.co_firstlineno, graph.name) if code else location
        traces = shared = self._by_code.setdefault(key, _Traces(graph.name))
        if inspect.ismethod(python):
            traces = self._methods.setdefault(function, _Traces(graph.name))
        shapes = [op.outputs[0].dims for op in graph.get_operations() if op.type == "Placeholder"]
        if function.experimental_get_tracing_count() == 0:
            traces.causes["function"] += 1
        else:
            traces.causes["value" if shapes == traces.last_shapes else "shape"] += 1
        traces.by_line[location] += 1
        traces.last_shapes = shapes
        traces.ops += graph.version
        traces.seconds += seconds
        if traces is not shared and traces.by_line.total() >= MANY:
            shared.take_over(traces)
            traces = self._methods[function] = shared
        notes.copies = traces

    def saw_calls(self, graph: GraphNotes, calls: int) -> None:
        if graph.copies:
            graph.copies.runs += calls

    def findings(self) -> Iterator[Finding]:
        for traces in self._by_code.values():
            lines = [line for line, count in traces.by_line.most_common() if count >= MANY]
            count = traces.by_line.total()
            is_earned = traces.runs > _CALLS_THAT_EARN_A_TRACE * count
            if lines and (count >= _TOO_MANY_FOR_ANY_CALLS or not is_earned):
                advice, sketch = _CAUSES[traces.causes.most_common(1)[0][0]]
                yield Finding.at(
                    lines,
                    "retracing",
                    f"'{traces.name}' was traced {count:,} times. {advice}",
                    sketch,
                    traces.seconds * (1 - 1 / count),
                    traces=count,
                    ops_built=traces.ops,
                )
