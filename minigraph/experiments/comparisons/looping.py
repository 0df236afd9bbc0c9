"""A loop in Python, a loop in the graph, or no loop at all?"""

from dataclasses import dataclass
from functools import reduce
from types import ModuleType
from typing import Any

import numpy as np

from minigraph.experiments.clocks import Watch
from minigraph.experiments.comparisons.base import Comparison, Way


@dataclass(frozen=True)
class LoopVsWhileLoop(Comparison):
    name = "loop_vs_while_loop"
    question = "Python loop, while_loop or vectorised"
    unit = "items"
    sizes = (1, 10, 100, 1000)
    why_tensorflow_gains = "TensorFlow's calls are slow, and its while_loop runs in C++."

    independent: bool = True

    def labels(self) -> dict[str, str]:
        labels = {"loop": "Python loop", "while_loop": "while_loop"}
        return labels | {"vectorised": "vectorised"} if self.independent else labels

    def subjects(self) -> dict[str, str]:
        return self.labels() | {"loop": "a Python loop"}

    def conditions(self) -> str:
        if self.independent:
            return f"{super().conditions()}; the items are independent"
        return f"{super().conditions()}; each step needs the last, so it cannot be vectorised"

    def step(self, library: ModuleType, state: Any, item: Any) -> Any:
        if self.independent:
            return state + self.chain(library, item)
        return self.chain(library, state + item)

    def one_by_one(self, items: np.ndarray) -> object:
        state = np.zeros_like(items[0])
        for item in items:
            state = self.step(np, state, item)
        return state

    def bare_numpy(self, items: np.ndarray) -> object:
        if not self.independent:
            return self.one_by_one(items)
        return reduce(np.add, (batch.sum(axis=0) for batch in self.in_batches(items)))

    def ways(self, tf: ModuleType, sess: Any) -> dict[str, Way]:
        state, item = tf.placeholder(tf.float32, [None]), tf.placeholder(tf.float32, [None])
        table, count = tf.placeholder(tf.float32, [None, None]), tf.placeholder(tf.int32, [])
        next_state = self.step(tf, state, item)
        _, last_state = tf.while_loop(
            lambda i, so_far: i < count,
            lambda i, so_far: (i + 1, self.step(tf, so_far, tf.gather(table, i))),
            (tf.constant(0), state),
        )
        total = tf.reduce_sum(self.chain(tf, table), axis=0)

        def loop(items: np.ndarray, watch: Watch) -> object:
            so_far = np.zeros_like(items[0])
            for row in items:
                so_far = sess.run(next_state, {state: so_far, item: row})
            return so_far

        def while_loop(items: np.ndarray, watch: Watch) -> object:
            zeros = np.zeros_like(items[0])
            return sess.run(last_state, {state: zeros, table: items, count: len(items)})

        return {
            "loop": Way(loop, self.one_by_one),
            "while_loop": Way(while_loop, self.one_by_one),
            "vectorised": Way(
                lambda items, watch: sess.run(total, {table: items}),
                lambda items: self.chain(np, items).sum(axis=0),
            ),
        }
