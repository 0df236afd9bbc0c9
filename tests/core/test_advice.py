"""The advice fits the mistake that was made, and not one that merely looks like it."""

import collections

import pytest

WRONG = {"eager": "disable_eager_execution", "replaced": "replaced it"}


def message(kind, work):
    with pytest.raises(kind) as raised:
        work()
    text = str(raised.value)
    assert not any(line.endswith("..") for line in text.splitlines())
    return text


@pytest.mark.parametrize("is_empty", [True, False])
@pytest.mark.parametrize("eager", [True, False])
def test_a_named_graph_with_a_plain_session(tf, is_empty, eager):
    with tf.Graph().as_default():
        y, variable = tf.constant(1.0), tf.Variable(1.0)
    if not is_empty:
        tf.constant(2.0)
    if eager:
        tf.enable_eager_execution()
    for fetch in (y, y.op, variable, [y]):
        text = message(
            RuntimeError if is_empty else ValueError, lambda f=fetch: tf.Session().run(f)
        )
        assert "tf.Session(graph=graph)" in text and WRONG["eager"] not in text


def test_a_name_in_an_empty_graph(tf):
    text = message(RuntimeError, lambda: tf.Session().run("y:0"))
    assert "graph is empty" in text and WRONG["eager"] not in text


def test_a_tensor_or_a_session_from_before_a_reset(tf):
    old, old_session = tf.placeholder(tf.float32), tf.Session()
    tf.reset_default_graph()
    assert "builds it again" in message(RuntimeError, lambda: tf.Session().run(old))
    new = tf.constant(1.0)
    assert "builds it again" in message(ValueError, lambda: tf.Session().run(old))
    assert "builds it again" in message(TypeError, lambda: tf.Session().run(new, {old: 1}))
    assert "Open a new tf.Session()" in message(ValueError, lambda: old_session.run(new))
    assert "before tf.reset_default_graph()" in message(ValueError, lambda: old + new)
    assert "before tf.reset_default_graph()" in message(ValueError, lambda: new + old)


def test_only_an_eager_value_is_told_about_eager_execution(tf):
    tf.enable_eager_execution()
    for fetch in (tf.constant(1.0), tf.Variable(1.0)):
        assert WRONG["eager"] in message(RuntimeError, lambda f=fetch: tf.Session().run(f))
    initializer = tf.global_variables_initializer()
    assert WRONG["eager"] in message(RuntimeError, lambda: tf.Session().run(initializer))


@pytest.mark.parametrize(
    ("fetch", "advice"),
    [
        (lambda tf, x: {x, -x}, "in a list"),
        (lambda tf, x: (each for each in [x]), "in a list"),
        (lambda tf, x: {"x": x}.values(), "in a list"),
        (lambda tf, x: tf.global_variables_initializer, "Call it"),
        (lambda tf, x: tf.train.AdamOptimizer(), "minimize"),
        (lambda tf, x: tf.data.Dataset.range(3), "get_next"),
        (lambda tf, x: tf.data.Dataset.range(3).make_one_shot_iterator(), "get_next"),
        (lambda tf, x: object(), "Fetch a tensor"),
    ],
)
def test_a_fetch_of_the_wrong_type(tf, fetch, advice):
    x = tf.constant(1.0)
    text = message(TypeError, lambda: tf.Session().run(fetch(tf, x)))
    assert advice in text and WRONG["replaced"] not in text


def test_a_result_in_place_of_a_tensor(tf):
    x, sess = tf.constant([1.0, 2.0]), tf.Session()
    assert WRONG["replaced"] in message(TypeError, lambda: sess.run(sess.run(x)))
    assert WRONG["replaced"] in message(TypeError, lambda: sess.run(x, {3.0: 4.0}))


@pytest.mark.parametrize("value", [3.0, "text", (1.0, 2.0), True])
def test_a_reversed_feed(tf, value):
    x = tf.placeholder(tf.float32, name="text")
    text = message(TypeError, lambda: tf.Session().run(x, {value: x}))
    assert "wrong way round" in text and WRONG["replaced"] not in text


def test_feeds_that_are_no_dict(tf):
    x, sess = tf.placeholder(tf.float32), tf.Session()
    assert "colon" in message(TypeError, lambda: sess.run(x, {x, 1.0}))
    assert "one list" in message(TypeError, lambda: sess.run(x, -x))
    assert "Feeds come second" in message(TypeError, lambda: sess.run({x: 1.0}, x))
    assert "one value for each" in message(ValueError, lambda: sess.run(x, {(x, -x): [1.0]}))


def test_named_tuples_in_a_feed_key(tf):
    pair = collections.namedtuple("Pair", "a b")(tf.constant(1), tf.constant(2))
    assert tf.Session().run(pair.a + pair.b, {(pair,): [(10, 20)]}) == 30


def test_version_1s_where_says_how_to_broadcast(tf):
    x, any_shape = tf.constant([[1.0, -2.0]]), tf.placeholder(tf.float32)
    assert "tf.where_v2" in message(ValueError, lambda: tf.where(x > 0, x, 0.0))
    assert "tf.where_v2" in message(ValueError, lambda: tf.where(x > 0, 1.0, 0.0))
    late = tf.where(any_shape > 0, any_shape, 0.0)
    run = tf.Session().run
    assert "tf.where_v2" in message(tf.OpError, lambda: run(late, {any_shape: [1, 2]}))


def test_a_run_without_feeds_is_not_told_to_check_them(tf):
    picked = tf.gather([1, 2], tf.constant(5))
    assert "fed" not in message(tf.OpError, lambda: tf.Session().run(picked))


def test_a_missing_argument_names_the_function(tf):
    assert message(TypeError, lambda: tf.multiply(1.0)).startswith("multiply() missing")
    assert message(TypeError, lambda: tf.sqrt()).startswith("sqrt() missing")
    assert message(TypeError, lambda: tf.reduce_sum()).startswith("reduce_sum() missing")


def test_bytes_and_accented_text_make_one_tensor(tf):
    assert tf.Session().run(tf.constant([b"a", "né"])).tolist() == [b"a", "né".encode()]
