"""Tells numbers that a graph worked out from numbers that Python worked out and handed to it.

A run proves nothing by itself: `sess.run(tf.constant(result) * 1.0)` is a run. So this hook notes
where each number first appeared: in a feed or a constant, or as the result of an operation.
"""

from collections.abc import Iterable

import numpy as np

import minigraph.compat.v1 as tf
from minigraph.observe import Call, Hook
from minigraph.support import nest

# These pass on numbers that were made elsewhere.
_ENTRANCES = {"Const", "PyFunc", "EagerPyFunc", "IteratorGetNext", "ReadVariableOp", "Argument"}
_LARGEST_ARRAY = 10_000
_MOST_NUMBERS = 300_000
_ROUNDING = 1e-5  # What float32 loses in a few operations, as a share of the number.
_SHORTENING = 1e-3  # What an answer may lose by rounding the result that it returns.


class Origins(Hook):
    """Follows the numbers of small runs. `complete` is false if there were too many."""

    def __init__(self) -> None:
        self.complete = True
        self._handed_in: dict[float, bool] = {}  # For each number: did it come from outside?
        self._fetched: set[float] = set()
        self._outputs: list[tuple[list[float], bool]] = []  # Of the run that is in progress.
        self._numbers_read = 0

    def on_op_end(self, op: tf.Operation, outputs: list[object]) -> None:
        if self.complete:
            self._outputs.append((self._read(outputs), op.type in _ENTRANCES))

    def on_run_end(self, call: Call) -> None:
        # A hook hears of the feeds only now, but they came before every output.
        outputs, self._outputs = self._outputs, []
        for numbers, handed_in in [(self._read(call.feeds.values()), True), *outputs]:
            for number in numbers:
                self._handed_in.setdefault(number, handed_in)
        self._fetched.update(self._read(nest.flatten(call.result)))

    def _read(self, values: Iterable[object]) -> list[float]:
        numbers: list[float] = []
        for array in filter(_is_numeric, map(_as_array, values)):
            self._numbers_read += array.size
            if array.size > _LARGEST_ARRAY or self._numbers_read > _MOST_NUMBERS:
                self.complete = False
            if self.complete:
                numbers += array[np.isfinite(array)].tolist()
        return numbers

    def objection(self, result: object, given: object = None) -> str | None:
        """Why `result` is not the graph's own work, or None if it is or if nobody can tell."""
        if not self.complete:
            return None
        results, inputs = _numbers_in(result), _numbers_in(given)
        if not _among(results, self._fetched, _SHORTENING).all():
            return "it did not come out of a run, so some of the work was done outside the graph."
        # The inputs, and short numbers such as 0.5, are what a right answer hands to its graph.
        extra = _long_numbers(number for number, outside in self._handed_in.items() if outside)
        extra = extra[~_among(extra, inputs, _ROUNDING)]
        telling = _long_numbers(results)
        if _among(telling, extra, _ROUNDING).sum() > len(telling) / 2:
            return "Python worked it out, and the graph only passed it on."
        if given is None:
            return None
        if not _among(inputs, self._handed_in, _ROUNDING).all():
            return "the graph never got the inputs, only what Python had made of them."
        if len(extra) >= max(len(results), 4):
            return "Python did part of the arithmetic, and handed its results to the graph."
        return None


def _as_array(value: object) -> np.ndarray:
    """An empty array for whatever holds no numbers, such as a variable's handle or None."""
    is_eager_tensor = isinstance(value, tf.Tensor) and hasattr(value, "numpy")
    if is_eager_tensor or isinstance(value, np.ndarray | np.generic | int | float):
        return np.asarray(value)
    return np.empty(0)


def _is_numeric(array: np.ndarray) -> bool:
    return array.dtype.kind in "iuf"


def _numbers_in(structure: object) -> np.ndarray:
    """The distinct finite numbers in any nest of arrays."""
    arrays = filter(_is_numeric, map(_as_array, nest.flatten(structure)))
    numbers = np.concatenate([np.empty(0), *(array.ravel() for array in arrays)])
    return np.unique(numbers[np.isfinite(numbers)])


def _long_numbers(numbers: Iterable[float]) -> np.ndarray:
    """The numbers with more than two significant digits, which seldom are equal by chance."""
    return np.array([x for x in numbers if float(f"{x:.2g}") != float(f"{x:.6g}")])


def _among(numbers: np.ndarray, others: Iterable[float], share: float) -> np.ndarray:
    """For each number, whether one of the others differs from it by at most that share."""
    ordered = np.sort(np.fromiter(others, float))
    margin = share * np.abs(numbers) + share**2
    first = np.searchsorted(ordered, numbers - margin)
    return first < np.searchsorted(ordered, numbers + margin, side="right")
