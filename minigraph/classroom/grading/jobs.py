"""Turns submissions into notebooks to mark, and marks several at a time."""

import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from minigraph.classroom.course import BUILT_IN, MANIFEST
from minigraph.classroom.errors import ClassroomError
from minigraph.classroom.grading.archives import raise_if_disk_full
from minigraph.classroom.grading.kernel import Limits
from minigraph.classroom.grading.marking import Marks, mark
from minigraph.classroom.grading.notebooks import Cell, course_name, read_cells, recognise
from minigraph.classroom.grading.results import Row, Work
from minigraph.classroom.grading.submissions import HANDED_IN, is_notebook
from minigraph.classroom.lesson import Lesson
from minigraph.classroom.release import support_files, write_new

_LARGEST_SIDE_FILE = 50_000_000  # bytes
_MOST_FILES_NAMED = 5
_NOT_FROM_STUDENTS = {MANIFEST, "exercises", "minigraph", "minigraph.py"}


@dataclass
class Job:
    """One notebook, to be marked as one lesson."""

    row: Row
    name: Path
    lesson: Lesson
    cells: list[Cell] = field(repr=False)


def find_jobs(row: Row, lessons: list[Lesson]) -> list[Job]:
    """The student's notebooks that are lessons. The row is told why other files are of no use."""
    jobs = []
    for name, path in row.submission.files:
        if not is_notebook(path):
            continue
        try:
            cells = read_cells(path)
        except ClassroomError as error:
            row.problems.append(f"{name.as_posix()} is unreadable: {error}")
            continue
        matches = recognise(cells, lessons)
        jobs += [Job(row, name, lesson, cells) for lesson in matches if lesson.slots]
        if not matches:
            row.ungraded.append(f"{name.as_posix()} is not a lesson of this course")
        # Another course's notebook can resemble a built-in lesson, and would get zeros for it.
        if lessons[0].course.built_in and course_name(cells) not in (None, BUILT_IN):
            row.other_course = course_name(cells)
    others = [
        name.as_posix()
        for name, path in row.submission.files
        if not is_notebook(path)
        and (not jobs or path.suffix.lower() in HANDED_IN)
        and _NOT_FROM_STUDENTS.isdisjoint(name.parts)
    ]
    if others:
        listed = ", ".join(others[:_MOST_FILES_NAMED])
        if len(others) > _MOST_FILES_NAMED:
            listed += f" and {len(others) - _MOST_FILES_NAMED} more"
        row.ungraded.append(f"only notebooks (.ipynb) are graded, not {listed}")
    return jobs


def run_jobs(jobs: Sequence[Job], workers: int, limits: Limits, say: Callable[[str], None]) -> None:
    """Mark each notebook, and add the marks or the reason why there are none to its row."""
    with ThreadPoolExecutor(workers) as pool:
        try:
            futures = {pool.submit(_mark, job, limits): job for job in jobs}
            for done, future in enumerate(as_completed(futures), 1):
                job, result = futures[future], future.result()
                passed = "not graded" if isinstance(result, str) else _count_correct(result)
                say(f"[{done}/{len(jobs)}] {job.row.student}, {job.lesson.path.stem}: {passed}")
        except BaseException:
            limits.cancelled.set()
            pool.shutdown(cancel_futures=True)
            raise
    for future, job in futures.items():  # In the files' order, so that the reports are repeatable.
        if isinstance(result := future.result(), str):
            job.row.problems.append(f"{job.name.as_posix()} could not be graded: {result}")
        else:
            job.row.work.append(Work(job.lesson, job.name.as_posix(), result))


def _count_correct(marks: Marks) -> str:
    return f"{sum(v.passed for v in marks.verdicts.values())} of {len(marks.verdicts)} correct"


def _mark(job: Job, limits: Limits) -> Marks | str:
    """The marks, or why there are none."""
    try:
        return mark(job.cells, job.lesson, partial(_add_files, job), limits)
    except Exception as error:  # Whatever one notebook does, the others are graded.
        raise_if_disk_full(error)
        return str(error) or type(error).__name__


def _add_files(job: Job, folder: Path) -> None:
    """The course's own files, then those that the student had beside the notebook."""
    course = job.lesson.course
    write_new(support_files(course, checks=not course.built_in), folder)
    for name, path in job.row.submission.files:
        if not name.is_relative_to(job.name.parent) or path.stat().st_size > _LARGEST_SIDE_FILE:
            continue
        relative = name.relative_to(job.name.parent)
        target = folder / relative
        if relative.parts and relative.parts[0] not in _NOT_FROM_STUDENTS and not target.exists():
            try:
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, target)
            except OSError as error:
                raise_if_disk_full(error)
