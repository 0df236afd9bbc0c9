import io
import zipfile

import pytest

from minigraph.classroom import ClassroomError
from minigraph.classroom.grading import submissions
from minigraph.classroom.grading.submissions import find_submissions, is_notebook
from tests.classroom.small_course import snapshot, write_files

NOTEBOOK = '{"cells": []}'


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


@pytest.fixture
def find(tmp_path):
    (tmp_path / "scratch").mkdir()
    scratch, lessons = tmp_path / "scratch", ["1.ipynb", "2.ipynb"]

    def find(source, warn=print, **options):
        return find_submissions(source, scratch, warn, lessons=lessons, **options)

    return find


def notebooks(found):
    return {
        each.student: [name.as_posix() for name, path in each.files if is_notebook(path)]
        for each in found
    }


LAYOUTS = {
    "folders": {
        "student1/a.ipynb": ["student1", "a.ipynb"],
        "student2 b/x/b.IPYNB": ["student2 b", "x/b.IPYNB"],
    },
    "one student": {"student1/1.ipynb": ["student1", "1.ipynb"]},
    "flat": {
        "student_one.ipynb": ["student_one", "student_one.ipynb"],
        "student2.ipynb.txt": ["student2", "student2.ipynb.txt"],
    },
    "canvas": {
        "onestudent_101_9001_01_2_x.ipynb": ["onestudent", "01_2_x.ipynb"],
        "onestudent_101_9002_b-1.ipynb": ["onestudent", "b-1.ipynb"],
        "twostudent_LATE_102_9003_a.ipynb": ["twostudent", "a.ipynb"],
        "namesake_103_9004_a.ipynb": ["namesake (103)", "a.ipynb"],
        "namesake_late_104_9005_a.ipynb": ["namesake (104)", "a.ipynb"],
    },
    "canvas, anonymous": {
        "anon_Xk3fQ_98701_a.ipynb": ["anon_Xk3fQ", "a.ipynb"],
        "anon_Xk3fQ_98702_1_2_b.ipynb": ["anon_Xk3fQ", "1_2_b.ipynb"],
        "anon_xk3fq_98703_a.ipynb": ["anon_xk3fq", "a.ipynb"],
        "LATE_anon_31337_98704_a.ipynb": ["anon_31337", "a.ipynb"],
    },
    "canvas, groups": {
        "team_1_1201_98701_a.ipynb": ["team_1", "a.ipynb"],
        "team_2_LATE_1202_98702_a.ipynb": ["team_2", "a.ipynb"],
        "team_12_1203_98703_01_a.ipynb": ["team_12", "01_a.ipynb"],
        "onestudent_7_98704_2_a.ipynb": ["onestudent", "2_a.ipynb"],
        "twostudent_1205_98705_20231001_a.ipynb": ["twostudent", "20231001_a.ipynb"],
    },
    "moodle, groups": {
        "Default group_assignsubmission_file_a.ipynb": ["Default group", "a.ipynb"],
        "Default group_assignsubmission_file/b.ipynb": ["Default group", "b.ipynb"],
        "Team 2_7_assignsubmission_file/a.ipynb": ["Team 2", "a.ipynb"],
    },
    "moodle": {
        "Stüdent Öne_11_assignsubmission_file_a.ipynb": ["Stüdent Öne", "a.ipynb"],
        "Student O'Two_12_assignsubmission_file_/a.ipynb": ["Student O'Two", "a.ipynb"],
        "学生_13_assignsubmission_file/a.ipynb": ["学生", "a.ipynb"],
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("form", ["folder", "zip", "zip of a folder", "folder with the zip"])
def test_students_are_found_however_the_class_was_downloaded(find, tmp_path, layout, form):
    clutter = ["__MACOSX/student1/._a.ipynb", ".ipynb_checkpoints/a.ipynb"]
    files = dict.fromkeys([*LAYOUTS[layout], *clutter], NOTEBOOK) | {"index.html": "<html>"}
    source = tmp_path / "class"
    if form == "folder":
        write_files(source, files)
    else:
        prefix = "any name/" * (form == "zip of a folder")
        write_files(source, {"week.zip": zipped({prefix + k: v for k, v in files.items()})})
        source = source if form == "folder with the zip" else source / "week.zip"
    expected = {}
    for student, name in LAYOUTS[layout].values():
        expected.setdefault(student, []).append(name)
    found = notebooks(find(source))
    assert {student: sorted(names) for student, names in found.items()} == {
        student: sorted(names) for student, names in expected.items()
    }


@pytest.mark.parametrize(
    ("layout", "names", "students"),
    [
        ("files", ["lab_1_11_a.ipynb", "lab_1_12_b.ipynb"], ["lab_1_11_a", "lab_1_12_b"]),
        ("canvas", ["lab_1_11_a.ipynb", "lab_1_12_b.ipynb"], ["lab"]),
        ("files", ["inner/a.ipynb", "inner/b.ipynb"], ["a", "b"]),
        ("files", ["1.ipynb", "2.ipynb"], ["1", "2"]),
        ("folders", ["a/x/1.ipynb", "a/y/2.ipynb"], ["a"]),
        ("folders", ["a/lab_1_11_a.ipynb"], ["a"]),
        ("moodle", ["A_1_assignsubmission_file/a.ipynb", "b_1_2_b.ipynb"], ["A", "b_1_2_b"]),
    ],
)
def test_a_layout_ends_the_guessing(find, tmp_path, layout, names, students):
    folder = write_files(tmp_path / "class", dict.fromkeys(names, NOTEBOOK))
    assert list(notebooks(find(folder, layout=layout))) == students


def test_a_layout_that_nothing_fits_is_an_error(find, tmp_path):
    with pytest.raises(ClassroomError, match="fits --layout canvas"):
        find(write_files(tmp_path / "class", {"a.ipynb": NOTEBOOK}), layout="canvas")


def test_a_gradebooks_numbers_tell_a_group_from_a_student(find, tmp_path):
    folder = write_files(tmp_path / "class", {"team_2024_1201_98701_a.ipynb": NOTEBOOK})
    assert list(notebooks(find(folder))) == ["team"]
    assert list(notebooks(find(folder, enrolled={"1201"}))) == ["team_2024"]


def test_lateness_is_noted(find, tmp_path):
    names = ["a_LATE_1_2_x.ipynb", "LATE_anon_Xk3fQ_3_x.ipynb", "b_4_5_late_x.ipynb"]
    found = find(write_files(tmp_path / "class", dict.fromkeys(names, NOTEBOOK)))
    assert [each.problems for each in found] == [["handed in late"], ["handed in late"], []]


@pytest.mark.parametrize("name", ["flat.zip", "flat (1).zip", "submissions.zip"])
def test_a_zips_name_does_not_matter(find, tmp_path, name):
    write_files(
        tmp_path, {name: zipped({"flat/student1.ipynb": NOTEBOOK, "flat/student2.ipynb": NOTEBOOK})}
    )
    assert list(notebooks(find(tmp_path / name))) == ["student1", "student2"]


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (["1", "2", "Untitled"], ["out"]),
        (["student1", "student2"], ["student1", "student2"]),
        (["1", "b"], ["1", "b"]),
    ],
)
def test_a_released_folder_invents_no_students(find, tmp_path, names, students):
    files = dict.fromkeys(["course.toml", "data/p.csv", "exercises/w.py"], "")
    files |= {f"{name}.ipynb": NOTEBOOK for name in names}
    write_files(tmp_path, {"z.zip": zipped({f"out/{k}": v for k, v in files.items()})})
    for source in (write_files(tmp_path / "out", files), tmp_path / "z.zip"):
        assert list(notebooks(find(source))) == students


