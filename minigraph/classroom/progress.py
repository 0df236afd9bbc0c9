"""Which exercises a learner has passed or tried. It is for them alone, and no part of a grade."""

import html
import json
import os
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from minigraph.classroom.saved import SavedLesson, checked_in, defined_in, saved_lessons
from minigraph.classroom.wording import printable
from minigraph.support.files import write_text

FILENAME = ".minigraph-progress.json"
VERSION = 1
PASSED, TRIED, UNTOUCHED = "passed", "tried", "untouched"
_SIGNS = {PASSED: "✓", TRIED: "✗", UNTOUCHED: "○"}
_TONES = {PASSED: "success", TRIED: "warn", UNTOUCHED: "layout"}


class ProgressFile:
    """`{"version": 1, "courses": {course: {exercise: "passed" or "tried"}}}`."""

    def __init__(self, folder: Path, course: str) -> None:
        self.path, self.course = folder / FILENAME, course

    def states(self) -> dict[str, str]:
        return (self._read() or {}).get(self.course, {})

    def note(self, exercise: str, state: str) -> None:
        courses = self._read()  # Again each time, because every open lesson has its own kernel.
        if courses is None:
            return
        courses.setdefault(self.course, {})[exercise] = state
        with suppress(OSError):  # A read-only folder or a full disk must not spoil the check.
            write_text(self.path, json.dumps({"version": VERSION, "courses": courses}, indent=1))

    def _read(self) -> dict[str, dict[str, str]] | None:
        """Empty if the file is missing or damaged. None if a newer minigraph wrote it."""
        try:
            data = json.loads(self.path.read_bytes())
            if data["version"] > VERSION:
                return None
            return {
                course: {name: state for name, state in states.items() if state in (PASSED, TRIED)}
                for course, states in data["courses"].items()
            }
        except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return {}


@dataclass
class LessonProgress:
    title: str
    link: str  # Empty if the learner has no copy of the lesson.
    states: dict[str, str]  # For each exercise: "passed", "tried" or "untouched".

    @property
    def passed(self) -> int:
        return list(self.states.values()).count(PASSED)


@dataclass
class Progress:
    lessons: list[LessonProgress]

    @property
    def states(self) -> dict[str, str]:
        return {name: state for lesson in self.lessons for name, state in lesson.states.items()}

    def _summary(self) -> str:
        states = list(self.states.values())
        return ", ".join(f"{_SIGNS[state]} {states.count(state)} {state}" for state in _SIGNS)

    def __repr__(self) -> str:
        lines = [f"Your exercises: {self._summary()}"]
        for lesson in self.lessons:
            lines.append(f"{lesson.title}: {lesson.passed} of {len(lesson.states)} passed")
            lines += [f"  {_SIGNS[state]} {name}: {state}" for name, state in lesson.states.items()]
        return printable("\n".join(lines))

    def _repr_html_(self) -> str:
        return (
            '<div class="minigraph-progress mathjax_ignore">'
            f"<strong>Your exercises:</strong> {self._summary()}"
            f'<table style="margin-left:0">{"".join(map(_row, self.lessons))}</table></div>'
        )


def progress_of(
    course_folder: Path, exercises: Collection[str], file: ProgressFile, notebook_folder: Path
) -> Progress:
    """What the file does not know is read from the lessons that the learner has saved."""
    noted, listed, lessons = file.states(), set[str](), []
    copies = {copy.path.name: copy for copy in saved_lessons(file.path.parent)}
    for lesson in saved_lessons(course_folder):
        checked = [name for source in lesson.code for name in checked_in(source)]
        names = [name for name in checked if name in exercises and name not in listed]
        listed.update(names)
        copy = copies.get(lesson.path.name)
        link = Path(os.path.relpath(copy.path, notebook_folder)).as_posix() if copy else ""
        states = {name: noted.get(name) or _saved_state(name, copy) for name in names}
        if states:
            lessons.append(LessonProgress(lesson.title, link, states))
    return Progress(lessons)


def _saved_state(name: str, lesson: SavedLesson | None) -> str:
    if lesson is None:
        return UNTOUCHED
    if f"✓ {name}: correct." in lesson.shown:
        return PASSED
    blank = re.compile(rf"raise NotImplementedError|^{name} *= *\.\.\.", re.MULTILINE)
    written = any(name in defined_in(cell) and not blank.search(cell) for cell in lesson.code)
    return TRIED if written or f"✗ {name}:" in lesson.shown else UNTOUCHED


def _row(lesson: LessonProgress) -> str:
    title = html.escape(lesson.title)
    if lesson.link:
        title = f'<a href="{quote(lesson.link)}">{title}</a>'
    count = f"{lesson.passed}&nbsp;of&nbsp;{len(lesson.states)}"
    labels = " ".join(_label(name, state) for name, state in lesson.states.items())
    cells = "".join(f'<td style="text-align:left">{cell}</td>' for cell in (title, count, labels))
    return f"<tr>{cells}</tr>"


def _label(name: str, state: str) -> str:
    line = f"3px solid var(--jp-{_TONES[state]}-color{2 if state == UNTOUCHED else 1},gray)"
    style = f"display:inline-block;margin:.1em .4em;border-bottom:{line}"
    return f'<span title="{state}" style="{style}">{_SIGNS[state]}&nbsp;{html.escape(name)}</span>'
