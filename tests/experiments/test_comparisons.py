"""The strategies do what their names say: shown by counts, never by times."""

import gc
import threading
from types import SimpleNamespace

import numpy as np
import pytest

import minigraph
import minigraph.compat.v1 as tf
from minigraph import experiments
from minigraph.experiments import comparisons
from minigraph.experiments.clocks import PARTS
from minigraph.observe import record

STRATEGIES = {
    "rebuild_vs_reuse": ["rebuild", "growing", "new-session", "reuse"],
    "loop_vs_batch": ["loop", "mini-batch", "batch"],
    "separate_vs_together": ["separate", "together"],
    "loop_vs_while_loop": ["loop", "while_loop", "vectorised"],
    "eager_vs_function": ["eager", "function", "retracing"],
    "feed_vs_dataset": ["feed_dict", "dataset", "prefetch"],
}
QUICK = {"graph_size": 2, "work": 3, "repeats": 1}


def watch(experiment, strategy, size):
    with experiment.scope(tf), experiment.strategies(tf, size) as strategies, record() as recording:
        strategies[strategy].run()
    return recording


@pytest.mark.parametrize("name", STRATEGIES)
def test_every_strategy_has_a_row_and_parts_at_every_size(name):
    result = getattr(experiments, name)(sizes=[5, 1, 5], **QUICK | {"repeats": 3})
    engine_rows = [(strategy, size) for size in (1, 5) for strategy in STRATEGIES[name]]
    assert [(row["strategy"], row["size"]) for row in result.parts] == engine_rows
    assert list(result.labels) == [*STRATEGIES[name], "numpy"]
    for row in result.rows:
        assert list(row) == ["strategy", "size", "seconds", "low", "high"]
        assert 0 < row["low"] <= row["seconds"] <= row["high"]
    assert all(row[part] >= 0 for row in result.parts for part in PARTS)
    assert result.note == ""
    assert result.plot().get_suptitle().replace("\n", " ") == result.title


@pytest.mark.parametrize(
    ("strategy", "graphs", "ops", "sessions", "plans"),
    [
        ("rebuild", 5, 20, 5, 5),
        ("growing", 1, 20, 1, 5),
        ("new-session", 1, 4, 5, 5),
        ("reuse", 1, 4, 1, 1),
    ],
)
def test_rebuilding_and_reusing(strategy, graphs, ops, sessions, plans):
    counts = watch(comparisons.RebuildVsReuse(graph_size=3), strategy, 5).counts
    assert (counts.graphs, counts.ops_built, counts.sessions) == (graphs, ops, sessions)
    assert (counts.plans, counts.runs) == (plans, 5)


@pytest.mark.parametrize(
    ("experiment", "runs"),
    [
        (comparisons.LoopVsBatch(batch_size=4), {"loop": 10, "mini-batch": 3, "batch": 1}),
        (comparisons.SeparateVsTogether(fetches=3), {"separate": 30, "together": 10}),
        (comparisons.LoopVsWhileLoop(), {"loop": 10, "while_loop": 1, "vectorised": 1}),
        (comparisons.EagerVsFunction(), {"eager": 0, "function": 10, "numpy": 0}),
    ],
)
def test_number_of_runs(experiment, runs):
    assert {name: watch(experiment, name, 10).counts.runs for name in runs} == runs


@pytest.mark.parametrize(("shared", "sines"), [(True, 4), (False, 12)])
def test_fetches_share_their_work_only_if_asked(shared, sines):
    experiment = comparisons.SeparateVsTogether(graph_size=4, fetches=3, shared=shared)
    (run,) = watch(experiment, "together", 1).runs
    assert sum(name.startswith("Sin") for name in run.executed) == sines


def test_traces():
    experiment = comparisons.EagerVsFunction()
    traces = [len(watch(experiment, name, 4).traces) for name in STRATEGIES[experiment.name]]
    assert traces == [0, 1, 4]


