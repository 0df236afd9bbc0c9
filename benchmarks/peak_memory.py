"""`run.peak_bytes` against what `tracemalloc` measures for the same run, unwatched.

The exit status is 1 if one of them is more than 20% off.
"""

import sys
import tracemalloc
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import minigraph.compat.v1 as tf
from minigraph.observe import record

MOST_OFF = 0.2
ACTIVATIONS = ["tanh", "relu", "relu6", "leaky_relu", "elu", "sigmoid", "softplus", "softsign"]
ACTIVATIONS += ["softmax", "log_softmax"]
Workload = tuple[str, Any, dict[Any, np.ndarray]]


def chain(activation: Callable[[Any], Any]) -> Workload:
    x = y = tf.placeholder(tf.float32, [1000, 1000])
    for _ in range(5):
        y = activation(y)
    return f"a chain of {activation.__name__}", y, {x: np.ones((1000, 1000), np.float32)}


def network(activation: Callable[[Any], Any], batch: int, width: int) -> Iterator[Workload]:
    x = y = tf.placeholder(tf.float32, [None, width])
    labels = tf.placeholder(tf.int32, [None])
    for _ in range(4):
        y = tf.layers.dense(y, width, activation)
    logits = tf.layers.dense(y, 10)
    loss = tf.losses.sparse_softmax_cross_entropy(labels, logits)
    feeds = {x: np.ones((batch, width), np.float32), labels: np.zeros(batch, np.int32)}
    name = f"{activation.__name__} network, batch {batch}, width {width}"
    yield f"{name}: inference", logits, feeds
    yield f"{name}: gradient descent", tf.train.GradientDescentOptimizer(0.1).minimize(loss), feeds
    yield f"{name}: Adam", tf.train.AdamOptimizer().minimize(loss), feeds


def workloads() -> Iterator[Workload]:
    for name in ACTIVATIONS:
        yield chain(getattr(tf.nn, name))
    for activation in (tf.tanh, tf.nn.relu, tf.sigmoid):
        yield from network(activation, batch=4000, width=128)
    yield from network(tf.nn.relu, batch=256, width=1024)
    x = tf.placeholder(tf.float32, [1000, 1000])
    views = tf.reduce_sum(tf.transpose(tf.reshape(x + 1, [100, -1]))[::2] * 2)
    yield "views, fed as float64", views, {x: np.ones((1000, 1000))}
    yield "dropout", tf.nn.dropout(x, rate=0.5), {x: np.ones((1000, 1000), np.float32)}
    for draw in (tf.random_uniform, tf.random_normal, tf.truncated_normal):
        for dtype in (tf.float32, tf.float64):
            total = tf.reduce_sum(draw([1000, 1000], dtype=dtype))
            yield f"{draw.__name__} of {dtype.name}", total, {}
    for dtype in (tf.int32, tf.int64):
        total = tf.reduce_sum(tf.random_uniform([1000, 1000], 0, 9, dtype))
        yield f"random_uniform of {dtype.name}", total, {}


def main() -> int:
    tf.disable_v2_behavior()
    worst = 0.0
    for name, fetch, feeds in workloads():
        with tf.Session() as sess:
            sess.run(tf.global_variables_initializer())
            with record() as recording:
                sess.run(fetch, feeds)
            tracemalloc.start()
            sess.run(fetch, feeds)
            _, traced = tracemalloc.get_traced_memory()
            tracemalloc.stop()
        ratio = (recording.runs[-1].peak_bytes or 0) / traced
        worst = max(worst, abs(ratio - 1))
        print(f"{name:58} {traced / 1e6:5.1f} MB traced, peak_bytes {ratio:.2f} of it")
    print(f"At most {worst:.0%} off.")
    return int(worst > MOST_OFF)


if __name__ == "__main__":
    sys.exit(main())
