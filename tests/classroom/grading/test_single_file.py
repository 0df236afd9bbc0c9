"""Notebooks that carry their checks and data, opened where nothing else is."""

import ast
import base64
import importlib.util
import io
import os
import re
import subprocess
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from minigraph.classroom import ClassroomError, Course, open_course, single_file
from minigraph.classroom.course import UNPACKED
from minigraph.cli import main
from tests.classroom.small_course import cell_with, read_table, write_files

ADDRESS = "https://example.org/it's here/minigraph-1-py3-none-any.whl"


@pytest.fixture
def release(marked_course, tmp_path, monkeypatch):
    (marked_course.folder / "answers" / "all.py").unlink()  # So that releasing needs no kernel.
    monkeypatch.chdir(tmp_path)

    def release(*options):
        assert main(["release", "out", "--single-file", *options]) == 0
        (name,) = os.listdir("out")
        notebook = nbformat.read(f"out/{name}", 4)
        nbformat.validate(notebook)
        return notebook, cell_with(notebook, "unpack(").source

    yield release
    UNPACKED.clear()


def carried(cell):
    packed = ast.literal_eval(re.search(r"unpack\(('.*'),", cell)[1])
    return sorted(zipfile.ZipFile(io.BytesIO(base64.b64decode(packed))).namelist())


def test_it_carries_the_public_files_only(release):
    notebook, cell = release("--course", "marked")
    assert carried(cell) == [
        *("course.toml", "data/a picture.png", "data/note.txt"),
        *("exercises/all.py", "homework.ipynb"),
    ]
    assert "![A picture](data:image/png;base64,UE5H)" in notebook.cells[0].source


def test_the_grader_skips_the_first_cell_unless_the_student_wrote_in_it(release):
    _, cell = release("--course", "marked", "--install-from", ADDRESS)
    assert single_file.is_first_cell(cell)
    assert not single_file.is_first_cell(f"{cell}\nimport numpy as np")


def test_a_built_in_lesson_uses_the_packages_checks(release):
    _, cell = release("--lesson", "01")
    exec(cell, {})
    assert open_course().folder == Course().folder


@pytest.mark.slow
def test_it_runs_alone_and_grades_like_any_other(release, answers):
    notebook, _ = release("--course", "marked", "--install-from", ADDRESS)
    cell_with(notebook, "def derivative").source = answers["right"]
    Path("class").mkdir()
    NotebookClient(notebook, resources={"metadata": {"path": "class"}}).execute()
    assert cell_with(notebook, "note.txt").outputs[0].text == "from the data folder\n"
    assert "derivative: correct" in notebook.cells[-1].outputs[0].data["text/plain"]

    write_files("class", {"student.ipynb": notebook})
    assert main(["grade", "class", "--out", "g.csv", "--course", "marked"]) == 0
    assert read_table("g.csv") == {
        "student": {"student": "student", "derivative": "6", "total": "6", "max": "6"}
    }


def test_files_beside_the_notebook_are_neither_replaced_nor_used_as_checks(release, capsys):
    _, cell = release("--course", "marked")
    write_files(".", {"data/note.txt": "mine", "course.toml": 'format = 1\nname = "marked"'})
    for _ in range(2):
        exec(cell, {})
    assert list(open_course("marked").exercises) == ["derivative"]
    assert Path("data/note.txt").read_text() == "mine"
    assert "note.txt is not this lesson's" in capsys.readouterr().out


def test_without_minigraph_the_cell_runs_pip_on_the_address(release, monkeypatch):
    _, cell = release("--course", "marked", "--install-from", ADDRESS)
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    monkeypatch.setattr(
        subprocess, "run", lambda command, **_: subprocess.CompletedProcess([], 1, "", command[-1])
    )
    with pytest.raises(RuntimeError, match=f"could not install minigraph:\n{ADDRESS}$"):
        exec(cell, {})


def test_a_damaged_or_newer_cell_says_so(release):
    _, cell = release("--course", "marked")
    with pytest.raises(ClassroomError, match="This cell was changed"):
        exec(cell.replace("unpack('", "unpack('x"), {})
    with pytest.raises(ClassroomError, match="newer minigraph"):
        exec(cell.replace("version=1", "version=2"), {})


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--single-file --install-from minigraph", "is not an address"),
        ("--install-from a/b", "is for --single-file"),
        ("--single-file --gradescope", "the autograder alone"),
        ("--single-file --course marked", "carries at most"),
    ],
)
def test_a_bad_request_writes_nothing(release, monkeypatch, capsys, options, said):
    monkeypatch.setattr(single_file, "LARGEST", 100)
    assert main(["release", "out", *options.split()]) == 1
    assert said in capsys.readouterr().err and not Path("out").exists()
