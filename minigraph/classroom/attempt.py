"""What a check can do with a learner's answer: call it, count its work and name its mistakes."""

import reprlib
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NoReturn

import numpy as np

import minigraph.compat.v1 as tf
from minigraph.observe import Hook, Recording, record
from minigraph.support import nest

# For each count: the name of the mistake, what the learner did, and to what.
_EXCESSES = {
    "graphs": ("too-many-graphs", "built", "graph"),
    "ops_built": ("too-many-operations", "built", "operation"),
    "sessions": ("too-many-sessions", "opened", "session"),
    "plans": ("too-many-plans", "needed", "plan"),
    "runs": ("too-many-runs", "made", "run"),
    "ops_executed": ("too-much-executed", "executed", "operation"),
}


class Mistake(BaseException):
    """Ends a check. It is no `Exception`, so an answer's `except` clause cannot swallow it."""

    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.name, self.message = name, message


class _Tally(Hook):
    """Counts executed operations by type, in every pass through a branch or a loop too."""

    def __init__(self) -> None:
        self.types: Counter[str] = Counter()

    def on_plan_end(self, plan: Any, done: int) -> None:
        self.types.update(op.type for op in plan.ops[:done])


class Attempt:
    """One trial of one answer. A check receives it, and passes by returning."""

    def __init__(self, answer: Any, rng: np.random.Generator) -> None:
        self.answer = answer
        self.rng = rng
        self.recording: Recording = record()
        self._tally = _Tally()
        self.arguments = ""
        self.watching = False  # Stays true if a watched block raises: the answer is to blame.

    @contextmanager
    def watch(self) -> Iterator[None]:
        """Record a block that uses the answer. The recording replaces the one before."""
        self.watching = True
        with record() as self.recording, _Tally() as self._tally:
            yield
        self.watching = False

    def call(self, *args: Any, **kwargs: Any) -> Any:
        """Call the answer and record what it does. It gets copies of NumPy arrays."""
        self.require(
            callable(self.answer),
            "not-a-function",
            f"The answer should be a function, but it is {brief(self.answer)}.",
        )
        named = [f"{name}={brief(value)}" for name, value in kwargs.items()]
        self.arguments = ", ".join([*map(brief, args), *named])
        with self.watch():
            return self.answer(*map(_copy, args), **{k: _copy(v) for k, v in kwargs.items()})

    def run(self, fetches: Any, feed_dict: Mapping[Any, Any] | None = None) -> Any:
        """Run what the answer built, in a new session with its variables initialised."""
        self.require(fetches is not None, "no-result", _NO_RESULT)
        self.require(
            not isinstance(fetches, np.ndarray | np.generic | int | float),
            "value-not-tensor",
            f"You gave the value {brief(fetches)}. Give the tensor, and leave running it "
            "to the check.",
        )
        graphs = [fetch.graph for fetch in nest.flatten(fetches) if _is_symbolic(fetch)]
        graph = graphs[0] if graphs else tf.get_default_graph()
        with tf.Session(graph=graph) as session:
            session.run([v.initializer for v in graph.get_collection("variables")])
            with self.watch():
                return session.run(fetches, feed_dict)

    def executed(self, op_type: str) -> int:
        """How many times operations of a type, such as "MatMul", ran in the recorded runs."""
        return self._tally.types[op_type]

    def fail(self, mistake: str, message: str) -> NoReturn:
        """End the check. `mistake` is a short name by which a class's mistakes are tallied."""
        raise Mistake(mistake, message)

    def require(self, condition: object, mistake: str, message: str) -> None:
        """Fail unless the condition holds."""
        if not condition:
            self.fail(mistake, message)

    def at_most(self, *, given: str = "", advice: str = "", **limits: int) -> None:
        """Bound the recording's counts, in the order written: `at_most(sessions=1, runs=1)`."""
        for count, limit in limits.items():
            mistake, verb, noun = _EXCESSES[count]
            found = getattr(self.recording.counts, count)
            did = f"You {verb} {plural(found, noun)}" + (f" for {given}" if given else "")
            enough = {0: "none is needed", 1: "1 is enough"}.get(limit, f"{limit:,} are enough")
            self.require(found <= limit, mistake, f"{did}; {enough}. {advice}".strip())

    def require_run(self) -> None:
        """Fail if the answer ran no graph, as when NumPy did the arithmetic."""
        self.require(
            self.recording.counts.runs,
            "no-run",
            "Your answer never ran a graph. Let the graph do the computing.",
        )

    def expect(
        self,
        actual: Any,
        expected: Any,
        what: str = "the result",
        mistakes: Mapping[str, tuple[Any, str]] | None = None,
        tolerance: float = 1e-4,
    ) -> None:
        """Compare values, nested or not. `mistakes` maps a name to (wrong value, message)."""
        difference = _difference(actual, expected, what, tolerance)
        if difference is None:
            return
        for name, (wrong, message) in (mistakes or {}).items():
            self.require(_difference(actual, wrong, what, tolerance), name, message)
        self.fail(*difference)


