"""How quickly OverheadLab answers, and how well the measured parts add up to the total.

python benchmarks/experiments.py [REPEATS]
"""

import sys
import time

import numpy as np

import minigraph.compat.v1 as tf
from minigraph import experiments
from minigraph.experiments.comparisons import COMPARISONS
from minigraph.widgets.overhead_lab import OverheadLab

HEAVY = {"sizes": [30], "work": 10_000}
OPTIONS = {"repeats": int(sys.argv[1])} if sys.argv[1:] else {}


def lab_response() -> None:
    for occasion in ("first in a process", "again"):
        start = time.perf_counter()
        OverheadLab()
        print(f"OverheadLab at its defaults, {occasion}: {time.perf_counter() - start:.1f} s")


def rests(result: experiments.Result) -> list[float]:
    shares = {
        row["strategy"]: row["rest"] / result.row(row["strategy"])["seconds"]
        for row in result.parts
        if row["size"] == result.sizes[-1]
    }
    print(f"\n{result.title}\n  {result.conditions()}")
    print("  rest:", ", ".join(f"{name} {share:+.0%}" for name, share in shares.items()))
    return [abs(share) for share in shares.values()]


def own_functions(work: int) -> experiments.Result:
    """A loop, a batch and a rebuild as a learner would write them, split by the hooks."""
    items = np.ones((100, work), np.float32)

    def build():
        with tf.Graph().as_default() as graph:
            x = tf.placeholder(tf.float32)
            y = tf.sin(x * 2) + 1
        sess = tf.Session(graph=graph)
        return lambda value: sess.run(y, {x: value})

    run = build()
    functions = {
        "rebuild": lambda n: [build()(item) for item in items[:n]],
        "loop": lambda n: [run(item) for item in items[:n]],
        "batch": lambda n: run(items[:n]),
    }
    return experiments.compare(functions, sizes=[100], **OPTIONS)


def main() -> None:
    lab_response()
    shares = []
    for name in COMPARISONS:
        for settings in ({}, {"wait": 0} if name == "feed_vs_dataset" else HEAVY):
            shares += rests(getattr(experiments, name)(**settings, **OPTIONS))
    for work in (64, HEAVY["work"]):
        shares += rests(own_functions(work))
    within = sum(share <= 0.1 for share in shares)
    print(f"\nParts within 10% of the total: {within} of {len(shares)} strategies.")
    print(f"The largest rest is {max(shares):.0%}.")


if __name__ == "__main__":
    main()
