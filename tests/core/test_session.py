import signal
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from minigraph.core import factories
from minigraph.core.factories import DirectSession, SessionFactory
from minigraph.observe import Hook, record


def test_a_plan_is_made_once_however_the_run_is_spelled(tf):
    a, b = tf.placeholder(tf.int32, name="a"), tf.placeholder(tf.int32, name="b")
    total = tf.add(a, b, name="total")
    with tf.Session() as sess, record() as recording:
        sess.run(total, {a: 1, b: 2})
        sess.run({"named": "total:0"}, {"b:0": [1], a: 2})
        assert recording.counts.plans == 1
        sess.run(total, {total: 3})
        assert recording.counts.plans == 2


def test_the_plans_used_least_recently_are_forgotten(tf):
    hot, *others = [tf.constant(n) for n in range(factories.PLANS_KEPT + 2)]
    with tf.Session() as sess, record(detail=0) as recording:
        for other in others:
            sess.run(hot)
            sess.run(other)
        sess.run(hot)
        sess.run(others[0])
    assert [run.plan_reused for run in recording.runs[-2:]] == [True, False]


def test_a_value_is_dropped_after_its_last_consumer(tf):
    alive, seen = [], []

    class Watch(Hook):
        def on_op_end(self, op, outputs):
            seen.append(sum(ref() is not None for ref in alive))
            alive.extend(weakref.ref(value) for value in outputs)

    x = y = tf.placeholder(tf.float32, [3])
    for _ in range(20):
        y = tf.sin(y) + tf.cos(y)
    with tf.Session() as sess, Watch():
        sess.run(y, {x: [1, 2, 3]})
    assert max(seen) == 1


def test_results_never_share_memory_with_feeds_or_variables(tf):
    x, v = tf.placeholder(tf.float32, [2]), tf.Variable([0.0, 0.0])
    fed = np.ones(2, np.float32)
    with tf.Session() as sess:
        for result in sess.run([tf.identity(x), x[:], v.assign(x)], {x: fed}):
            result[:] = 7
        assert fed.tolist() == [1, 1]
        fed[:] = 9
        assert sess.run(v).tolist() == [1, 1]


def test_threads_lose_no_update_and_mix_up_no_result(tf):
    x, count = tf.placeholder(tf.int64, []), tf.Variable(np.zeros(2000, np.int64))
    fetches = [x * 2 + 1, count.assign_add(np.ones(2000, np.int64)).op]
    with tf.Session() as sess, ThreadPoolExecutor(8) as pool:
        sess.run(count.initializer)
        results = list(pool.map(lambda n: sess.run(fetches, {x: n})[0], range(4000)))
        assert results == [n * 2 + 1 for n in range(4000)]
        assert set(sess.run(count)) == {4000}


def test_ctrl_c_in_an_endless_loop_leaves_the_session_usable(tf, ctrl_c_works):
    count, running = tf.Variable(0), threading.Event()

    def body(i):
        with tf.control_dependencies([count.assign_add(1), tf.py_func(running.set, [], [])]):
            return i + 1

    def press_ctrl_c():
        running.wait()
        signal.raise_signal(signal.SIGINT)

    endless, step = tf.while_loop(lambda i: True, body, [0]), count.assign_add(1)
    with tf.Session() as sess:
        sess.run(count.initializer)
        threading.Thread(target=press_ctrl_c).start()
        with pytest.raises(KeyboardInterrupt):
            sess.run(endless)
        before = sess.run(count)
        assert sess.run(step) == before + 1


class Counting(SessionFactory):
    def __init__(self, target):
        self.target, self.options, self.runs = target, [], []

    def accepts_options(self, options):
        return options.target == self.target

    def new_session(self, options):
        self.options.append(options)
        runs = self.runs

        class Backend(DirectSession):
            def run(self, plan, feeds):
                runs.append([op.name for op in plan.ops])
                return super().run(plan, feeds)

        return Backend()


@pytest.fixture
def registry(monkeypatch):
    monkeypatch.setattr(SessionFactory, "registered", dict(SessionFactory.registered))


def test_a_session_comes_from_the_factory_that_accepts_its_target(tf, registry):
    factory, config, before = Counting("mine"), tf.ConfigProto(), SessionFactory.sessions_created
    SessionFactory.register("MINE", factory)
    assert tf.Session("mine", config=config).run(tf.constant(4, name="four")) == 4
    tf.Session()
    assert [(each.target, each.config) for each in factory.options] == [("mine", config)]
    assert factory.runs == [["four"]]
    assert SessionFactory.sessions_created == before + 2


def test_no_factory_or_two_is_an_error_that_lists_them(tf, registry):
    SessionFactory.register("RIVAL", Counting(""))
    with pytest.raises(
        tf.errors.NotFoundError, match=r"grpc://far.*\{DIRECT_SESSION, OPTIMISING_SESSION, RIVAL\}"
    ):
        tf.Session("grpc://far")
    with pytest.raises(
        tf.errors.InternalError, match=r"Multiple.*\{DIRECT_SESSION, OPTIMISING_SESSION, RIVAL\}"
    ):
        tf.Session()
    SessionFactory.unregister("RIVAL")
    assert tf.Session().run(tf.constant(1)) == 1


def test_an_interactive_session_may_outlive_the_block_it_was_opened_in(tf):
    with tf.Session():
        interactive = tf.InteractiveSession()
    assert tf.get_default_session() is interactive
    interactive.close()
    assert tf.get_default_session() is None
