"""The autograder, unpacked and run as Gradescope's specification describes."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from minigraph.classroom import Course
from minigraph.classroom.lesson import lessons_of
from minigraph.cli import main
from tests.classroom.small_course import cell_with, write_files

# The fields that the specification allows, each with its type or its values.
VISIBILITY = ("hidden", "after_due_date", "after_published", "visible")
FORMATS = ("text", "html", "simple_format", "md", "ansi")
NUMBER = int | float
SHARED = {"score": NUMBER, "output": str, "output_format": FORMATS, "visibility": VISIBILITY}
TOP = SHARED | {"execution_time": NUMBER, "stdout_visibility": VISIBILITY, "tests": list}
TEST = SHARED | {"max_score": NUMBER, "name": str, "number": str, "status": ("passed", "failed")}


def has_the_form(entry, form):
    return "score" in entry and all(
        value in form[key] if isinstance(form[key], tuple) else isinstance(value, form[key])
        for key, value in entry.items()
    )


@pytest.fixture
def autograde(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def autograde(files, *options):
        assert main(["release", "out", "--gradescope", *options]) == 0
        assert os.listdir("out") == ["autograder.zip"]
        with zipfile.ZipFile("out/autograder.zip") as archive:
            assert not any("answers/" in name for name in archive.namelist())
            for script in ("setup.sh", "run_autograder"):
                assert archive.getinfo(script).external_attr >> 16 & 0o111
            archive.extractall("autograder/source")
        subprocess.run(["bash", "-n", "autograder/source/setup.sh"], check=True)
        Path(shutil.copy("autograder/source/run_autograder", "autograder")).chmod(0o755)
        write_files("autograder/submission", files)
        # This Python stands in for the one that setup.sh installs.
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        subprocess.run(
            "./run_autograder", cwd="autograder", env=os.environ | {"PATH": path}, check=True
        )
        results = json.loads(Path("autograder/results/results.json").read_bytes())
        assert has_the_form(results, TOP)
        assert all(has_the_form(test, TEST) for test in results["tests"])
        assert results["score"] == sum(test["score"] for test in results["tests"])
        return results

    return autograde


runs_bash = pytest.mark.skipif(os.name != "posix", reason="Gradescope runs on Linux")


@runs_bash
@pytest.mark.slow
def test_parts_earn_points_and_hidden_checks_show_later(autograde, marked_course, answers):
    notebook = lessons_of(marked_course)[0].for_students()
    cell_with(notebook, "def derivative").source = answers["public only"]
    (test,) = autograde({"a/Copy of it.ipynb": notebook}, "--course", "marked")["tests"]
    assert (test["score"], test["max_score"], test["status"]) == (5, 6, "failed")
    assert test["visibility"] == "after_published" and "✓ fan-out" in test["output"]


@runs_bash
@pytest.mark.slow
def test_the_built_in_course_grades_the_lesson_handed_in(autograde):
    lesson = lessons_of(Course())[1]
    tests = autograde({"work.ipynb": lesson.solved()})["tests"]
    assert [test["name"] for test in tests] == list(lesson.slots)
    assert all(test["score"] == test["max_score"] > 0 for test in tests)
    assert {test["visibility"] for test in tests} == {"visible"}


@runs_bash
@pytest.mark.slow
def test_a_wrong_upload_gets_results_that_say_why(autograde):
    results = autograde({"work.pdf": "", "cut.ipynb": '{"cells'}, "--lesson", "01")
    assert results["score"] == 0 and results["tests"]
    assert "cut.ipynb is unreadable" in results["output"] and "not work.pdf" in results["output"]


def test_hidden_checks_never_lie_beside_a_handout(marked_course, tmp_path, capsys):
    (marked_course.folder / "answers" / "all.py").unlink()
    for first, second in [([], ["--gradescope"]), (["--gradescope"], [])]:
        command = [
            "release",
            str(tmp_path / f"out{len(first)}"),
            "--course",
            str(marked_course.folder),
        ]
        assert main([*command, *first]) == 0
        assert main([*command, *second]) == 1
        assert "holds your hidden checks" in capsys.readouterr().err