_NO_RESULT = "Your answer gave None. Is a `return` missing?"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


class _Brief(reprlib.Repr):
    """A value in a line or two. `reprlib` picks the method by the name of the value's type."""

    def __init__(self) -> None:
        super().__init__()
        self.maxother = self.maxstring = 80

    def repr_float(self, value: float, _: int) -> str:
        return repr(float(f"{value:.6g}"))

    def repr_function(self, value: Any, _: int) -> str:
        return f"<function {value.__name__}>"

    def repr_instance(self, value: Any, level: int) -> str:
        if isinstance(value, tf.Tensor | tf.Variable | tf.Operation) and _is_symbolic(value):
            return f"<{type(value).__name__} {value.name!r}>"
        if type(value).__repr__ is object.__repr__:  # It would show a module and an address.
            return f"<{type(value).__name__}>"
        if not isinstance(value, np.ndarray | np.generic):
            return super().repr_instance(value, level)
        text = np.array2string(np.asarray(value), precision=4, threshold=8, separator=", ")
        return " ".join(text.split())


brief = _Brief().repr


def _copy(value: Any) -> Any:
    return value.copy() if isinstance(value, np.ndarray) else value


def _difference(actual: Any, expected: Any, what: str, tolerance: float) -> tuple[str, str] | None:
    """The first way in which two values differ, as a mistake and its message."""
    wrong = "wrong-value", f"Expected {what} to be {brief(expected)}, but got {brief(actual)}."
    if expected is None:
        return None if actual is None else wrong
    if actual is None:
        return "no-result", _NO_RESULT if what == "the result" else wrong[1]
    if isinstance(expected, dict | list | tuple):
        parts = _parts(actual, expected)
        if parts is None:
            return "wrong-structure", wrong[1]
        found = (_difference(a, e, f"{what}[{key!r}]", tolerance) for key, a, e in parts)
        return next(filter(None, found), None)
    if isinstance(expected, np.ndarray | np.generic | int | float):
        return _array_difference(actual, np.asarray(expected), what, tolerance, wrong)
    return None if isinstance(actual, type(expected)) and actual == expected else wrong


def _parts(actual: Any, expected: Any) -> list[tuple[Any, Any, Any]] | None:
    """The matching members of two containers, or None if they are not built alike."""
    if isinstance(expected, dict):
        alike = isinstance(actual, Mapping) and actual.keys() == expected.keys()
        return [(key, actual[key], expected[key]) for key in expected] if alike else None
    sequence = isinstance(actual, list | tuple) or (isinstance(actual, np.ndarray) and actual.ndim)
    if not sequence or len(actual) != len(expected):
        return None
    return [(i, actual[i], member) for i, member in enumerate(expected)]


def _array_difference(
    actual: Any, expected: np.ndarray, what: str, tolerance: float, wrong: tuple[str, str]
) -> tuple[str, str] | None:
    for member in actual if isinstance(actual, list | tuple) else [actual]:
        if _is_symbolic(member):
            return "tensor-not-value", (
                f"Expected {what} to be a value, but got {brief(member)}. "
                "A graph's tensor has no value until a session runs it."
            )
    try:
        array = np.asarray(actual)
    except ValueError:  # Rows of different lengths.
        return wrong
    if array.dtype.kind not in "biuf" and expected.dtype.kind in "biuf":
        return wrong
    if array.shape != expected.shape:
        return "wrong-shape", (
            f"Expected {what} to have shape {expected.shape}, but it has shape {array.shape}."
        )
    if expected.dtype.kind == "f":
        same = np.isclose(array, expected, rtol=tolerance, atol=tolerance, equal_nan=True)
    else:
        same = array == expected
    if np.all(same):
        return None
    if expected.size <= 8:
        return wrong
    first = tuple(map(int, np.argwhere(~same)[0]))
    return "wrong-value", (
        f"Expected {what} to hold {brief(expected[first])} at {list(first)}, but got "
        f"{brief(array[first])}. {np.sum(~same):,} of its {same.size:,} values differ."
    )


def _is_symbolic(value: Any) -> bool:
    """Whether a value is a node's output, which has a graph, unlike an eager tensor."""
    return getattr(value, "graph", None) is not None
