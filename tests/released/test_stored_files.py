"""What users stored with a release still opens. The files here are never edited."""

import csv
import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from minigraph.cli import main

HERE = Path(__file__).parent


def marks_in(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        [row] = csv.DictReader(file)
    return row


@pytest.mark.slow
def test_solved_lessons_get_their_marks(tmp_path):
    assert main(["grade", str(HERE / "solved_lessons"), "--out", str(tmp_path / "out.csv")]) == 0
    released = marks_in(HERE / "lesson_grades.csv")
    del released["max"]  # it grows with the course
    assert float(released["total"]) > 0
    assert marks_in(tmp_path / "out.csv").items() >= released.items()


@pytest.mark.slow
@pytest.mark.parametrize(
    "lesson", sorted(HERE.glob("solved_lessons/*/*.ipynb")), ids=lambda path: path.stem
)
def test_a_solved_lesson_still_runs(lesson, tmp_path):
    notebook = nbformat.read(lesson, as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    checks = [cell for cell in notebook.cells if cell.source.startswith("course.check(")]
    assert checks and all("✓" in str(cell.outputs) for cell in checks)


@pytest.mark.slow
def test_a_teachers_course_grades_as_it_did(tmp_path):
    course = shutil.copytree(HERE / "course", tmp_path / "course")
    options = ["--course", str(course), "--out", str(tmp_path / "out.csv")]
    assert main(["grade", str(HERE / "course_submissions"), *options]) == 0
    assert marks_in(tmp_path / "out.csv") == marks_in(HERE / "course_grades.csv")
