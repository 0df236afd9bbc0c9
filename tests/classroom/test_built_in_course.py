import nbformat
import pytest

from minigraph.classroom import Course, answers
from minigraph.classroom.lesson import lessons_of
from minigraph.cli import main
from tests.classroom.small_course import read_table, snapshot


def test_the_stored_lessons_are_what_students_get():
    """Binder opens them in place, so they carry their nbgrader metadata and no output."""
    for lesson in lessons_of(Course()):
        assert lesson.notebook == lesson.for_students(), lesson.path.name


def test_every_exercise_stands_in_a_lesson():
    course = Course()
    assert {name for each in lessons_of(course) for name in each.slots} == set(course.exercises)


@pytest.mark.slow
def test_a_release_holds_no_answer(tmp_path):
    assert main(["release", str(tmp_path)]) == 0
    assert not any(path.suffix == ".py" for path in snapshot(tmp_path))
    for lesson in lessons_of(Course()):
        cells = nbformat.read(tmp_path / lesson.path.name, 4).cells
        text = "\n".join(cell.source for cell in cells)
        assert not any(cell.get("outputs") for cell in cells)
        for name, slot in lesson.slots.items():
            assert answers.is_blank(cells[slot.answer].source, name)
            assert answers.source_of(lesson.course, name).strip() not in text


@pytest.mark.slow
def test_the_key_gets_full_marks_and_the_blank_none(tmp_path):
    assert main(["release", str(tmp_path / "class" / "key"), "--solved"]) == 0
    assert main(["release", str(tmp_path / "class" / "blank")]) == 0
    out = tmp_path / "grades.csv"
    assert main(["grade", str(tmp_path / "class"), "--out", str(out), "--timeout", "120"]) == 0
    rows, exercises = read_table(out), Course().exercises
    assert list(rows["key"])[-2:] == ["total", "max"]
    assert {name: float(rows["key"][name]) for name in exercises} == {
        name: exercise.points for name, exercise in exercises.items()
    }
    assert rows["blank"]["total"] == "0"
