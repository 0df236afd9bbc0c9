"""Graphs for the tests of pictures and widgets."""

import random
from types import SimpleNamespace

import numpy as np

import minigraph.compat.v1 as tf
from minigraph.observe import record

HOSTILE = ["a\"b'c", "<script>alert(1)</script>", "back\\slash\\N", "节点", "a&amp;b", "]]>$x{y}"]


def diamond():
    """x → square → y, and square → z."""
    with tf.Graph().as_default() as graph:
        x = tf.placeholder(tf.float32, [], name="x")
        square = tf.square(x, name="square")
        y = tf.negative(square, name="y")
        z = tf.sqrt(square, name="z")
    return SimpleNamespace(graph=graph, x=x, square=square, y=y, z=z)


def network(layers=2, scoped=True):
    """Dense layers, trained with Adam."""
    sizes = [4, *[8] * (layers - 1), 3]
    with tf.Graph().as_default() as graph:
        x = tf.placeholder(tf.float32, [None, 4], name="x")
        labels = tf.placeholder(tf.float32, [None, 3], name="labels")
        value = x
        for layer in range(layers):
            shape = sizes[layer : layer + 2]
            with tf.name_scope(f"layer{layer + 1}" if scoped else ""):
                w = tf.Variable(tf.random_normal(shape), name="w")
                b = tf.Variable(tf.zeros(shape[1:]), name="b")
                value = tf.nn.relu(tf.matmul(value, w) + b)
        loss = tf.reduce_mean(tf.square(value - labels), name="loss")
        train = tf.train.AdamOptimizer().minimize(loss)
        init = tf.global_variables_initializer()
    feeds = {x: np.ones((5, 4)), labels: np.ones((5, 3))}
    return SimpleNamespace(graph=graph, loss=loss, train=train, init=init, feeds=feeds)


def control_flow():
    with tf.Graph().as_default() as graph:
        n = tf.placeholder(tf.int32, [], name="n")
        start = tf.cond(n > 0, lambda: n * 2, lambda: -n)
        end = tf.while_loop(lambda i: i < 10, lambda i: i + 1, [start])
    return SimpleNamespace(graph=graph, n=n, end=end)


def neuron():
    with tf.Graph().as_default() as graph:
        x = tf.placeholder(tf.float32, [], name="x")
        w, b = tf.Variable(2.0, name="w"), tf.Variable(1.0, name="b")
        loss = tf.square(tf.sigmoid(w * x + b) - 1.0, name="loss")
        gradients = tf.gradients(loss, [w, b])
    calls = [([w.initializer, b.initializer], {}), ([loss, gradients], {x: 0.3})]
    return SimpleNamespace(graph=graph, calls=calls)


def loop_with_cond():
    """Eight passes. The odd ones add 1.0 to 2.0 and what follows, the even ones multiply by 10."""

    def body(i, total):
        times = lambda: tf.multiply(total, 10.0, name="times")  # noqa: E731
        return i + 1, tf.cond(i % 2 > 0, times, lambda: tf.add(total, 1.0, name="plus"))

    with tf.Graph().as_default() as graph:
        ends = tf.while_loop(lambda i, total: i < 8, body, [0, 2.0])
    return recorded(graph, (ends, {}))


def long_sum():
    """More steps than a run keeps. The sum is 499500."""
    with tf.Graph().as_default() as graph:
        ends = tf.while_loop(
            lambda i, total: i < 1000, lambda i, total: (i + 1, tf.add(total, i, "sum")), [0, 0]
        )
    return recorded(graph, (ends, {}))


def chain(length):
    with tf.Graph().as_default() as graph:
        value = tf.constant(1.0, name="start")
        for _ in range(length - 1):
            value = tf.negative(value)
    return SimpleNamespace(graph=graph, end=value)


def tangle(size, seed=0, scopes=("",)):
    """Each node adds two random earlier ones, in a random scope."""
    choose = random.Random(seed).choice
    with tf.Graph().as_default() as graph:
        values = [tf.constant(0.0), tf.constant(0.0)]
        while len(values) < size:
            with tf.name_scope(choose(scopes)):
                values.append(choose(values[-5:]) + choose(values))
    return SimpleNamespace(graph=graph, values=values)


def hostile():
    """Nodes whose names and values would be markup if they were not escaped."""
    with tf.Graph().as_default() as graph:
        fetches = [tf.identity(tf.constant(text), name=text) for text in HOSTILE]
    return SimpleNamespace(graph=graph, fetches=fetches)


def recorded(graph, *calls):
    """A recording of one session making calls of (fetches, feeds)."""
    with record() as recording, tf.Session(graph=graph) as sess:
        for fetches, feeds in calls:
            sess.run(fetches, feeds)
    return recording
