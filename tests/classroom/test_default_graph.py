"""A teacher's check, written with no thought of where the answer builds its graph."""

import numpy as np
import pytest

import minigraph.compat.v1 as tf
from minigraph.classroom import exercise

pytestmark = pytest.mark.usefixtures("graph_mode")


@pytest.fixture
def graph_mode():
    tf.disable_eager_execution()


def test_the_check_has_an_empty_graph_while_the_answer_has_the_notebooks():
    sizes = []

    @exercise
    def doubled(attempt):
        sizes.append(len(tf.get_default_graph().get_operations()))
        tf.constant(0, name="mine")
        attempt.expect(attempt.call(3.0), 6.0)
        sizes.append(len(tf.get_default_graph().get_operations()) - 1)

    x = tf.placeholder(tf.float32)
    assert doubled.judge(lambda value: tf.Session().run(x * 2, {x: value})).passed
    assert set(sizes) == {0}
    assert tf.get_default_graph().get_operations() == [x.op]
    assert (x * 2).name == "mul:0"


def test_a_plain_session_in_the_check_finds_the_answers_own_graph():
    @exercise
    def five(attempt):
        tensor = attempt.call()
        attempt.expect(tf.Session().run(tensor), 5)

    def answer():
        with tf.Graph().as_default():
            return tf.constant(5)

    assert five.judge(answer).passed


def test_building_above_does_not_hide_the_size_of_the_graph(course):
    x = tf.placeholder(tf.float32)
    short, long = x * 2, (x + 0) * 1 * 2
    verdicts = [
        course.judge("doubled", lambda values, y=y: tf.Session().run(y, {x: values}))
        for y in (short, long)
    ]
    assert verdicts[0].passed
    assert "You built 6 operations for 100 inputs; 3 are enough." in verdicts[1].message


def test_a_named_graph_in_a_plain_session_is_wrong_here_as_in_the_notebook(course):
    with tf.Graph().as_default():
        x = tf.placeholder(tf.float32)
    assert not course.judge("doubled", lambda values: tf.Session().run(x * 2, {x: values})).passed


def test_sizes_and_rates_differ_in_every_trial():
    drawn = []
    varied = exercise(lambda attempt: drawn.append((attempt.size(3, 5), attempt.rate(0.01, 0.1))))
    for seed in range(20):
        drawn.clear()
        varied.judge(None, seed)
        sizes, rates = zip(*drawn, strict=True)
        assert sizes == (3, 4, 5) and 0.01 < rates[0] < rates[1] < rates[2] < 0.1


def test_past_its_limit_require_computed_gives_the_benefit_of_the_doubt():
    @exercise(trials=1)
    def same(attempt):
        attempt.require_computed(attempt.call())

    def passing_on(size):
        return lambda: tf.Session().run(tf.constant(np.linspace(1, 2, size)) * 1)

    assert [same.judge(passing_on(size)).passed for size in (10_000, 10_001)] == [False, True]
