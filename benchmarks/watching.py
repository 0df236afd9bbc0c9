"""What a plain `record()`, which is all that the doctor needs, costs in time and in memory.

    python benchmarks/watching.py            the time added to a run (a training step: 1.5× at most)
    python benchmarks/watching.py --memory   the memory held after 1,000,000 runs (limit: 100 MB)

The exit status is 1 if a limit is exceeded.
"""

import argparse
import gc
import itertools
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import psutil

import minigraph.compat.v1 as tf
from minigraph.observe import diagnose, record

MOST_SLOWDOWN_OF_TRAINING, MOST_MEGABYTES = 1.5, 100
RUNS_PER_SAMPLE, SAMPLES = 500, 30

Step = Callable[[int], object]


def same_runs() -> Step:
    x = tf.placeholder(tf.float32)
    y, sess = x * x + 1, tf.Session()
    return lambda n: sess.run(y, {x: n})


def alternating_runs() -> Step:
    x = tf.placeholder(tf.float32)
    square = x * x
    fetches, sess = [square + 1, square - 1], tf.Session()
    return lambda n: sess.run(fetches[n % 2], {x: n // 2})


def training_steps() -> Step:
    x, labels = tf.placeholder(tf.float32, [None, 8]), tf.placeholder(tf.float32, [None, 1])
    loss = tf.reduce_mean((tf.layers.dense(x, 1) - labels) ** 2)
    train, sess = tf.train.GradientDescentOptimizer(0.01).minimize(loss), tf.Session()
    sess.run(tf.global_variables_initializer())
    feed = {x: np.ones((32, 8), np.float32), labels: np.ones((32, 1), np.float32)}
    return lambda n: sess.run([train, loss], feed)


def larger_training_steps() -> Step:
    """The network of benchmarks/engine.py: 784-128-10, with a batch of 64."""
    x, labels = tf.placeholder(tf.float32, [None, 784]), tf.placeholder(tf.int32, [None])
    logits = tf.layers.dense(tf.layers.dense(x, 128, tf.nn.relu), 10)
    loss = tf.losses.sparse_softmax_cross_entropy(labels, logits)
    train, sess = tf.train.GradientDescentOptimizer(0.01).minimize(loss), tf.Session()
    sess.run(tf.global_variables_initializer())
    numbers = np.random.default_rng(0)
    feed = {x: numbers.random((64, 784), np.float32), labels: np.arange(64, dtype=np.int32) % 10}
    return lambda n: sess.run([train, loss], feed)


def new_fetches() -> Step:
    """No pair of fetches comes twice in a million runs, so every run needs a new plan."""
    x = tf.placeholder(tf.float32)
    heads, sess = [x + n for n in range(1000)], tf.Session()
    return lambda n: sess.run([heads[n % 1000], heads[n // 1000 % 1000]], {x: n})


def rebuilt_graphs() -> Step:
    def step(n: int) -> object:
        with tf.Graph().as_default(), tf.Session() as sess:
            return sess.run(tf.constant(n) * 2)

    return step


TRAINING = [training_steps, larger_training_steps]
WORKLOADS = [same_runs, alternating_runs, *TRAINING, new_fetches, rebuilt_graphs]


def microseconds_per_run(workload: Callable[[], Step]) -> tuple[float, float]:
    """Unwatched, and what watching adds: medians of processor time over samples taken in turn."""
    tf.disable_v2_behavior()
    step, numbers, recording = workload(), itertools.count(), record()

    def sample() -> float:
        start = time.process_time()
        for n in itertools.islice(numbers, RUNS_PER_SAMPLE):
            step(n)
        return (time.process_time() - start) / RUNS_PER_SAMPLE * 1e6

    plain, added = [], []
    for _ in range(SAMPLES):
        plain.append(sample())
        with recording:
            added.append(sample() - plain[-1])
    return statistics.median(plain), statistics.median(added)


def megabytes_held(workload: Callable[[], Step], runs: int) -> tuple[float, int]:
    """How much the process has grown, and how many runs the recording has kept."""
    tf.disable_v2_behavior()
    step, process = workload(), psutil.Process()
    before = process.memory_info().rss
    with record() as recording:
        for n in range(runs):
            step(n)
    gc.collect()
    assert diagnose(recording).counts.runs == runs == len(recording.runs) + recording.dropped
    return (process.memory_info().rss - before) / 1e6, len(recording.runs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--memory", action="store_true")
    parser.add_argument("--runs", type=int, default=1_000_000, help="for --memory")
    arguments = parser.parse_args()
    within_limits = True
    for workload in WORKLOADS:
        if arguments.memory and workload is larger_training_steps:
            continue  # its runs are recorded as the small ones are, and take much longer
        name = workload.__name__.replace("_", " ")
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            if arguments.memory:
                held, kept = fresh.submit(megabytes_held, workload, arguments.runs).result()
                holds = held < MOST_MEGABYTES
                figures = f"{held:5.0f} MB after {arguments.runs:,} runs, {kept:,} of them kept"
            else:
                plain, added = fresh.submit(microseconds_per_run, workload).result()
                holds = workload not in TRAINING or 1 + added / plain <= MOST_SLOWDOWN_OF_TRAINING
                figures = f"{plain:6.1f} µs unwatched, {added:+5.1f} µs ({1 + added / plain:.2f}×)"
        print(f"{name:22} {figures}{'' if holds else '  OVER THE LIMIT'}", flush=True)
        within_limits &= holds
    return 0 if within_limits else 1


if __name__ == "__main__":
    sys.exit(main())
