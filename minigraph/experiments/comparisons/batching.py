"""One item per run, or many?"""

import sys
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

from minigraph.experiments.comparisons.base import Comparison, Way, batches


@dataclass(frozen=True)
class LoopVsBatch(Comparison):
    name = "loop_vs_batch"
    question = "Loop or batch"
    unit = "items"
    sizes = (1, 10, 100, 1000)

    batch_size: int = 32

    def labels(self) -> dict[str, str]:
        return {
            "loop": "one item per run",
            "mini-batch": f"batches of {self.batch_size:,}",
            "batch": "all in one batch",
        }

    def subjects(self) -> dict[str, str]:
        return {"loop": "one run per item", "batch": "One batch"}

    def conditions(self) -> str:
        return f"{super().conditions()}; mini-batches of {self.batch_size:,}"

    def bare_numpy(self, items: np.ndarray) -> object:
        return self.in_batches(items)

    def ways(self, tf: ModuleType, sess: Any) -> dict[str, Way]:
        x = tf.placeholder(tf.float32, [None, None])
        y = self.chain(tf, x)

        def in_batches_of(size: int) -> Way:
            return Way(
                lambda items, watch: [sess.run(y, {x: batch}) for batch in batches(items, size)],
                lambda items: self.in_batches(items, size),
                batch_size=size,
            )

        return {
            "loop": in_batches_of(1),
            "mini-batch": in_batches_of(self.batch_size),
            "batch": in_batches_of(sys.maxsize),
        }
