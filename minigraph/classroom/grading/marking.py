"""Marks one notebook: runs its script in a scratch folder, and the course's checks with it."""

import re
import tempfile
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from minigraph.classroom.blanks import misnamed
from minigraph.classroom.errors import ClassroomError
from minigraph.classroom.grading import inside
from minigraph.classroom.grading.kernel import STARTUP_SECONDS, Failure, Kernel, Limits
from minigraph.classroom.grading.notebooks import Cell
from minigraph.classroom.grading.script import Step, runs, scripts
from minigraph.classroom.lesson import Lesson
from minigraph.classroom.names import Code
from minigraph.classroom.verdict import NOT_ATTEMPTED, TIMEOUT, WRONG_NAME, Verdict

_INSIDE = f"__import__('importlib').import_module({inside.__name__!r})"
# The failures that are not tried a second time, and how the teacher is told of them.
_STOPS = {
    TIMEOUT: "timed out",
    "kernel-died": "ended the kernel",
    "out-of-memory": "ran out of memory",
}
_LONGEST_MESSAGE = 2000
# How Python ends a syntax error's message. The kernel names a cell's file with a number.
_SYNTAX_PLACE = re.compile(r" \((?:(?P<cell>\d+\.py)|<\w+>), line (?P<line>\d+)\)$")


@dataclass
class Marks:
    verdicts: dict[str, Verdict]
    failures: dict[int, Failure] = field(default_factory=dict)  # by the number of the cell
    stopped: list[str] = field(default_factory=list)  # Each cell or check that met a limit.

    def note_stop(self, what: str, mistake: str | None) -> None:
        if mistake in _STOPS and (text := f"{what} {_STOPS[mistake]}") not in self.stopped:
            self.stopped.append(text)

    def add(self, verdict: Verdict) -> None:
        """Keep the most points. Then prefer an attempt to a wrong name, and either to a blank."""
        before = self.verdicts[verdict.exercise]
        if verdict.earned < before.earned:
            return
        if verdict.mistake == WRONG_NAME and before.mistake != NOT_ATTEMPTED:
            return
        if not before.passed and verdict.mistake != NOT_ATTEMPTED:
            self.verdicts[verdict.exercise] = verdict


def mark(
    cells: list[Cell], lesson: Lesson, add_files: Callable[[Path], object], limits: Limits
) -> Marks:
    """`add_files` puts the files that the notebook may need into an empty folder."""
    marks = Marks({name: Verdict(name, NOT_ATTEMPTED) for name in lesson.slots})
    for script in scripts(cells, lesson):
        if not all(verdict.passed for verdict in marks.verdicts.values()):
            _ScriptRunner(script, lesson, limits, marks).run(add_files)
    return marks


def _with_its_line(message: str, code: Code) -> str:
    """A cell's syntax error with the student's line, in place of the kernel's name for the cell."""
    match = _SYNTAX_PLACE.search(message)
    if not match or not (match["cell"] or code.syntax_error):
        return message
    lines = code.source.split("\n")
    # IPython counts from the first line of Python.
    first = next(i for i, line in enumerate(lines) if line.strip() and not line.startswith("%%"))
    number = min(first + int(match["line"]), len(lines))
    return f"{message[: match.start()]}\n  at line {number}: {lines[number - 1].strip()}"


class _KernelLost(Exception):
    pass


