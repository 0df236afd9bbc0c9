from itertools import chain

import pytest

from minigraph.classroom import ClassroomError
from minigraph.classroom.grading.notebooks import Cell, read_cells, recognise
from minigraph.classroom.grading.script import runs, scripts
from minigraph.classroom.lesson import lessons_of
from minigraph.classroom.names import Code
from tests.classroom.small_course import DEMO, LESSONS, SETUP, notebook_of, write_files

ANSWER = "def shifted(x):\n    return x + OFFSET"


def cells_of(sources):
    return [Cell(number, Code(source)) for number, source in enumerate(sources, 1)]


def executed(course, sources):
    found = scripts(cells_of(sources), lessons_of(course)[0])
    return [[step.text for step in script if runs(step)] for script in found]


def test_an_untouched_notebook_needs_no_kernel(course):
    assert executed(course, LESSONS["1-graphs.ipynb"]) == []


def test_an_import_that_has_moved_to_the_set_up_makes_no_cell_the_students(course):
    hook = "from minigraph.observe import Hook\n"
    assert executed(course, [SETUP.replace(hook, ""), hook + DEMO]) == []
    assert executed(course, [SETUP, f"import os\n{DEMO}"]) == [[f"import os\n{DEMO}"]]


def test_a_demonstration_runs_only_if_the_student_uses_it(course):
    assert executed(course, [SETUP, DEMO, "OFFSET = 10", ANSWER]) == [["OFFSET = 10", ANSWER]]
    assert executed(course, [SETUP, DEMO, "def f(demo): demo"]) == [["def f(demo): demo"]]
    assert executed(course, [SETUP, DEMO, "%time print(1)\ndemo"])[0][0] == DEMO


def test_a_cell_that_changes_what_the_student_uses_runs_too(course):
    sources = [SETUP, "items = []", "items.append(1)", "print(2)"]
    write_files(course.folder, {"1-graphs.ipynb": notebook_of(sources)})
    assert executed(course, [*sources, "items"]) == [["items = []", "items.append(1)", "items"]]


def test_the_lessons_order_is_tried_first_and_then_the_students(course):
    assert executed(course, [ANSWER, "OFFSET = 10"]) == [
        ["OFFSET = 10", ANSWER],
        [ANSWER, "OFFSET = 10"],
    ]
    assert executed(course, [ANSWER])[0] == ["OFFSET = 10", ANSWER]


def test_a_lesson_is_recognised_by_its_content(course):
    graphs, hooks = lessons = lessons_of(course)
    assert recognise(cells_of([ANSWER]), lessons) == [graphs]
    assert recognise(cells_of(LESSONS["2-hooks.ipynb"]), lessons) == [hooks]
    assert recognise(cells_of(chain(*LESSONS.values())), lessons) == [graphs, hooks]
    assert recognise(cells_of([SETUP, "1 + 1"]), lessons) == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_notebook_is_read_in_any_usual_encoding(tmp_path, encoding):
    text = '{"cells": [null, {"cell_type": "code", "metadata": 1, "source": ["é = 1\\r\\n", "é"]}]}'
    (tmp_path / "n").write_bytes(text.encode(encoding))
    (cell,) = read_cells(tmp_path / "n")
    assert (cell.number, cell.code.source, cell.code.binds) == (2, "é = 1\né", {"é"})


@pytest.mark.parametrize(
    ("content", "said"),
    [(b"", "empty"), (b"<html>", "not JSON"), (b"\x89PNG\xff", "not JSON"), (b"[]", "no cells")],
)
def test_an_unreadable_notebook_says_why(tmp_path, content, said):
    (tmp_path / "n").write_bytes(content)
    with pytest.raises(ClassroomError, match=said):
        read_cells(tmp_path / "n")
