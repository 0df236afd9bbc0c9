import contextlib
import io
import json

import nbformat
import pytest

from minigraph.classroom import Course, open_course
from minigraph.classroom.progress import FILENAME
from minigraph.classroom.release import release
from tests.classroom.small_course import cell_with


@pytest.fixture
def folder(course, tmp_path, monkeypatch):
    release(course, tmp_path / "mine")
    monkeypatch.chdir(tmp_path / "mine")
    return tmp_path / "mine"


def check(name, **names):
    """As in a kernel that has just started."""
    eval(f"course.check({name!r})", {"course": open_course("small"), **names})


def states():
    return {k: v for k, v in open_course("small").progress().states.items() if v != "untouched"}


def test_the_latest_verdict_on_each_exercise_outlives_the_kernel(folder):
    check("op_result", op_result=[1, None])
    check("shifted", shifted=lambda x: x)
    check("op_result")
    check("doubled")
    assert states() == {"op_result": "passed", "shifted": "tried"}
    assert json.loads((folder / FILENAME).read_text())["version"] == 1
    check("op_result", op_result=[2, None])
    assert states()["op_result"] == "tried"


def test_it_lists_each_lesson_once_with_a_link(folder, monkeypatch):
    check("op_result", op_result=[1, None])
    (folder / "2-hooks-Copy1.ipynb").write_bytes((folder / "2-hooks.ipynb").read_bytes())
    monkeypatch.chdir(folder / "data")
    progress = open_course("small").progress()
    assert [(each.link, each.passed, len(each.states)) for each in progress.lessons] == [
        ("../1-graphs.ipynb", 0, 2),
        ("../2-hooks.ipynb", 1, 4),
    ]
    assert '<a href="../2-hooks.ipynb">A lesson</a>' in progress._repr_html_()
    assert "✓ 1 passed, ✗ 0 tried, ○ 5 untouched" in repr(progress)


@pytest.mark.parametrize(
    "damage", [b"", b"{", b"\xff\x00\xfe", b"[]", b'{"version": 1, "courses": {"small": 3}}']
)
def test_a_damaged_file_is_started_again(folder, damage):
    (folder / FILENAME).write_bytes(damage)
    assert states() == {}
    check("op_result", op_result=[1, None])
    assert states() == {"op_result": "passed"}


def test_a_newer_file_or_one_that_cannot_be_written_is_left_alone(folder, capsys):
    (folder / FILENAME).write_text('{"version": 2}')
    check("op_result", op_result=[1, None])
    assert (folder / FILENAME).read_text() == '{"version": 2}'
    (folder / FILENAME).unlink()
    (folder / FILENAME).mkdir()
    check("op_result", op_result=[1, None])
    assert capsys.readouterr().out.count("correct") == 2


def test_without_the_file_it_goes_by_the_saved_notebooks(folder):
    notebook = nbformat.read(folder / "1-graphs.ipynb", 4)
    cell_with(notebook, "def shifted").source = "def shifted(x):\n    return x"
    passed = nbformat.v4.new_output("display_data", {"text/plain": "✓ doubled: correct."})
    cell_with(notebook, 'check("doubled")').outputs = [passed]
    nbformat.write(notebook, folder / "1-graphs.ipynb")
    assert states() == {"doubled": "passed", "shifted": "tried"}


def test_the_built_in_course_keeps_its_progress_beside_the_learners_lessons(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    eval("course.check('nodes_built')", {"course": Course(), "nodes_built": 6})
    assert (tmp_path / FILENAME).exists()
    first = Course().progress().lessons[0]
    assert (first.title, first.link, first.passed) == ("1. Graphs and sessions", "", 1)


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_a_stream_that_is_not_utf_8_gets_plain_signs(folder, encoding):
    stream, course = io.TextIOWrapper(io.BytesIO(), encoding), open_course("small")
    with contextlib.redirect_stdout(stream):
        check("op_result", op_result=[1, None])
        check("op_result", op_result=["π", None])
        print(course.judge("which_run", set()), course.progress())
        course.hint("doubled")
    stream.seek(0)
    text = stream.read()
    assert "[ok] op_result: correct." in text and "[x] which_run" in text and "Hint 1" in text