def test_dependent_steps_have_no_vectorised_form():
    result = experiments.loop_vs_while_loop([3], independent=False, **QUICK)
    assert list(result.labels) == ["loop", "while_loop", "numpy"]
    assert "cannot be vectorised" in result.conditions()


def test_only_prefetch_has_a_reading_thread_to_account_for():
    with comparisons.FeedVsDataset(1, 1, wait=0.001).strategies(tf, 3) as strategies:
        assert [name for name, one in strategies.items() if one.other_thread] == ["prefetch"]
        strategies["prefetch"].run()
        assert strategies["prefetch"].other_thread.slept == pytest.approx(0.003)


def test_no_prefetch_thread_is_left():
    before = set(threading.enumerate())
    experiments.feed_vs_dataset([3], wait=0, **QUICK)
    for thread in set(threading.enumerate()) - before:
        thread.join(30)
        assert not thread.is_alive()


def test_an_engine_that_computes_something_else_is_caught():
    wrong = SimpleNamespace(**vars(tf) | {"sin": tf.cos})
    with pytest.raises(ValueError, match="answers differ"):
        experiments.loop_vs_batch([2], engine=wrong, **QUICK)


@pytest.mark.parametrize("engine", [minigraph, tf])
def test_either_version_of_an_engine_will_do(engine):
    assert experiments.rebuild_vs_reuse([1], engine=engine, **QUICK).engine.startswith("minigraph")


@pytest.mark.parametrize("name", STRATEGIES)
def test_the_learners_graph_session_and_recording_are_untouched(name):
    random_state = np.random.get_state()[1].copy()
    with tf.Graph().as_default() as graph, tf.Session() as sess, record() as recording:
        one = tf.constant(1)
        getattr(experiments, name)([2], **QUICK)
        assert (tf.get_default_graph(), tf.get_default_session()) == (graph, sess)
        assert graph.get_operations() == [one.op]
        assert one.eval() == 1
    assert (recording.counts.runs, recording.counts.ops_built) == (1, 1)
    assert gc.isenabled()
    assert (np.random.get_state()[1] == random_state).all()


@pytest.mark.slow
def test_all_work_after_disable_eager_execution(python):
    printed = python(f"""
import sys
import minigraph.compat.v1 as tf
from minigraph import experiments
tf.disable_eager_execution()
sess = tf.InteractiveSession()
for name in {list(STRATEGIES)}:
    getattr(experiments, name)([2], **{QUICK})
print(tf.executing_eagerly(), tf.get_default_graph().get_operations())
print(tf.get_default_session() is sess, "matplotlib" in sys.modules)
""")
    assert printed.split() == ["False", "[]", "True", "False"]


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"sizes": 100}, TypeError, "sizes must be a list"),
        ({"sizes": "100"}, TypeError, "sizes must be a list"),
        ({"sizes": []}, ValueError, "sizes is empty"),
        ({"sizes": [10, 0]}, ValueError, "sizes must be 1 or more"),
        ({"sizes": [2.5]}, TypeError, "sizes must be a whole number"),
        ({"sizes": [10**9]}, ValueError, "too much memory"),
        ({"graph_size": -1}, ValueError, "graph_size must be 1 or more"),
        ({"work": True}, TypeError, "work must be a whole number"),
        ({"repeats": 0}, ValueError, "repeats must be 1 or more"),
        ({"wait": float("nan")}, ValueError, "wait must be 0 seconds or more"),
        ({"wait": "1ms"}, TypeError, "wait must be a number of seconds"),
        ({"engine": "tensorflow"}, TypeError, "TensorFlow-shaped module"),
        ({"engine": np}, TypeError, "TensorFlow-shaped module"),
        ({"live": "yes"}, TypeError, "live must be True or False"),
    ],
)
def test_bad_arguments(arguments, error, message):
    with pytest.raises(error, match=message):
        experiments.feed_vs_dataset(**arguments)
