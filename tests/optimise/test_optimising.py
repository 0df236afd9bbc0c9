"""The optimising session gives the plain session's results, and says what it left out."""

import random

import numpy as np
import pytest

from minigraph.observe import Hook, record
from minigraph.optimise import Draft, fold_constants, optimising_session


def run_of(sess, fetches, feeds=None):
    with record() as recording:
        result = sess.run(fetches, feeds)
    return result, recording.runs[-1]


def test_it_folds_merges_and_removes(tf):
    x = tf.placeholder(tf.float32, name="x")
    six = tf.multiply(tf.add(0.5, 1.5, name="two"), 3.0, name="six")
    left, right = tf.sin(x, name="left"), tf.sin(tf.multiply(x, 1.0, name="same"), name="right")
    y = tf.multiply(tf.add(left, right, name="sum"), six, name="y")
    result, run = run_of(tf.Session("optimising"), y, {x: 2.0})
    assert result == tf.Session().run(y, {x: 2.0})
    assert run.executed == [step.op for step in run.steps] == ["left", "sum", "y"]
    changes = {name: run.plan.optimised[name] for name in ["two", "six", "same", "same/y", "right"]}
    assert changes == {
        "two": ("folded", "six"),
        "six": ("folded", "six"),
        "same": ("removed", "x"),
        "same/y": ("removed", ""),
        "right": ("merged", "left"),
    }
    assert run.why("right").endswith("it was merged with left, which computes the same.")
    assert (run.fed, run.pruned, run.skipped, len(run.optimised)) == (["x"], [], [], 8)
    assert run_of(tf.Session(), y, {x: 2.0})[1].optimised == []


def test_a_fed_constant_is_no_constant(tf):
    one, x = tf.constant(1.0), tf.placeholder(tf.float32)
    fetches, sess = [one + 1, x * one, x * 1.0], tf.Session("optimising")
    assert sess.run(fetches, {x: 3}) == [2, 3, 3]
    assert sess.run(fetches, {x: 3, one: 5}) == [6, 15, 3]


def test_state_and_control_dependencies_are_kept(tf):
    count = tf.Variable(0)
    with tf.control_dependencies([count.assign_add(1), count.assign_add(1)]):
        after = tf.identity(tf.constant(1) + 1)
    draws, sess = [tf.random_normal([]), tf.random_normal([])], tf.Session("optimising")
    sess.run(count.initializer)
    assert (sess.run(after), sess.run(after), sess.run(count)) == (2, 2, 4)
    assert len({*sess.run(draws), *sess.run(draws)}) == 4


def test_an_error_still_names_its_node(tf):
    bad = tf.floordiv(1, 0, name="bad")
    with pytest.raises(tf.errors.InvalidArgumentError) as caught:
        tf.Session("optimising").run(bad + 1)
    assert caught.value.op is bad.op


def test_results_share_no_memory(tf):
    x, fed = tf.placeholder(tf.float32), np.ones(3, np.float32)
    fetches, sess = [x * 1, -x, -x, tf.ones([3]) + 1], tf.Session("optimising")
    for _ in range(20):  # the later runs take the quick path
        results = sess.run(fetches, {x: fed})
        assert [each.tolist() for each in results] == [[1] * 3, [-1] * 3, [-1] * 3, [2] * 3]
        for each in results:
            each += 10
        assert results[1].tolist() == [9] * 3 and fed.tolist() == [1] * 3


def test_hooks_see_only_what_runs(tf):
    class Types(Hook):
        def on_op_end(self, op, outputs):
            seen.append(op.type)

    seen, x = [], tf.placeholder(tf.float32)
    with Types():
        tf.Session("optimising").run(x + tf.sqrt(4.0), {x: 1})
    assert seen == ["AddV2"]


