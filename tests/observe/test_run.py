"""The record of one run: states, reasons, steps and previews."""

import collections

import numpy as np
import pytest

from minigraph.observe import plan_run, record


@pytest.fixture
def sess(tf):
    """x → double → y ← one, and `other` on the side."""
    x = tf.placeholder(tf.float32, name="x")
    double = tf.add(x, x, name="double")
    tf.add(double, tf.constant(1.0, name="one"), name="y")
    tf.square(x, name="other")
    return tf.Session()


def run_of(sess, fetches, feeds=None, raises=(), detail=20):
    with record(detail) as recording:
        if raises:
            with pytest.raises(raises):
                sess.run(fetches, feeds)
        else:
            sess.run(fetches, feeds)
    [run] = recording.runs
    return run


@pytest.mark.parametrize("detail", [0, 20])
def test_every_operation_has_one_state(sess, detail):
    run = run_of(sess, "y:0", {"x:0": 2}, detail=detail)
    assert (run.executed, run.fed, run.pruned) == (["double", "one", "y"], ["x"], ["other"])
    assert (run.skipped, run.planned, run.failed, run.error) == ([], [], None, None)
    assert (run.session, run.index, run.graph_size, run.plan_reused) == (1, 0, 5, False)
    assert run.filename == __file__
    assert repr(run) == "<Run 0 of 'y:0': 3 executed, 1 fed, 1 pruned>"


def test_reasons_follow_the_path_to_the_fetch(sess):
    run = run_of(sess, "y:0", {"x:0": 2})
    assert run.why("double") == "double ran because the fetch y needs it: double → y."
    assert run.why("y") == "y ran because it is fetched."
    assert run.why("x") == "x did not run because its value is fed."
    assert run.why("other") == "other is pruned because no fetch needs it."
    assert (run.path("one"), run.path("other")) == (["one", "y"], [])
    assert (run.next_hop("one"), run.next_hop("y")) == ("y", None)


def test_a_feed_cuts_off_what_is_above_it(sess):
    run = run_of(sess, "y:0", {"double:0": 2, "other:0": 0})
    assert (run.fed, run.pruned) == (["double", "other"], ["x"])
    assert run.why("x") == "x is pruned because feeding double cuts it off: x → double."
    assert run.why("other").endswith("though no fetch needs it.")


def test_a_long_path_is_shortened_in_the_sentence_only(tf):
    y = tf.constant(1.0, name="start")
    for _ in range(50):
        y = -y
    run = run_of(tf.Session(), y)
    assert len(run.path("start")) == 51
    assert run.why("start").endswith("Neg_3 → … → Neg_49.")


@pytest.mark.parametrize("detail", [0, 20])
def test_a_failure_skips_the_rest(tf, sess, detail):
    run = run_of(sess, "y:0", raises=tf.errors.InvalidArgumentError, detail=detail)
    assert (run.failed, run.executed, run.skipped) == ("x", [], ["double", "one", "y"])
    assert run.why("x").startswith("x failed with InvalidArgumentError: You must feed")
    assert run.why("y") == "y was skipped because the run stopped at x."
    assert run.result is None


def test_a_run_that_is_refused_is_recorded_too(sess):
    bad_feed = run_of(sess, "y:0", {"x:0": "text"}, raises=ValueError)
    assert (bad_feed.failed, bad_feed.executed) == ("x", [])
    bad_fetch = run_of(sess, [3], raises=TypeError)
    assert (bad_fetch.fetches, bad_fetch.failed, len(bad_fetch.pruned)) == (["3"], None, 5)


def test_later_operations_are_no_part_of_a_run(tf, sess):
    run = run_of(sess, "one:0")
    tf.constant(0, name="later")
    assert "later" not in run.states
    with pytest.raises(KeyError, match="not in the graph at the time"):
        run.why("later")


def test_a_plan_executes_nothing(sess):
    with record() as recording:
        run = plan_run(sess.graph, ["y:0"], ["x:0"])
    assert recording.counts.runs == 0
    assert (run.planned, run.executed, run.fed) == (["double", "one", "y"], [], ["x"])
    assert (run.fetches, run.feeds, run.result) == (["y:0"], {}, None)
    assert run.why("y") == "y will run because it is fetched."


