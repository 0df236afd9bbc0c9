"""Run eagerly, trace once, or trace again on every call?"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

from minigraph.experiments.clocks import Watch
from minigraph.experiments.comparisons.base import Comparison, Way
from minigraph.experiments.engines import eager_mode


@dataclass(frozen=True)
class EagerVsFunction(Comparison):
    name = "eager_vs_function"
    question = "Eager or tf.function"
    unit = "calls"
    sizes = (1, 10, 100)
    why_tensorflow_gains = "TensorFlow's eager operations cost more, so a graph saves more."
    why_tensorflow_loses = "Tracing and calling a tf.function cost far more in TensorFlow."

    def labels(self) -> dict[str, str]:
        return {
            "eager": "eager",
            "function": "tf.function, traced once",
            "retracing": "retraced every call",
        }

    def subjects(self) -> dict[str, str]:
        return {"eager": "eager code", "function": "tf.function", "retracing": "retracing"}

    def bare_numpy(self, items: np.ndarray) -> object:
        return [self.chain(np, item * scale) for item, scale in _with_scales(items)]

    @contextmanager
    def scope(self, tf: ModuleType) -> Iterator[None]:
        def is_unexpected(record: logging.LogRecord) -> bool:
            return "retracing" not in record.getMessage()  # Here it is done on purpose.

        logger = logging.getLogger("tensorflow")
        logger.addFilter(is_unexpected)
        try:
            with eager_mode(tf):
                yield
        finally:
            logger.removeFilter(is_unexpected)

    def ways(self, tf: ModuleType, sess: object) -> dict[str, Way]:
        def step(x: Any, scale: Any) -> Any:
            return self.chain(tf, x * scale)

        def tensors(items: np.ndarray) -> Iterator[tuple[Any, Any]]:
            return ((tf.constant(item), tf.constant(scale)) for item, scale in _with_scales(items))

        def eager(items: np.ndarray, watch: Watch) -> object:
            return [step(x, scale).numpy() for x, scale in tensors(items)]

        def function(items: np.ndarray, watch: Watch) -> object:
            traced, arguments = tf.function(step), tensors(items)
            first = watch.first_call(traced, *next(arguments)).numpy()
            return [first, *(traced(x, scale).numpy() for x, scale in arguments)]

        def retracing(items: np.ndarray, watch: Watch) -> object:
            # The scale stays a Python number, and every new one is a new signature.
            traced = tf.function(step)
            return [
                watch.first_call(traced, tf.constant(item), scale).numpy()
                for item, scale in _with_scales(items)
            ]

        return {"eager": Way(eager), "function": Way(function), "retracing": Way(retracing)}


def _with_scales(items: np.ndarray) -> Iterator[tuple[np.ndarray, float]]:
    return ((item, 1 + i / len(items)) for i, item in enumerate(items))
