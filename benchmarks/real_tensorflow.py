"""What watching the real TensorFlow adds to the runs after a plan's first, traced ones.

    python benchmarks/real_tensorflow.py

Each figure is watched time over unwatched time, as the median of pairs of samples taken in turns.
The exit status is 1 if one is above 1.25.
"""

import statistics
import sys
import time
from collections.abc import Callable

import numpy as np
import tensorflow as tf

from minigraph.observe import record

LIMIT = 1.25
RUNS_PER_SAMPLE, SAMPLES = 100, 40
v1 = tf.compat.v1
Step = Callable[[], object]


def tiny_run() -> Step:
    with tf.Graph().as_default():
        x = v1.placeholder(tf.float32)
        y, session = x * x + 1, v1.Session()
    return lambda: session.run(y, {x: 3.0})


def training_run() -> Step:
    with tf.Graph().as_default():
        x, labels = v1.placeholder(tf.float32, [None, 64]), v1.placeholder(tf.float32, [None, 1])
        hidden = tf.nn.relu(x @ tf.Variable(tf.random.normal([64, 32])))
        loss = tf.reduce_mean((hidden @ tf.Variable(tf.zeros([32, 1])) - labels) ** 2)
        train, session = v1.train.AdamOptimizer().minimize(loss), v1.Session()
        session.run(v1.global_variables_initializer())
    feeds = {x: np.ones((32, 64), np.float32), labels: np.ones((32, 1), np.float32)}
    return lambda: session.run([train, loss], feeds)


def tiny_call() -> Step:
    function, x = tf.function(lambda x: x * x + 1), tf.constant(3.0)
    return lambda: function(x)


def keras_step() -> Step:
    layers = tf.keras.layers
    model = tf.keras.Sequential([layers.Conv2D(4, 3), layers.Flatten(), layers.Dense(1)])
    model.compile("sgd", "mse")
    images, labels = tf.zeros([8, 8, 8, 1]), tf.zeros([8, 1])
    model(images)
    step = tf.function(model.train_step)
    return lambda: step((images, labels))


def seconds(step: Step) -> float:
    start = time.perf_counter()
    for _ in range(RUNS_PER_SAMPLE):
        step()
    return (time.perf_counter() - start) / RUNS_PER_SAMPLE


def measure(make: Callable[[], Step]) -> tuple[float, float]:
    """The unwatched time of a run, and the ratio."""
    recording = record(engine=tf)
    with recording:
        step = make()
        seconds(step)  # these include the traced runs
    plain, ratios = [], []
    for _ in range(SAMPLES):
        plain.append(seconds(step))
        with recording:
            ratios.append(seconds(step) / plain[-1])
    assert recording.counts.runs >= RUNS_PER_SAMPLE * SAMPLES
    return statistics.median(plain), statistics.median(ratios)


def main() -> int:
    print(f"TensorFlow {tf.__version__}")
    worst = 0.0
    for make in (tiny_run, training_run, tiny_call, keras_step):
        plain, ratio = measure(make)
        worst = max(worst, ratio)
        print(f"{make.__name__:14} {plain * 1e6:7.0f} µs unwatched   {ratio:.2f}× watched")
    return int(worst > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
