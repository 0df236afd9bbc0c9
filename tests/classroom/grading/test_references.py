"""A course's own faults, and guesses about whose a file is, reach the teacher."""

import pytest

from minigraph.classroom.lesson import lessons_of
from minigraph.cli import main
from tests.classroom.small_course import ANSWERS, EXERCISES, read_table, write_files

pytestmark = pytest.mark.slow

SLIP = {"exercises/all.py": EXERCISES.replace("value + 10", "value.maen()")}
WRONG = {"answers/all.py": ANSWERS.replace("x + OFFSET", "x - OFFSET")}


@pytest.fixture
def run(course, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(
        write_files(tmp_path, {"class/student1/a.ipynb": lessons_of(course)[0].solved()})
    )

    def run(command, files=None):
        write_files(course.folder, files or {})
        return main([*command.split(), "--course", "course"]), capsys.readouterr().err

    return run


@pytest.mark.parametrize("command", ["release out", "grade class --out out/g.csv"])
def test_a_check_that_raises_stops_the_command(run, tmp_path, command):
    status, said = run(command, SLIP)
    assert status == 1 and not (tmp_path / "out").exists()
    assert "The check of shifted raises" in said and "all.py, line 18: attempt.expect(" in said


def test_a_wrong_reference_stops_a_release_and_is_a_warning_in_grading(run, tmp_path):
    for command, expected in [("release out", 1), ("grade class --out g.csv", 0)]:
        status, said = run(command, WRONG)
        assert status == expected and "The reference answer to shifted fails" in said
        assert "all.py, line 18: attempt.expect(" in said and "all.py, line 14\n" in said
    assert not (tmp_path / "out").exists()
    assert read_table("g.csv")["student1"]["total"] == "3"


def test_without_a_reference_a_check_that_raises_is_reported_afterwards(run):
    status, said = run("grade class --out g.csv", SLIP | {"answers/all.py": ""})
    assert status == 0 and "The check of shifted raised for 1 student" in said
    assert "all.py, line 18" in said


def test_a_guess_about_whose_files_these_are_is_said(run, course, tmp_path):
    first, second = (lesson.for_students() for lesson in lessons_of(course))
    files = {"a/flat/student1.ipynb": first, "a/flat/student2.ipynb": first}
    write_files(tmp_path, files | {"b/hw1.ipynb": first, "b/hw2.ipynb": second})
    _, said = run("grade a --out g.csv", {"answers/all.py": ""})
    assert "flat was taken for one student" in said and "student1.ipynb, student2.ipynb" in said
    assert "hw1, hw2 were taken for a student each" in run("grade b --out g.csv")[1]
    assert "Warning" not in run("grade a/flat --out g.csv")[1]
