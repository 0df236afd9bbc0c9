import pytest

from minigraph.classroom import Course
from tests.classroom.small_course import write_course


@pytest.fixture
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # A check notes the progress there.
    return Course(write_course(tmp_path / "course"))
