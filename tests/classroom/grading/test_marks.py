"""Hidden checks, parts and forbidden functions, from the handout to the grades."""

from pathlib import Path

import nbformat
import pytest

from minigraph.cli import main
from tests.classroom.small_course import cell_with, read_table, snapshot, write_files


@pytest.mark.slow
def test_an_assignment_from_release_to_grades(marked_course, answers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["release", "handout", "--course", "marked"]) == 0
    assert not any(b"SECRET" in content for content in snapshot("handout").values())
    for student, answer in answers.items():
        notebook = nbformat.read("handout/homework.ipynb", 4)
        cell_with(notebook, "def derivative").source = answer
        write_files("class", {f"{student}.ipynb": notebook})

    assert main(["grade", "class", "--out", "g.csv", "--course", "marked", "--timeout", "4"]) == 0
    rows = read_table("g.csv")
    assert {student: row["total"] for student, row in rows.items()} == {
        "right": "6",
        "public only": "5",
        "no fan-out": "2",
        "loops late": "2",
        "forbidden": "0",
    }
    assert rows["right"]["max"] == "6"
    assert rows["loops late"]["problems"] == "loops late.ipynb: the check of derivative timed out"
    feedback = Path("g-feedback/no fan-out.txt").read_text(encoding="utf-8")
    assert "✓ chain rule (2 points)" in feedback and "✗ fan-out (3 points)" in feedback
    assert not any(b"SECRET" in content for content in snapshot("g-feedback").values())


@pytest.mark.slow
def test_release_tries_the_hidden_checks_on_the_reference(marked_course, answers, tmp_path, capsys):
    write_files(marked_course.folder, {"answers/all.py": answers["public only"]})
    assert main(["release", str(tmp_path / "out"), "--course", str(marked_course.folder)]) == 1
    assert "part: hidden check" in capsys.readouterr().err