def test_branches_and_iterations_are_counted(tf):
    n = tf.placeholder(tf.int32, [], name="n")

    def body(i):
        up, on = (lambda: tf.add(i, 1, name="up")), (lambda: tf.add(i, 1, name="on"))
        return tf.cond(i < 2, up, on, name="pick")

    loop, sess = tf.while_loop(lambda i: i < n, body, [0], name="loop"), tf.Session()
    five, two, none = (run_of(sess, loop, {n: count}) for count in (5, 2, 0))
    assert five.iterations == {"loop": 5}
    assert five.branches == {"loop/pick": {"true": 2, "false": 3}}
    assert five.executed.count("loop/pick/up") == 1
    assert two.why("loop/pick/on").endswith("loop/pick did not take its false branch.")
    assert (none.iterations, none.branches) == ({"loop": 0}, {})
    assert none.why("loop/pick/up").endswith("loop made no iteration.")


def test_steps_show_a_variable_before_and_after(tf):
    w = tf.Variable(1.0, name="w")
    bump, sess = w.assign_add(2.0, name="bump"), tf.Session()
    first = run_of(sess, w.initializer).steps[-1]
    assert (first.variable, str(first.before), str(first.after)) == ("w", "uninitialized", "1.0")
    run = run_of(sess, bump)
    assert [step.op for step in run.steps] == run.executed == list(run.op_seconds)
    last = run.steps[-1]
    assert [str(each) for each in (last.before, last.after, *last.outputs)] == ["1.0", "3.0", "3.0"]


def test_the_steps_of_a_long_loop_are_bounded_and_counted(tf):
    loop, sess = tf.while_loop(lambda i: i < 2000, lambda i: i + 1, [0]), tf.Session()
    with record() as recording:
        sess.run(loop)
    [run] = recording.runs
    assert len(run.steps) == 5000
    assert len(run.steps) + run.steps_dropped == recording.counts.ops_executed


def test_the_result_mirrors_the_fetches(tf):
    Pair = collections.namedtuple("Pair", "text nothing")
    fetches = {
        "pair": Pair(tf.constant("é" * 99, name="text"), tf.no_op("nothing")),
        "list": [tf.range(100, name="many"), tf.constant(["a", "b"], name="texts")],
    }
    run = run_of(tf.Session(), fetches)
    assert run.fetches == {"pair": Pair("text:0", "nothing"), "list": ["many:0", "texts:0"]}
    assert run.result["pair"].nothing is None
    assert str(run.result["pair"].text) == f'"{"é" * 30}…"'
    many, texts = run.result["list"]
    assert (many.dtype, str(many)) == ("int32", "[0, 1, 2, 3, 4, 5, …] shape (100,)")
    assert str(texts) == '["a", "b"]'


@pytest.mark.parametrize(("size", "stride"), [(3, 1), (300, 1), (300, 2)])
def test_a_record_is_safe_from_later_changes(tf, size, stride):
    x = tf.placeholder(tf.float32, name="x")
    fetches, fed = [tf.negative(x, name="y")], np.ones(size, np.float32)[::stride]
    with record() as recording:
        result = tf.Session().run(fetches, {x: fed})
    fed[:], result[0][:] = 7, 7
    fetches.clear(), result.clear()
    [run] = recording.runs
    assert run.fetches == ["y:0"]
    assert (set(run.feeds["x:0"].head), set(run.result[0].head)) == ({1.0}, {-1.0})


def test_a_fed_variable_is_previewed(tf):
    w = tf.Variable([1.0, 2.0], name="w")
    run = run_of(tf.Session(), w * 2, {w: [3, 4]})
    assert (str(run.feeds["w:0"]), str(run.result)) == ("[3.0, 4.0]", "[6.0, 8.0]")


def test_a_closed_session_does_not_prune_the_fetch(sess):
    sess.close()
    run = run_of(sess, "y:0", {"x:0": 1.0}, raises=RuntimeError)
    assert run.why("y").startswith("y was skipped because the run failed with RuntimeError")
    assert run.fetched == ["y"] and run.pruned


def test_steps_know_their_pass_and_last_outputs_are_the_true_last(tf):
    def body(i, total):
        return i + 1, tf.add(total, i, name="sum")

    n = tf.placeholder(tf.int32, [])
    _, total = tf.while_loop(lambda i, _: i < n, body, [0, 0])
    short, long = (run_of(tf.Session(), total, {n: passes}) for passes in (3, 1000))
    passes = [step.passes for step in short.steps if step.op == "while/sum"]
    assert passes == [(("while", number, 3),) for number in (1, 2, 3)]
    assert short.steps[-1].passes == () and long.steps_dropped
    assert str(long.last_outputs["while/sum"][0]) == "499500"
