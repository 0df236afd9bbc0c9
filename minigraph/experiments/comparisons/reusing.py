"""Build once and run many times, or build again for every run?"""

from dataclasses import dataclass
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np

from minigraph.experiments.clocks import Watch
from minigraph.experiments.comparisons.base import Comparison, Way, batches


@dataclass(frozen=True)
class RebuildVsReuse(Comparison):
    name = "rebuild_vs_reuse"
    question = "Rebuild or reuse"
    unit = "runs"
    sizes = (1, 10, 100)

    def labels(self) -> dict[str, str]:
        return {
            "rebuild": "new graph every run",
            "growing": "one graph that grows",
            "new-session": "new session every run",
            "reuse": "reuse both",
        }

    def subjects(self) -> dict[str, str]:
        return {"rebuild": "rebuilding them", "reuse": "Reusing the graph and session"}

    def ways(self, tf: ModuleType, sess: object) -> dict[str, Way]:
        return {
            "rebuild": Way(partial(self.rebuild, tf)),
            "growing": Way(partial(self.growing, tf)),
            "new-session": Way(partial(self.new_session, tf)),
            "reuse": Way(partial(self.reuse, tf)),
        }

    def build(self, tf: ModuleType, watch: Watch) -> tuple[Any, Any]:
        x = tf.placeholder(tf.float32, [None])
        y = self.chain(tf, x)
        watch.lap("building")
        return x, y

    def rebuild(self, tf: ModuleType, items: np.ndarray, watch: Watch) -> object:
        return [self.new_session(tf, one_item, watch) for one_item in batches(items, 1)]

    def growing(self, tf: ModuleType, items: np.ndarray, watch: Watch) -> object:
        answers = []
        with tf.Graph().as_default():
            watch.lap("building")
            with tf.Session() as sess:
                watch.lap("session")
                for item in items:
                    x, y = self.build(tf, watch)
                    answers.append(watch.first_run(sess.run, y, {x: item}))
            watch.lap("session")
        return answers

    def new_session(self, tf: ModuleType, items: np.ndarray, watch: Watch) -> object:
        answers = []
        with tf.Graph().as_default():
            x, y = self.build(tf, watch)
            for item in items:
                with tf.Session() as sess:
                    watch.lap("session")
                    answers.append(watch.first_run(sess.run, y, {x: item}))
                watch.lap("session")
        return answers

    def reuse(self, tf: ModuleType, items: np.ndarray, watch: Watch) -> object:
        with tf.Graph().as_default():
            x, y = self.build(tf, watch)
            with tf.Session() as sess:
                watch.lap("session")
                answers = [watch.first_run(sess.run, y, {x: items[0]})]
                answers += [sess.run(y, {x: item}) for item in items[1:]]
                watch.lap("dispatch")
            watch.lap("session")
        return answers
