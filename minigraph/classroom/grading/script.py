"""Chooses which cells of a submission run, in which order, and where the checks go.

Every cell that the student wrote or changed runs. A cell that is still the lesson's own runs only
if theirs use its names: timing a demonstration again for each student would take most of the time.
"""

import re
from dataclasses import dataclass, field

from minigraph.classroom.grading.notebooks import Cell
from minigraph.classroom.lesson import Lesson, checked_in
from minigraph.classroom.names import Code
from minigraph.classroom.single_file import is_first_cell


@dataclass(frozen=True)
class Step:
    code: Code = field(compare=False)
    text: str
    number: int | None = field(compare=False)  # In the student's notebook, if it is there.
    place: int  # The index of the lesson's cell that it is, or that it follows.
    own: bool  # Written or changed by the student.
    answers: tuple[str, ...]  # The exercises that it tries to define.
    checks: tuple[str, ...]


def scripts(cells: list[Cell], lesson: Lesson) -> list[list[Step]]:
    """The orders worth running: none if the notebook is untouched.

    The first is the lesson's own order, with copies dropped and deleted cells restored. If the
    notebook's order is another, that is tried too.
    """
    steps = _steps(cells, lesson)
    if not any(step.own for step in steps):
        return []
    present = {step.place for step in steps if not step.own} | _changed(cells, lesson)
    restored = [
        Step(code, code.fingerprint, None, index, False, (), ())
        for index, code in lesson.code.items()
        if index not in present and index not in lesson.setup
    ]
    # A blank goes before the student's version of it, and of equal cells the last is kept.
    in_order = sorted(steps + restored, key=lambda step: (step.place, step.own))
    in_order = list(dict.fromkeys(reversed(in_order)))[::-1]
    tidy, as_given = _needed(in_order, lesson), _needed(steps, lesson)
    return [tidy] if _running(tidy) == _running(as_given) else [tidy, as_given]


def runs(step: Step) -> bool:
    """Whether a step of a script is executed, or only marks the place of a check."""
    return step.own or not step.checks


def _running(script: list[Step]) -> list[str]:
    return [step.text for step in script if runs(step)]


def _steps(cells: list[Cell], lesson: Lesson) -> list[Step]:
    steps, place = [], -1
    ready = _set_up_names(lesson)
    given = {index: _without_imports(code, ready) for index, code in lesson.code.items()}
    for cell in cells:
        if is_first_cell(cell.code.source):  # Of a single file. The grader has its own checks.
            continue
        text = cell.code.fingerprint
        compared = _without_imports(cell.code, ready)
        same = [index for index in given if given[index] == compared]
        answers = tuple(name for name in lesson.slots if _answers(cell, name, lesson))
        if same:
            place = next((index for index in same if index > place), same[0])
        elif answers:
            place = lesson.slots[answers[0]].answer
        else:
            place = _by_id(cell, lesson, default=place)
        if text and not (same and place in lesson.setup):
            checks = tuple(name for name in checked_in(text) if name in lesson.slots)
            answers = () if same else answers
            steps.append(Step(cell.code, text, cell.number, place, not same, answers, checks))
    return steps


def _set_up_names(lesson: Lesson) -> set[str]:
    return {name for index in lesson.setup for name in lesson.code[index].binds}


def _without_imports(code: Code, ready: set[str]) -> str:
    """A cell without imports of the set-up's names, which another edition may have elsewhere."""
    kept = []
    for line in code.fingerprint.split("\n"):
        imported = Code(line).binds if line.startswith(("import ", "from ")) else set()
        if not imported or not imported <= ready or ";" in line:
            kept.append(line)
    return "\n".join(kept) or code.fingerprint


def _answers(cell: Cell, name: str, lesson: Lesson) -> bool:
    if cell.code.syntax_error:
        return bool(re.search(rf"^\s*((def|class) +{name}\b|{name} *=)", cell.code.source, re.M))
    return name in cell.code.binds or cell.grade_id == f"{name}-answer"


def _by_id(cell: Cell, lesson: Lesson, default: int) -> int:
    ids = {lesson.notebook.cells[index].get("id"): index for index in lesson.code}
    return ids.get(cell.id, default) if isinstance(cell.id, str) else default


def _changed(cells: list[Cell], lesson: Lesson) -> set[int]:
    """The lesson's cells that are still there in the student's words, binding the same names."""
    return {
        index
        for cell in cells
        for index, code in lesson.code.items()
        if code.binds and code.binds <= cell.code.binds
        if _by_id(cell, lesson, default=-1) == index or code.binds & lesson.slots.keys()
    }


def _needed(steps: list[Step], lesson: Lesson) -> list[Step]:
    """The student's cells, the places of the checks, and the cells that theirs depend on."""
    ready = _set_up_names(lesson)
    data = {name for code in lesson.code.values() for name in code.binds - code.defines}
    data -= lesson.slots.keys()
    kept = {step for step in steps if step.own}
    while True:
        names = {name for step in kept for name in step.code.reads} - ready
        # A cell that only mentions a session or a list may still change it.
        more = {
            step
            for step in steps
            if runs(step) and (step.code.binds & names or step.code.reads & names & data)
        }
        if more <= kept:
            return [step for step in steps if step in kept or step.checks]
        kept |= more
