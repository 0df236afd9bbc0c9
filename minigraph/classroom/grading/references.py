"""Grades the reference answers as a student's, so that a course's own faults cost nobody marks."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from minigraph.classroom import answers
from minigraph.classroom.errors import ClassroomError
from minigraph.classroom.grading.kernel import Limits
from minigraph.classroom.grading.marking import mark
from minigraph.classroom.grading.notebooks import Cell
from minigraph.classroom.lesson import Lesson
from minigraph.classroom.names import Code
from minigraph.classroom.release import support_files, write_new
from minigraph.classroom.verdict import CHECK_RAISED, NOT_ATTEMPTED, Verdict


def check_references(lessons: Sequence[Lesson], jobs: int, limits: Limits) -> list[str]:
    """Describes each reference answer that fails its check. A check that raises is an error."""
    with ThreadPoolExecutor(jobs) as pool:
        try:
            results = list(pool.map(partial(_failures, limits=limits), lessons))
        except BaseException:
            limits.cancelled.set()
            raise
    failures = [failure for result in results for failure in result]
    if any(verdict.mistake in CHECK_RAISED for verdict, _ in failures):
        raise faulty_course([text for _, text in failures])
    return [text for _, text in failures]


def faulty_course(faults: list[str]) -> ClassroomError:
    return ClassroomError("\n".join(["the course has a fault, so nothing was written.", *faults]))


def _failures(lesson: Lesson, limits: Limits) -> list[tuple[Verdict, str]]:
    course, code = lesson.course, dict(lesson.code)
    references = {name: found for name in lesson.slots if (found := answers.find(course, name))}
    for name, reference in references.items():
        index = lesson.slots[name].answer
        try:
            code[index] = Code(answers.fill(code[index].source, name, reference.source))
        except ClassroomError:  # Only the key needs an answer to fit its blank.
            code[index] = Code(f"{code[index].source}\n{reference.source}")
    cells = [Cell(index + 1, each) for index, each in code.items()]
    files = support_files(course, checks=not course.built_in)
    try:
        verdicts = mark(cells, lesson, partial(write_new, files), limits).verdicts
    except ClassroomError as error:
        raise faulty_course([f"{lesson.path}: {error}"]) from None
    return [
        (verdicts[name], _describe(verdicts[name], reference))
        for name, reference in references.items()
        if verdicts[name].mistake not in (None, NOT_ATTEMPTED)
        # An answer may build on an exercise that has no reference answer.
        and not (verdicts[name].mistake == "unfinished" and len(references) < len(lesson.slots))
    ]


def _describe(verdict: Verdict, reference: answers.Reference) -> str:
    if verdict.mistake in CHECK_RAISED:
        lines = [f"The check of {verdict.exercise} raises on the reference answer.", verdict.raised]
    else:
        lines = [f"The reference answer to {verdict.exercise} fails its check."]
        lines += [*(source for _, source in verdict.lines[-1:]), verdict.message]
    lines += [f"part: {part.name}" for part in verdict.parts if not part.passed]
    lines += [f"check: {verdict.check_line}"] * bool(verdict.check_line)
    return "\n  ".join([*lines, f"answer: {reference.path}, line {reference.line}"])
