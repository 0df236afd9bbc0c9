"""A run for each fetch, or one run for all of them?"""

from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

from minigraph.experiments.clocks import Watch
from minigraph.experiments.comparisons.base import Comparison, Way
from minigraph.experiments.words import count_text


@dataclass(frozen=True)
class SeparateVsTogether(Comparison):
    name = "separate_vs_together"
    question = "Many runs or one, for several fetches"
    unit = "steps"
    sizes = (1, 10, 100)

    fetches: int = 5
    shared: bool = True

    def labels(self) -> dict[str, str]:
        return {"separate": "a run for each fetch", "together": "one run for all fetches"}

    def subjects(self) -> dict[str, str]:
        together = f"One run for {count_text(self.fetches, 'fetches')}"
        return {"separate": "a run for each", "together": together}

    def conditions(self) -> str:
        sharing = "shared by" if self.shared else "separately for each of"
        return f"{super().conditions()}, {sharing} {count_text(self.fetches, 'fetches')}"

    def scales(self) -> list[np.ndarray]:
        return [np.array(1 / (i + 2), np.float32) for i in range(self.fetches)]

    def outputs(self, library: ModuleType, x: Any, scales: list[np.ndarray]) -> list[Any]:
        if not self.shared:
            return [self.chain(library, x * scale) for scale in scales]
        common = self.chain(library, x)
        return [common * scale for scale in scales]

    def bare_numpy(self, items: np.ndarray) -> object:
        scales = self.scales()
        return [self.outputs(np, item, scales) for item in items]

    def numpy_separately(self, items: np.ndarray) -> object:
        scales = self.scales()
        return [self.outputs(np, item, [scale]) for item in items for scale in scales]

    def ways(self, tf: ModuleType, sess: Any) -> dict[str, Way]:
        x = tf.placeholder(tf.float32, [None])
        outputs = self.outputs(tf, x, self.scales())

        def separate(items: np.ndarray, watch: Watch) -> object:
            return [sess.run(output, {x: item}) for item in items for output in outputs]

        def together(items: np.ndarray, watch: Watch) -> object:
            fetches = outputs if len(outputs) > 1 else outputs[0]  # One fetch needs no list.
            return [sess.run(fetches, {x: item}) for item in items]

        return {"separate": Way(separate, self.numpy_separately), "together": Way(together)}
