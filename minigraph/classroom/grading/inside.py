"""The grader's side of a student's kernel: judges an answer and writes the verdict to a file."""

import os
import sys
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell

from minigraph.classroom.course import Course

_course: Course


def start(folder: str, hidden: bool) -> None:
    """Load the checks before any of the student's code runs."""
    global _course
    _course = Course(folder, hidden)
    _course.exercises  # noqa: B018 (reading it loads them)
    # Nobody reads the output, and `exit()` would stop the kernel during some later cell.
    sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115
    InteractiveShell.instance().ask_exit = lambda: None  # type: ignore[attr-defined]


def report(name: str, seed: int, path: str) -> None:
    namespace = InteractiveShell.instance().user_ns
    verdict = _course.judge_in(name, namespace, seed, interrupt_is_timeout=True)
    Path(path).write_text(verdict.to_json(), encoding="utf-8")