class _ScriptRunner:
    """Runs one script. If a cell ends the kernel, it starts again without that cell."""

    def __init__(self, script: list[Step], lesson: Lesson, limits: Limits, marks: Marks) -> None:
        self.script, self.lesson, self.limits, self.marks = script, lesson, limits, marks
        self.fatal: set[Step] = set()
        self.checked: set[tuple[str, Step | None]] = set()  # (exercise, the last cell before it)
        self.given_up: set[tuple[str, Step | None]] = set()  # (exercise, its answer's cell)
        # The same work gets the same inputs when it is graded again, and other work other inputs.
        self.seed = zlib.crc32("".join(sorted({s.text for s in script if s.own})).encode())

    def run(self, add_files: Callable[[Path], object]) -> None:
        while not self.limits.cancelled.is_set():
            with tempfile.TemporaryDirectory(prefix="mg", ignore_cleanup_errors=True) as scratch:
                self.private, folder = Path(scratch), Path(scratch, "work")
                folder.mkdir()
                add_files(folder)
                try:
                    with Kernel(folder, self.private, self.limits) as self.kernel:
                        self._set_up()
                        return self._run_script()
                except _KernelLost:
                    continue

    def _set_up(self) -> None:
        self.last: Step | None = None
        self.answered: dict[str, Step] = {}
        self.numbers: dict[str, int | None] = {}
        course = self.lesson.course
        sources = [f"{_INSIDE}.start({str(course.folder)!r}, {course.hidden})"]
        for source in sources + [self.lesson.code[index].source for index in self.lesson.setup]:
            if failure := self.kernel.run(source, STARTUP_SECONDS):
                raise ClassroomError(f"the lesson's set-up failed. {failure.message}")

    def _run_script(self) -> None:
        waiting = self._run_steps(self.script)
        # A cell that was moved above what it uses is run again.
        while waiting and len(still := self._run_steps(waiting)) < len(waiting):
            waiting = still
        self._check_all(self.lesson.slots)
        for name, step in self.answered.items():
            # An exercise's own cell may define it under a name that is nothing like the right one.
            found = step.code.binds - self.lesson.code[self.lesson.slots[name].answer].binds
            if found and name not in step.code.binds:
                self.marks.add(misnamed(name, sorted(found)))

    def _run_steps(self, steps: list[Step]) -> list[Step]:
        """Run cells and the checks that follow them. Returns the cells that missed a name."""
        waiting = []
        for step in steps:
            if step in self.fatal:
                continue
            if runs(step) and (failure := self._run_cell(step)) and failure.mistake == "NameError":
                waiting.append(step)
            self._check_all(step.answers + step.checks)
        return waiting

    def _run_cell(self, step: Step) -> Failure | None:
        retried = step.number in self.numbers.values()
        failure = self.kernel.run(step.code.source, self.limits.seconds)
        self.last = step
        self.answered.update(dict.fromkeys(step.answers, step))
        self.numbers[str(self.kernel.execution_count)] = step.number
        if failure:
            cell = f"cell {step.number}" if step.number else "a cell of the lesson"
            self.marks.note_stop(cell, failure.mistake)
        if retried:
            self.checked = {(name, after) for name, after in self.checked if after != step}
        if step.own and step.number:
            self.marks.failures.pop(step.number, None)
            if failure and failure.mistake != "NotImplementedError":
                said = self._rename_cells(_with_its_line(failure.message, step.code))
                self.marks.failures[step.number] = Failure(failure.mistake, said)
                for name in step.answers:
                    message = f"Cell {step.number} did not finish. {said}"
                    self.marks.add(Verdict(name, failure.mistake, message))
        if failure and failure.fatal:
            self.fatal.add(step)
            raise _KernelLost
        return failure

    def _check_all(self, names: Iterable[str]) -> None:
        for name in names:
            done = self.marks.verdicts[name].passed or (name, self.last) in self.checked
            if not done and (name, self.answered.get(name)) not in self.given_up:
                self.checked.add((name, self.last))
                self._check(name)

    def _check(self, name: str) -> None:
        path = self.private / "verdict.json"
        path.unlink(missing_ok=True)
        call = f"{_INSIDE}.report({name!r}, {self.seed}, {str(path)!r})"
        failure = self.kernel.run(call, self.limits.seconds)
        if failure:
            verdict = Verdict(name, failure.mistake, f"Your answer failed. {failure.message}")
        else:
            verdict = Verdict.from_json(path.read_text(encoding="utf-8"))
        verdict.message = self._rename_cells(verdict.message)
        verdict.lines = [(self._rename_cells(where), source) for where, source in verdict.lines]
        verdict.parts = [p._replace(message=self._rename_cells(p.message)) for p in verdict.parts]
        self.marks.add(verdict)
        # A verdict names its first mistake only, and a later part may have used up the time.
        mistake = TIMEOUT if self.kernel.timed_out and not verdict.passed else verdict.mistake
        self.marks.note_stop(f"the check of {name}", mistake)
        if mistake in _STOPS:
            self.given_up.add((name, self.answered.get(name)))
        if failure and failure.fatal:
            raise _KernelLost

    def _rename_cells(self, text: str) -> str:
        """Name cells by their place in the notebook: the student never saw this kernel's In[…]."""

        def place(match: re.Match[str]) -> str:
            number = self.numbers.get(match[1])
            return f"Cell {number}" if number else "A cell of the lesson"

        return re.sub(r"Cell In\[(\d+)\]", place, text[:_LONGEST_MESSAGE])