def test_a_file_that_is_no_notebook_is_never_dropped_in_silence(find, tmp_path):
    files = {"student1.ipynb": NOTEBOOK, "student1.pdf": "", "student2.py": "", "notes.txt": ""}
    warnings = []
    found = find(write_files(tmp_path / "class", files), warnings.append)
    assert notebooks(found) == {"student1": ["student1.ipynb"], "student2": []}
    assert len(warnings) == 1 and "notes.txt" in warnings[0]


def test_a_students_zip_is_opened_and_a_broken_one_reported(find, tmp_path):
    files = {
        "student1_1_2_work.zip": zipped({"work\\a.ipynb": NOTEBOOK}),
        "student2_3_4_work.zip": b"PK no zip",
        "student3_5_text.html": "<p>Sorry</p>",
    }
    found = find(write_files(tmp_path / "class", files))
    assert notebooks(found) == {"student1": ["work/a.ipynb"], "student2": [], "student3": []}
    assert "is not a readable zip" in found[1].problems[0]


def test_nothing_in_a_zip_lands_outside_the_scratch_folder(find, tmp_path):
    outside = ["../../out.ipynb", "..\\..\\out.ipynb", str(tmp_path / "out.ipynb"), "C:/out.ipynb"]
    write_files(
        tmp_path, {"c.zip": zipped(dict.fromkeys([*outside, "student1/1.ipynb"], NOTEBOOK))}
    )
    warnings = []
    assert notebooks(find(tmp_path / "c.zip", warnings.append)) == {"student1": ["1.ipynb"]}
    assert len(warnings) == 4
    assert sorted(path.name for path in snapshot(tmp_path)) == ["1.ipynb", "c.zip"]


def test_an_enormous_zip_is_not_unpacked(find, tmp_path, monkeypatch):
    monkeypatch.setattr(submissions, "LARGEST_SUBMISSION", 1_000_000)
    files = {"student1.zip": zipped({"a.ipynb": " " * 1_000_001}), "student2.ipynb": NOTEBOOK}
    student1, _ = find(write_files(tmp_path / "class", files))
    assert student1.problems == ["student1.zip unpacks to more than 1 MB"]


def test_a_source_without_submissions_is_an_error(find, tmp_path):
    with pytest.raises(ClassroomError, match="does not exist"):
        find(tmp_path / "nowhere")
    with pytest.raises(ClassroomError, match="holds no submissions"):
        find(write_files(tmp_path / "class", {"notes.txt": "hello"}))
