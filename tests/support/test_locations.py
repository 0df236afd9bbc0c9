import subprocess
import sys
from types import SimpleNamespace

from minigraph.support import locations
from minigraph.support.locations import user_location


def here():
    return user_location()


def test_a_place_is_looked_up_once():
    first, second = (here() for _ in range(2))
    assert first is second
    assert first == (__file__, test_a_place_is_looked_up_once.__code__.co_firstlineno + 1)


def test_code_that_is_gone_leaves_its_place_to_no_other(monkeypatch):
    monkeypatch.setattr(locations, "PLACES_KEPT", 50)
    for line in range(1, 200):
        code = compile("\n" * (line - 1) + "here()", f"cell{line}", "eval")
        assert eval(code) == (f"cell{line}", line)
        assert len(locations._known) <= 50


def test_a_watched_run_needs_no_python_caller():
    program = (
        "import atexit, minigraph.compat.v1 as tf, minigraph.observe as observe\n"
        "tf.disable_v2_behavior()\n"
        "recording = observe.record().start()\n"
        "atexit.register(lambda: print(recording.runs[0].result))\n"
        "atexit.register(tf.Session().run, tf.constant(7))\n"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("7\n", "")


def test_cells_are_named_under_an_ipython_without_format_code_name(monkeypatch, tmp_path):
    cell = tmp_path / "3561275395.py"
    cell.write_text("a = 1\nb = 2\n")
    history = SimpleNamespace(input_hist_parsed=["", "import os", "a = 1\nb = 2", "b"])
    shell = SimpleNamespace(compile=object(), history_manager=history)
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: shell))
    assert locations.describe_location(str(cell), 2) == "Cell In[2], line 2"
    assert locations.describe_location("/home/train.py", 3) == "train.py, line 3"
