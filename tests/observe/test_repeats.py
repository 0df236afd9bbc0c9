"""Runs that repeat the one before are booked together, and no reader can tell."""

import math
import threading

import numpy as np
import pytest

from minigraph.observe import record, repeats


def facts(run):
    shown = run.index, run.lineno, run.session, run.plan_reused, run.states
    return *shown, run.fetches, run.feeds, run.result, type(run.error)


def program(tf):
    x, total = tf.placeholder(tf.float32), tf.Variable(0.0)
    step, double, sess = total.assign_add(tf.reduce_sum(x)), x * 2, tf.Session()
    sess.run(total.initializer)
    batch = np.zeros(40, np.float32)
    for n in range(600):
        batch[:] = n
        feeds = {} if n == 300 else {x: batch[: 3 if 400 < n < 450 else 40]}
        fetches = {"a": step, "b": double} if n % 7 else [step, double]
        try:
            sess.run(fetches, feeds)
        except tf.errors.InvalidArgumentError:
            tf.constant(n)


def test_each_repeat_has_its_own_record(tf, monkeypatch):
    def watch():
        with tf.Graph().as_default(), record(detail=0) as recording:
            program(tf)
        stretches = [(each.run.index, each.count) for each in recording.timeline]
        return recording.counts, stretches, [facts(run) for run in recording.runs]

    together = watch()
    monkeypatch.setattr(repeats, "FIRST_SEEN", math.inf)
    assert watch() == together
    assert together[0].runs == len(together[2]) == 601


def test_a_live_recording_is_up_to_date_in_the_middle_of_a_loop(tf):
    x = tf.placeholder(tf.int32)
    y, sess = x + 1, tf.Session()
    with record(detail=0) as recording:
        for n in range(200):
            sess.run(y, {x: n})
            if n % 30 == 0:
                assert (recording.runs[-1].index, recording.runs[-1].result.head) == (n, (n + 1,))
    [stretch] = recording.timeline
    assert stretch.seconds == pytest.approx(sum(run.seconds for run in recording.runs))


def test_threads_that_repeat_one_run_lose_none(tf):
    x = tf.placeholder(tf.int32)
    y, sess = x + 1, tf.Session()

    def work(start):
        for n in range(start, start + 1000):
            sess.run(y, {x: n})

    threads = [threading.Thread(target=work, args=[1000 * n]) for n in range(3)]
    with record(detail=0) as recording:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    assert [run.index for run in recording.runs] == list(range(3000))
    assert sorted(run.result.head[0] for run in recording.runs) == list(range(1, 3001))
