import asyncio
import base64
import re

import ipywidgets
import pytest

from minigraph import experiments
from minigraph.experiments.comparisons import COMPARISONS, LoopVsBatch
from minigraph.experiments.live import PYTHON_VARIABLE
from minigraph.experiments.measurement import STOPPED
from minigraph.experiments.model import Fit
from minigraph.observe import record
from minigraph.widgets import overhead_lab
from minigraph.widgets.overhead_lab import OverheadLab

TINY = {"graph_size": 1, "work": 1, **{kind.unit: 3 for kind in COMPARISONS.values()}}


@pytest.fixture(autouse=True)
def quick_and_patient(monkeypatch):
    monkeypatch.setattr(overhead_lab, "REPEATS", 1)
    monkeypatch.setattr(overhead_lab, "LONGEST_TRY", float("inf"))


def inside(widget):
    yield widget
    for child in getattr(widget, "children", ()):
        yield from inside(child)


def control(lab, description):
    return next(w for w in inside(lab) if getattr(w, "description", "").startswith(description))


def markup(lab):
    return "".join(w.value for w in inside(lab) if isinstance(w, ipywidgets.HTML))


def picture_text(lab):
    return base64.b64decode(re.search(r'base64,([^"]*)', markup(lab))[1]).decode()


def test_it_opens_with_both_plots():
    lab = OverheadLab(**TINY)
    assert list(lab.results) == ["rebuild_vs_reuse", "loop_vs_batch"]
    assert markup(lab).count("<img") == 2
    assert all(f'alt="{result.title}"' in markup(lab) for result in lab.results.values())
    above_the_plots = markup(lab).partition("<img")[0]
    assert all(result.title in above_the_plots for result in lab.results.values())


def test_a_call_cost_lost_in_the_noise_is_not_called_zero(monkeypatch):
    monkeypatch.setattr(experiments.Result, "fit", Fit(overhead=0.0, cost=1e-3))
    lab = OverheadLab("loop_vs_batch", **TINY)
    assert "too small to tell" in control(lab, "minigraph:").description


@pytest.mark.parametrize("name", COMPARISONS)
def test_every_experiment_can_be_chosen(name):
    lab = OverheadLab(getattr(experiments, name), **TINY)
    assert lab.results[name].sizes == [1, 3]
    assert markup(lab).count("<img") == 1


def test_a_slider_measures_again_and_python_can_move_it():
    lab = OverheadLab("loop_vs_batch", **TINY)
    control(lab, "Work per item").value = 16
    assert lab.results["loop_vs_batch"].experiment.work == lab.settings["work"] == 16
    lab.choose(items=25, graph_size=2)
    assert control(lab, "Items").value == 25
    result = lab.results["loop_vs_batch"]
    assert (result.experiment, result.sizes) == (LoopVsBatch(2, 16), [1, 10, 25])


def test_the_cost_of_a_call_redraws_without_measuring():
    lab = OverheadLab("loop_vs_batch", **TINY)
    result, before = lab.results["loop_vs_batch"], markup(lab)
    control(lab, "remote server").click()
    assert lab.settings["call_cost"] == 0.01
    assert markup(lab) != before
    assert lab.settings["panel"] == "batch_sizes"
    control(lab, "TensorFlow").click()
    assert lab.settings["call_cost"] == result.tensorflow.fit.overhead
    control(lab, "minigraph").click()
    assert lab.settings["call_cost"] is None
    assert lab.results["loop_vs_batch"] is result


def test_in_an_event_loop_it_yields_and_stop_keeps_the_points(monkeypatch):
    monkeypatch.setattr(overhead_lab, "SLICE", 0)

    async def notebook():
        with record() as recording:
            lab = OverheadLab("loop_vs_batch", items=1000)
            assert lab.results == {}
            bar = next(w for w in inside(lab) if isinstance(w, ipywidgets.FloatProgress))
            while bar.value < 0.1:
                await asyncio.sleep(0)
                assert recording.active
            control(lab, "Stop").click()
            await asyncio.sleep(0.05)
        assert recording.counts.runs == 0
        return lab

    lab = asyncio.run(notebook())
    result = lab.results["loop_vs_batch"]
    assert (result.sizes, result.note) == ([1], STOPPED)
    assert control(lab, "Stop").disabled
    assert "<img" in markup(lab)


def test_stop_leaves_no_old_plot_for_an_experiment_that_was_not_reached(monkeypatch):
    monkeypatch.setattr(overhead_lab, "SLICE", 0)

    async def notebook():
        lab = OverheadLab(**TINY)
        lab.measure()
        assert markup(lab).count("<img") == 2
        lab.choose(runs=1000)
        while "10 runs" not in markup(lab):
            await asyncio.sleep(0)
        lab.stop()
        return lab

    lab = asyncio.run(notebook())
    assert list(lab.results) == ["rebuild_vs_reuse"]
    for shown in (markup(lab), lab.still_html()):
        assert shown.count("<img") == 1
        assert "Loop or batch: not measured." in shown
        assert "…" not in shown


def test_stop_before_the_first_sample():
    async def notebook():
        lab = OverheadLab(**TINY)
        lab.stop()
        return lab

    lab = asyncio.run(notebook())
    assert markup(lab).count("not measured") == 2
    assert control(lab, "Stop").disabled


def test_a_button_changes_the_panel_without_measuring():
    lab = OverheadLab("loop_vs_batch", panel="batch_sizes", **TINY)
    buttons = next(w for w in inside(lab) if isinstance(w, ipywidgets.ToggleButtons))
    result = lab.results["loop_vs_batch"]
    assert "batch size" in picture_text(lab)
    buttons.value = "parts"
    assert "Where the time went" in picture_text(lab)
    assert lab.results["loop_vs_batch"] is result
    lab.choose(experiment="rebuild_vs_reuse")
    assert [name for _, name in buttons.options] == ["times", "ratios", "parts"]
    assert lab.settings["panel"] == "parts"


def test_sizes_too_big_for_memory_are_left_out(monkeypatch):
    monkeypatch.setattr("minigraph.experiments.comparisons.base.MOST_NUMBERS", 10)
    result = OverheadLab("loop_vs_batch", items=100, work=1).results["loop_vs_batch"]
    assert result.sizes == [1, 10]
    assert "memory" in result.note


def test_a_failure_is_shown_as_text_and_keeps_our_own_plot(monkeypatch, tmp_path):
    monkeypatch.setenv(PYTHON_VARIABLE, str(tmp_path / "<no python>"))
    lab = OverheadLab("loop_vs_batch", live=True, **TINY)
    assert "Cannot start" in markup(lab)
    assert "&lt;no python&gt;" in markup(lab)
    assert lab.results["loop_vs_batch"].tensorflow.recorded
    with pytest.raises(RuntimeError, match="Cannot start"):
        lab.measure()


@pytest.mark.parametrize(
    ("settings", "error", "message"),
    [
        ({"experiment": "loops"}, ValueError, "no experiment 'loops'"),
        ({"size": 3}, TypeError, "no setting 'size'"),
        ({"runs": 0}, ValueError, "runs must be 1 or more"),
        ({"panel": "bars"}, ValueError, "no panel 'bars'"),
        ({"call_cost": -1}, ValueError, "call_cost must be"),
    ],
)
def test_bad_settings(settings, error, message):
    with pytest.raises(error, match=message):
        OverheadLab(**settings)
