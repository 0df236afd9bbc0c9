"""Many branches, and branches inside branches."""

import pytest

import minigraph
from minigraph.ops.bodies import MAX_DEPTH


@pytest.mark.parametrize("count", [3, 9, 200])
def test_case_takes_the_first_true_branch_however_many_there_are(tf, count):
    n, x = tf.placeholder(tf.int32, []), tf.constant(2.0)
    y = tf.case([(n <= i, lambda i=i: x * i) for i in range(count)], default=lambda: -x)
    [slope], sess = tf.gradients(y, x), tf.Session()
    for chosen in range(0, count, max(count // 25, 1)):
        assert sess.run([y, slope], {n: chosen}) == [2 * chosen, chosen]
    assert sess.run([y, slope], {n: count - 1}) == [2 * count - 2, count - 1]
    assert sess.run([y, slope], {n: count}) == [-2, -1]


def test_a_long_case_works_eagerly_too():
    n = minigraph.constant(777)
    assert minigraph.case([(n == i, lambda i=i: i) for i in range(1000)], exclusive=True) == 777


def test_the_branches_of_a_case_may_give_a_list_of_one(tf):
    n = tf.constant(1)
    y = tf.case([(tf.equal(n, i), lambda i=i: [n + i]) for i in range(3)], lambda: [n])
    assert tf.Session().run(y) == 2


def conds(tf, x, depth):
    return tf.cond(x > 0, lambda: conds(tf, x, depth - 1), lambda: -x) if depth else x * 3


def loops(tf, x, depth):
    if not depth:
        return x * 3
    return tf.while_loop(lambda v: v < 2, lambda v: loops(tf, v, depth - 1), [x])


@pytest.mark.parametrize("nest", [conds, loops])
def test_nesting_works_to_the_limit_and_is_a_clear_error_beyond(tf, nest):
    x = tf.constant(1.0)
    with pytest.raises(ValueError, match=rf"(?s)at most {MAX_DEPTH} deep.*test_nesting.*tf\.case"):
        nest(tf, x, 5000)
    assert tf.Session().run(nest(tf, x, MAX_DEPTH)) == 3


@pytest.mark.slow
def test_the_deepest_branch_has_a_gradient(tf):
    x = tf.constant(1.0)
    assert tf.Session().run(tf.gradients(conds(tf, x, MAX_DEPTH), x)) == [3]


def test_a_branch_that_updates_counts_as_an_update_after_another_one(tf):
    a, b = tf.Variable(0.0), tf.Variable(0.0)
    bump = tf.cond(a.assign_add(1.0) > 0, lambda: b.assign_add(1.0), lambda: 0.0)
    sess = tf.Session()
    sess.run(tf.global_variables_initializer())
    assert sess.run(bump + b) == 2  # what waits for an update of `b` reads it afterwards
