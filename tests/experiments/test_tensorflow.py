"""The shipped recording, and measuring in another process."""

import json

import pytest

from minigraph import experiments
from minigraph.experiments import live, stored
from minigraph.experiments.comparisons import COMPARISONS, LoopVsWhileLoop

QUICK = {"graph_size": 2, "work": 3, "repeats": 1}


@pytest.mark.parametrize("kind", COMPARISONS.values())
def test_the_recording_holds_every_experiment_at_its_defaults(kind):
    experiment = kind()
    recorded = stored.nearest_recording(experiment)
    assert (recorded.experiment, recorded.sizes) == (experiment, list(kind.sizes))
    assert list(recorded.labels) == [*experiment.labels(), "numpy"]
    assert recorded.engine.startswith("TensorFlow 2.")
    assert recorded.recorded and recorded.hardware


def test_the_nearest_recording_is_of_the_same_kind_of_work():
    nearest = stored.nearest_recording(LoopVsWhileLoop(100, 50, independent=False))
    assert nearest.experiment == LoopVsWhileLoop(100, 64, independent=False)


def test_a_recording_reads_back(made_up):
    result = made_up({"loop": 1.23456, "batch": 0.1})
    data = json.loads(stored.recording_text([result]))
    assert data["version"] == 1
    assert stored.from_data(data["results"][0]).row("loop")["seconds"] == 1.23456


@pytest.mark.slow
def test_live_measures_the_same_settings_in_another_process(stand_in_tensorflow):
    stand_in_tensorflow()
    result = experiments.loop_vs_batch([1, 4], live=True, **QUICK)
    other = result.tensorflow
    assert (other.experiment, other.sizes, other.recorded) == (result.experiment, [1, 4], False)


@pytest.mark.slow
def test_the_notebooks_plot_backend_is_not_passed_on(stand_in_tensorflow, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "only in the notebook")
    stand_in_tensorflow("import matplotlib\nfrom minigraph.compat.v1 import *")
    assert not experiments.loop_vs_batch([1], live=True, **QUICK).tensorflow.recorded


@pytest.mark.slow
def test_live_leaves_out_what_would_take_over_a_second_a_try(stand_in_tensorflow):
    stand_in_tensorflow("""
import time
from minigraph.compat.v1 import *
class Session(Session):
    def run(self, *args):
        time.sleep(0.11)
        return super().run(*args)
""")
    result = experiments.loop_vs_batch([100], live=True, **QUICK)
    assert "Live TensorFlow: Left out: 10 items and up" in result.note
    assert result.tensorflow.recorded


@pytest.mark.slow
def test_a_failing_process_is_reported(stand_in_tensorflow):
    stand_in_tensorflow("raise ImportError('libtensorflow is missing')")
    with pytest.raises(RuntimeError, match="libtensorflow is missing"):
        experiments.loop_vs_batch([1], live=True, **QUICK)


@pytest.mark.slow
def test_closing_ends_the_process(made_up, stand_in_tensorflow):
    stand_in_tensorflow("import time; time.sleep(600)")
    measurement = live.LiveMeasurement(made_up({"loop": 1.0}), 1)
    assert measurement.step()
    measurement.close()
    assert measurement._process.poll() is not None
    assert measurement.result().rows == []


def test_live_without_tensorflow_says_how_to_get_it(monkeypatch):
    monkeypatch.delenv(live.PYTHON_VARIABLE, raising=False)
    monkeypatch.setattr("sys.path", [])
    with pytest.raises(RuntimeError, match="pip install tensorflow"):
        experiments.loop_vs_batch(live=True)


@pytest.mark.slow
@pytest.mark.skipif(live.tensorflow_python() is None, reason="TensorFlow is not installed")
def test_every_experiment_runs_on_real_tensorflow_in_graph_mode(python):
    program = f"""
import tensorflow.compat.v1 as tf
from minigraph import experiments
tf.disable_eager_execution()
for name in {list(COMPARISONS)}:
    assert getattr(experiments, name)([2], engine=tf, **{QUICK}).engine.startswith("TensorFlow")
print(tf.executing_eagerly(), tf.get_default_graph().get_operations())
"""
    assert python(program, live.tensorflow_python()).split() == ["False", "[]"]