def test_a_learners_own_pass(tf):
    def cancel_negations(draft):
        for op in draft.ops:
            if op.type == "Neg" and (inner := draft.inputs(op)[0].op).type == "Neg":
                draft.remove(op, draft.inputs(inner)[0])

    x = tf.placeholder(tf.float32)
    y = tf.exp(tf.negative(-x), name="y") * tf.constant(1.0) ** 2
    result, run = run_of(optimising_session([cancel_negations, fold_constants]), y, {x: 0})
    assert (result, run.executed) == (1, ["y", y.op.name])


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda draft: draft.merge(*draft.ops[1:]), "Keep the earlier"),
        (lambda draft: draft.fold(draft.ops[1], np.float32(1)), "needs a list of 1"),
        (lambda draft: draft.remove(draft.ops[1], draft.ops[0]), "needs the tensor"),
        (lambda draft: [draft.fold(op, [1]) for op in draft.ops[:1] * 2], "still to run"),
    ],
)
def test_a_pass_that_misuses_the_draft_is_told_how(mistake, words, tf):
    with pytest.raises(ValueError, match=words):
        optimising_session([mistake]).run(tf.exp(tf.exp(1.0)))


def test_passes_come_in_a_list():
    with pytest.raises(TypeError, match="list of functions"):
        optimising_session(fold_constants)


SPECIAL = [0.0, -0.0, 1.0, 1.0, 0.0, 2.0, np.inf, -np.inf, np.nan]
SHAPES = [(), (), (3,), (1, 3), (2, 3), (2, 1)]


def random_program(tf, rng):
    def array(shape):
        if rng.random() < 0.6:
            return np.full(shape, rng.choice(SPECIAL), np.float32)
        return np.float32(rng.choices(SPECIAL, k=int(np.prod(shape)))).reshape(shape)

    w = tf.Variable(array((3,)))
    feeds = {tf.placeholder(tf.float32, shape): array((3,)) for shape in (None, [3], [None])}
    tensors, made = [*feeds, w.read_value()], []
    builders = [
        *(tf.add, tf.subtract, tf.multiply, tf.multiply, tf.divide, tf.maximum),
        lambda a, b: tf.identity(a),
        lambda a, b: tf.reduce_sum(a, keepdims=True),
        lambda a, b: tf.reduce_sum(a),
        lambda a, b: a + tf.random_uniform([], seed=1),
        lambda a, b: w.assign_add(tf.ones([3]) * tf.reduce_max(a)),
        lambda a, b: w * a,
        lambda a, b: tf.cast(tf.cast(a > b, tf.int32) + 0, tf.float32),
        lambda a, b: tf.cond(tf.reduce_sum(a) > 0, lambda: b * 1, lambda: b - a),
        lambda a, b: tf.split(tf.zeros([2, 3]) + a, 2)[1],
    ]
    for _ in range(25):
        tensors.append(tf.constant(array(rng.choice(SHAPES))))
        is_a_twin = made and rng.random() < 0.25
        made.append(
            rng.choice(made) if is_a_twin else (rng.choice(builders), rng.choices(tensors, k=2))
        )
        build, inputs = made[-1]
        with tf.control_dependencies(rng.choices(tensors, k=rng.random() < 0.1)):
            tensors.append(build(*inputs))
    for tensor in rng.sample(tensors, 3):
        if tensor.shape.is_fully_defined():
            feeds[tensor] = array(tensor.shape.as_list())
    return w, [*rng.sample(tensors, 25), rng.choice(tensors).op, w], feeds


@pytest.mark.parametrize("seed", range(60))
def test_random_programs_give_the_plain_sessions_results(seed, tf):
    w, fetches, feeds = random_program(tf, random.Random(seed))
    plain, optimising = tf.Session(), tf.Session("optimising")
    plain.run(w.initializer), optimising.run(w.initializer)
    for _ in range(18):
        for wanted, found in zip(
            plain.run(fetches, feeds), optimising.run(fetches, feeds), strict=True
        ):
            assert (type(found), repr(found)) == (type(wanted), repr(wanted))
    (_, run), (_, as_written) = (run_of(sess, fetches, feeds) for sess in (optimising, plain))
    assert sorted(run.executed + run.optimised) == sorted(as_written.executed)


def test_a_fold_that_is_refused_leaves_the_draft_as_it_was(tf):
    count = tf.Variable(1.0, name="count")
    root = tf.sqrt(4.0, name="root")
    draft = Draft([count * root])
    before = draft.ops
    with pytest.raises(ValueError, match="'count' is a variable"):
        draft.fold(count.op, [np.float32(1)])
    with pytest.raises(ValueError, match="could not convert"):
        draft.fold(root.op, ["two"])
    assert draft.ops == before and not draft.folded
