"""The generated quick path does exactly what the plain loop does."""

import random
import weakref

import numpy as np
import pytest

import minigraph
from minigraph.core import quick
from minigraph.core.hooks import Hook
from minigraph.ops.definition import Definition


def random_program(tf, choose, calls):
    """Vectors of 4 floats, made by every shape of step that the generator has a case for."""

    def noted(name):
        def call(value):
            calls.append((name, value.tolist()))
            return value + 1

        return call

    def with_shape(tensor):
        tensor.set_shape([4])
        return tensor

    def waiting(a, b):
        with tf.control_dependencies([b]):
            return tf.identity(a)

    def checked(a, b):
        with tf.control_dependencies([tf.Assert(a[0] < 30, [a, "too large"])]):
            return tf.identity(b)

    variable = tf.Variable([1.0, 2.0, 3.0, 4.0])
    tensors = [tf.placeholder(tf.float32, [4]), tf.constant([0.5, -1, 2, 0]), variable.value()]
    makers = [
        lambda a, b: a * b,
        lambda a, b: a + a,
        lambda a, b: tf.add_n([a, b, a]) / 3,
        lambda a, b: tf.where(a > b, a, b),
        lambda a, b: tf.random_normal([4], seed=1) + a,
        lambda a, b: tf.assign_add(variable, tf.sin(a)),
        lambda a, b: tensors.extend(tf.unstack(tf.stack([a, b, a]))) or tensors[-1] - b,
        lambda a, b: with_shape(tf.py_func(noted(len(tensors)), [a], tf.float32)),
        lambda a, b: tf.cond(a[0] > b[1], lambda: a - 1, lambda: b),
        lambda a, b: tf.while_loop(lambda i, v: i < 3, lambda i, v: (i + 1, v + b), [0, a])[1],
        lambda a, b: tf.map_fn(lambda row: row * b[0], a),
        lambda a, b: tf.gather(a, tf.cast(b, tf.int32) % 5),  # fails for the index 4
        lambda a, b: a * tf.cast(tf.equal(tf.constant("a") + "b", "ab"), tf.float32),
        waiting,
        checked,
    ]
    for _ in range(choose.randint(3, 15)):
        tensors.append(choose.choice(makers)(choose.choice(tensors), choose.choice(tensors)))
    return variable, tensors


class Progress(Hook):
    def __init__(self, log):
        self.log = log

    def on_plan_end(self, plan, done):
        self.log.append([op.name for op in plan.ops[:done]])


@pytest.mark.parametrize("seed", range(80))
def test_results_errors_effects_and_events_are_those_of_the_loop(tf, monkeypatch, seed):
    choose, log = random.Random(seed), []
    variable, tensors = random_program(tf, choose, log)
    fetches = [*choose.choices(tensors[-4:], k=2), choose.choice(tensors).op, variable]
    fed = choose.sample(tensors, choose.randint(0, 2)) + tensors[: choose.random() < 0.9]

    def history(runs_before_generating):
        monkeypatch.setattr(quick, "RUNS_BEFORE_GENERATING", runs_before_generating)
        numbers = np.random.default_rng(seed)
        log.clear()
        with tf.Session() as sess, Progress(log):
            sess.run(variable.initializer)
            plan = sess.backend.plan_for(
                (*fetches[:3], variable.handle), frozenset(dict.fromkeys(fed))
            )
            if runs_before_generating == 1:  # also for a plan whose every run fails
                plan.generated = quick.generate(plan)
            for _ in range(5):
                try:
                    log.append(repr(sess.run(fetches, {t: numbers.normal(0, 9, 4) for t in fed})))
                except tf.errors.OpError as error:
                    log.append((type(error), str(error)))
            assert plan.used and bool(plan.generated) == (runs_before_generating == 1)
        return list(log)

    assert history(1) == history(10**9)


def test_a_plan_gets_its_function_after_some_runs_and_a_hook_still_sees_each_operation(tf):
    class Seen(Hook):
        def on_plan(self, plan, reused):
            plans.append(plan)

    class Steps(Hook):
        def on_op_end(self, op, outputs):
            names.append(op.name)

    y, sess, plans, names = tf.constant(3.0) * 2, tf.Session(), [], []
    with Seen():
        for _ in range(quick.RUNS_BEFORE_GENERATING):
            assert not plans or not plans[0].generated
            assert sess.run(y) == 6
    assert plans[0].generated
    with Steps():
        assert sess.run(y) == 6
    assert names == ["Const", "mul/y", "mul"]


def test_the_function_drops_each_value_after_its_last_use(tf):
    made, alive = [], []

    def probe(x):
        alive.append(sum(each() is not None for each in made))
        result = x + 1
        made.append(weakref.ref(result))
        return result

    step = Definition("Probe", ["x"], probe, lambda x: (x.dtype, x.dims))
    y = tf.constant([1.0, 2.0])
    for _ in range(10):
        y = step(y)
    sess = tf.Session()
    for _ in range(quick.RUNS_BEFORE_GENERATING + 2):
        assert sess.run(y).tolist() == [11, 12]
    assert max(alive) == 1


def test_traced_functions_and_their_loops_take_the_quick_path_too():
    total, runs = minigraph.Variable(0.0), 2 * quick.RUNS_BEFORE_GENERATING

    @minigraph.function(autograph=False)
    def step(x):
        first, _ = minigraph.unstack(x)
        [doubled] = minigraph.while_loop(lambda v: v < 8, lambda v: [v * 2], [first])
        return total.assign_add(doubled)

    results = [float(step(minigraph.ones([2]))) for _ in range(runs)]
    assert results == [8.0 * count for count in range(1, runs + 1)]
    squares = minigraph.data.Dataset.range(runs).map(lambda n: n * n + 1)
    assert [int(each) for each in squares] == [n * n + 1 for n in range(runs)]


def test_constants_that_only_look_alike_stay_apart(tf):
    zeros = [tf.constant(0.0), tf.constant(-0.0), tf.constant(0), tf.constant([0.0])]
    sess = tf.Session()
    assert len({repr(sess.run(zeros)) for _ in range(quick.RUNS_BEFORE_GENERATING + 2)}) == 1


def test_no_name_of_a_node_gets_into_the_code(tf):
    y, sess = tf.constant(1.0, name='");raise(SystemExit)#') + 1, tf.Session()
    assert [sess.run(y) for _ in range(quick.RUNS_BEFORE_GENERATING + 1)][-1] == 2
