"""Time minigraph against bare NumPy and, where it is installed, real TensorFlow.

    python benchmarks/engine.py [speed] [growth] [memory]

The contestants of a row take turns, and a figure is the median of their ratios in each turn, so
a machine that gets busier or quieter slows both sides of a ratio alike.
"""

import gc
import importlib
import importlib.util
import os
import statistics
import subprocess
import sys
import tracemalloc
from collections.abc import Callable
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

import minigraph.compat.v1 as minigraph
from minigraph.core.executor import run_steps
from minigraph.core.plan import Plan
from minigraph.core.quick import RUNS_BEFORE_GENERATING

Work = Callable[[], Any]
FOUR = np.arange(4, dtype=np.float32)
TURNS = 21
SECONDS_PER_TURN = 0.04


def chain(x: Any, length: int, scale: Any = 0.999, shift: Any = 0.001) -> Any:
    """The same code serves tensors and arrays. `x * 0.999` builds two nodes: Const and Mul."""
    for _ in range(length // 2):
        x = x * scale + shift
    return x


def reused(
    tf: Any, value: np.ndarray, build: Callable[[Any], Any], warm_ups: int = RUNS_BEFORE_GENERATING
) -> Work:
    """One more run of a plan. After the usual `warm_ups`, minigraph's is on the quick path."""
    with tf.Graph().as_default():
        x = tf.placeholder(tf.float32, [None, *value.shape[1:]])
        y = build(x)
        session = tf.Session()
        session.run(tf.global_variables_initializer())
    for _ in range(warm_ups):
        session.run(y, {x: value})
    return lambda: session.run(y, {x: value})


def one_run(tf: Any) -> Work:
    return reused(tf, FOUR, lambda x: x * 2) if tf else lambda: FOUR * 2


def long_chain(tf: Any) -> Work:
    if tf:
        return reused(tf, FOUR, lambda x: chain(x, 1000))
    scale, shift = np.array(0.999, np.float32), np.array(0.001, np.float32)  # NumPy at its fastest
    return lambda: chain(FOUR, 1000, scale, shift)


def long_chain_in_the_loop(tf: Any) -> Work | None:
    if tf is not minigraph:
        return None if tf else long_chain(None)
    with tf.Graph().as_default():
        x = tf.placeholder(tf.float32, [None])
        plan = Plan({}, [chain(x, 1000)], {x})
    return lambda: run_steps(plan, {x: FOUR})


def from_scratch(tf: Any) -> Work | None:
    def work() -> None:
        with tf.Graph().as_default(), tf.Session() as session:
            x = tf.placeholder(tf.float32, [None])
            session.run(x * 2, {x: FOUR})

    return work if tf else None


def building(tf: Any) -> Work | None:
    def work() -> None:
        with tf.Graph().as_default():
            chain(tf.placeholder(tf.float32, [None]), 500)

    return work if tf else None


def big_matmul(tf: Any) -> Work:
    matrix = np.random.default_rng(0).random((1024, 1024), np.float32)
    return reused(tf, matrix, lambda x: tf.matmul(x, x)) if tf else lambda: matrix @ matrix


def training_step(tf: Any) -> Work | None:
    numbers = np.random.default_rng(0)
    images = numbers.random((64, 784), np.float32)
    labels = np.eye(10, dtype=np.float32)[numbers.integers(10, size=64)]

    def layer(x: Any, inputs: int, outputs: int) -> Any:
        weights = tf.Variable(tf.random_normal([inputs, outputs], stddev=0.05))
        return tf.matmul(x, weights) + tf.Variable(tf.zeros([outputs]))

    def build(x: Any) -> Any:
        logits = layer(tf.nn.relu(layer(x, 784, 128)), 128, 10)
        losses = tf.nn.softmax_cross_entropy_with_logits_v2(labels=labels, logits=logits)
        return tf.train.GradientDescentOptimizer(0.01).minimize(tf.reduce_mean(losses))

    return reused(tf, images, build) if tf else None


def importing(tf: Any) -> Work | None:
    if tf and tf is not minigraph:
        return None  # TensorFlow takes seconds, and the target is about NumPy
    name = "minigraph" if tf else "numpy"
    command = [sys.executable, "-c", f"import {name}"]
    return lambda: subprocess.run(command, check=True, capture_output=True)


class Row(NamedTuple):
    title: str
    prepare: Callable[[Any], Work | None]
    times_quicker: float | None = None  # the target against TensorFlow
    of_numpy: float | None = None  # the target against NumPy


ROWS = [
    Row("sess.run(x * 2) on 4 floats, reused", one_run, times_quicker=35),
    Row("chain of 1,000 small operations, reused", long_chain, of_numpy=1.05),
    Row("the same chain in the plain loop", long_chain_in_the_loop),
    Row("new graph, new session and one run", from_scratch, times_quicker=35),
    Row("building 1,000 operations", building, times_quicker=25),
    Row("1024 x 1024 matmul, fed", big_matmul, of_numpy=1.1),
    Row("training step, 784-128-10, batch 64", training_step, times_quicker=1.5),
    Row("import", importing, of_numpy=2),
]


def seconds_each(work: Work, calls: int) -> float:
    start = perf_counter()
    for _ in range(calls):
        work()
    return (perf_counter() - start) / calls


def take_turns(contestants: dict[Any, Work]) -> dict[Any, list[float]]:
    calls = {}
    for name, work in contestants.items():
        work()
        calls[name] = max(1, round(SECONDS_PER_TURN / seconds_each(work, 2)))
    times: dict[Any, list[float]] = {name: [] for name in contestants}
    for _ in range(TURNS):
        for name, work in contestants.items():
            # Nobody pays for the garbage of the one before, or for its threads still spinning.
            gc.collect()
            work()
            times[name].append(seconds_each(work, calls[name]))
    return times


def ratio(above: list[float], below: list[float]) -> float:
    return statistics.median(a / b for a, b in zip(above, below, strict=True))


def speed() -> None:
    engines: dict[str, Any] = {"minigraph": minigraph, "numpy": None}
    if importlib.util.find_spec("tensorflow"):
        os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
        tensorflow = engines["tensorflow"] = importlib.import_module("tensorflow.compat.v1")
        tensorflow.disable_v2_behavior()
        tensorflow.logging.set_verbosity(tensorflow.logging.ERROR)
        print(f"TensorFlow {tensorflow.__version__}, NumPy {np.__version__}")
        gc.freeze()  # or each collection walks TensorFlow's own million objects
    print(
        f"{'':42}{'minigraph':>12}{'TensorFlow / minigraph':>25}{'minigraph / NumPy':>20}  target"
    )
    for row in ROWS:
        prepared = {name: row.prepare(engine) for name, engine in engines.items()}
        contestants = {name: work for name, work in prepared.items() if work}
        times = take_turns(contestants)
        ours = times["minigraph"]
        faster = ratio(times["tensorflow"], ours) if "tensorflow" in times else None
        slower = ratio(ours, times["numpy"]) if "numpy" in times else None
        print(
            f"{row.title:42}{statistics.median(ours) * 1e6:9,.1f} µs"
            f"{shown(faster):>25}{shown(slower):>20}  {verdict(row, faster, slower)}"
        )


def shown(figure: float | None) -> str:
    return "-" if figure is None else f"{figure:.2f}"


def verdict(row: Row, faster: float | None, slower: float | None) -> str:
    if row.times_quicker and faster:
        outcome = "met" if faster >= row.times_quicker else "MISSED"
        return f"{row.times_quicker} times quicker: {outcome}"
    if row.of_numpy and slower:
        return f"{row.of_numpy} of NumPy: {'met' if slower <= row.of_numpy else 'MISSED'}"
    return ""


def phases(size: int) -> list[float]:
    """The seconds to build a graph of `size` nodes, to plan it, and to run it."""
    gc.collect()
    with minigraph.Graph().as_default(), minigraph.Session() as session:
        marks = [perf_counter()]
        x = minigraph.placeholder(minigraph.float32, [None])
        y = chain(x, size // 2)
        for _ in range(2):
            marks.append(perf_counter())
            session.run(y, {x: FOUR})
        marks.append(perf_counter())
    build, first_run, run = np.diff(marks)
    return [build, first_run - run, run]


def growth() -> None:
    factors = {}
    # Off is how `timeit` measures. On, Python's full collections begin between the two sizes.
    for collector, switch in {"off": gc.disable, "on": gc.enable}.items():
        switch()
        turns = np.array([[phases(10_000), phases(100_000)] for _ in range(5)])
        factors[collector] = np.median(turns[:, 1] / turns[:, 0], axis=0)
    for index, phase in enumerate(["building", "planning", "running"]):
        figures = [f"{each[index]:.1f} with the collector {name}" for name, each in factors.items()]
        print(f"{phase} at 100,000 operations / at 10,000: {', '.join(figures)}")

    def beside_a_huge_graph(x: Any) -> Any:
        chain(x, 50_000)
        return x * 2

    huge = reused(minigraph, FOUR, beside_a_huge_graph)
    times = take_turns({"huge": huge, "small": one_run(minigraph)})
    factor = ratio(times["huge"], times["small"])
    print(f"a small run in a huge graph / in a small one: {factor:.2f}")


def traced_megabytes(work: Work) -> tuple[float, float]:
    """What `work` leaves behind, and its peak."""
    gc.collect()
    tracemalloc.start()
    work()
    gc.collect()
    left, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return left / 1e6, peak / 1e6


def memory() -> None:
    for path, warm_ups in {"plain loop": 0, "quick path": RUNS_BEFORE_GENERATING}.items():
        big = reused(minigraph, np.ones(2_000_000, np.float32), lambda x: chain(x, 200), warm_ups)
        print(f"peak of 200 operations on 8 MB arrays, {path}: {traced_megabytes(big)[1]:.1f} MB")
    small = one_run(minigraph)
    left = traced_megabytes(lambda: seconds_each(small, 1_000_000))[0]
    print(f"left by 1,000,000 runs: {left:.2f} MB")
    with minigraph.Graph().as_default(), minigraph.Session() as session:
        x = minigraph.constant(1.0)
        fetches = [x + x for _ in range(100_000)]
        left = traced_megabytes(lambda: [session.run(fetch) for fetch in fetches])[0]
    print(f"left by 100,000 runs with new fetches each: {left:.2f} MB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, growth, memory)}
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"Unknown part {', '.join(unknown)}. Choose from {', '.join(parts)}.")
    for name in sys.argv[1:] or parts:
        parts[name]()
