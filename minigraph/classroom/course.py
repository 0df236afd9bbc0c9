"""A course folder, and the `check` and `hint` that a notebook gets from it.

course.toml     format = 1, and the name by which notebooks ask for the course
*.ipynb         the lessons, with their exercises blank
exercises/*.py  checks and hints
hidden/*.py     more checks, which only grading uses; never handed out
answers/*.py    reference answers; never handed out
data/           anything else that the lessons need
"""

import importlib
import itertools
import linecache
import os
import re
import runpy
import sys
import tomllib
import traceback
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from functools import cached_property, partial
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from minigraph.classroom import blanks
from minigraph.classroom.blame import CHECKS_PACKAGE, in_full
from minigraph.classroom.errors import CheckFailed, ClassroomError
from minigraph.classroom.exercises import Exercise
from minigraph.classroom.failed_cells import failed_cells
from minigraph.classroom.progress import PASSED, TRIED, Progress, ProgressFile, progress_of
from minigraph.classroom.saved import saved_lessons, visible
from minigraph.classroom.verdict import BROKEN_CHECK, CELL_FAILED, NOT_ATTEMPTED, Hints, Verdict
from minigraph.classroom.wording import printable

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

FORMAT = 1
MANIFEST = "course.toml"
HIDDEN = "hidden"
BUILT_IN = "minigraph"
GRADING = "MINIGRAPH_GRADING"  # Set in a grader's kernel, where only the grader's checks count.
UNPACKED: dict[str, Path] = {}  # By course name: the folder that a single-file notebook unpacked.
_loads = itertools.count()


class Course:
    """The course in a folder; by default, the built-in one. `hidden` adds the grader's checks."""

    def __init__(self, folder: str | os.PathLike[str] | None = None, hidden: bool = False) -> None:
        self.hidden = hidden
        self.folder = _built_in_folder() if folder is None else Path(folder).resolve()
        self.name = _read_manifest(self.folder)
        self._hints_shown: Counter[str] = Counter()
        self._notebook_folder = Path.cwd()
        inside = self._notebook_folder.is_relative_to(self.folder)
        self._progress = ProgressFile(self.folder if inside else self._notebook_folder, self.name)
        shell = _shell()
        self._failed_cells = failed_cells(shell) if shell else None

    def __repr__(self) -> str:
        return f"<Course {self.name!r} in {self.folder}>"

    @property
    def built_in(self) -> bool:
        return self.folder == _built_in_folder()

    def check(self, name: str) -> None:
        """Judge what the notebook calls `name`, and show the verdict."""
        if GRADING in os.environ:
            return
        verdict = self._judge_live(name, sys._getframe(1).f_globals)
        _show(verdict)
        if "NBGRADER_EXECUTION" in os.environ:
            if not verdict.passed:
                raise CheckFailed(str(verdict))
        elif verdict.mistake not in (NOT_ATTEMPTED, BROKEN_CHECK):
            self._progress.note(name, PASSED if verdict.passed else TRIED)

    def _judge_live(self, name: str, namespace: Mapping[str, Any]) -> Verdict:
        failure = self._failed_cells and self._failed_cells.about(self[name].name)
        if failure and not failure.got_as_far:
            message = f"{failure.error}.\nMend the cell and run it, then run this check again."
            return Verdict(name, CELL_FAILED, message)
        verdict = self.judge_in(name, namespace)
        if failure:
            verdict.note = (
                f"Its cell failed when it was last run, after it had defined `{name}`. "
                f"{failure.error}."
            )
        return verdict

    def progress(self) -> Progress:
        """For each lesson, which exercises are passed, tried and untouched. It displays itself."""
        return progress_of(self.folder, self.exercises, self._progress, self._notebook_folder)

    def hint(self, name: str) -> None:
        """Show one more hint than the last time."""
        hints = self[name].hints
        self._hints_shown[name] += 1
        _show(Hints(name, list(hints[: self._hints_shown[name]]), len(hints)))

    def puzzle(self, name: str) -> None:
        """Show the puzzle that an exercise asks about."""
        puzzle = self[name].puzzle
        if puzzle is None:
            raise ClassroomError(f"The exercise {name!r} is not a puzzle.")
        if GRADING not in os.environ:
            _show(puzzle.widget(answer_name=name))

    def judge(self, name: str, answer: Any, seed: int | None = None) -> Verdict:
        """The verdict on an answer, without showing it."""
        return self[name].judge(answer, seed)

    def judge_in(
        self,
        name: str,
        namespace: Mapping[str, Any],
        seed: int | None = None,
        interrupt_is_timeout: bool = False,
    ) -> Verdict:
        """The verdict on what a notebook with these names calls `name`."""
        exercise = self[name]
        if name in namespace:
            verdict = exercise.judge(namespace[name], seed, interrupt_is_timeout)
        else:
            advice = f"Nothing is called `{name}` yet. Run the cell that defines it."
            verdict = Verdict(name, NOT_ATTEMPTED, advice)
        if verdict.mistake != NOT_ATTEMPTED:
            return verdict
        if namespace.get(name) is ... and (
            leftover := blanks.leftover_dots(name, namespace.get("_ih", []))  # IPython's history
        ):
            return leftover
        others = [other for other in namespace if other not in self.exercises]
        if name in namespace:  # The blank shows whether a function or a value is wanted.
            others = [o for o in others if callable(namespace[o]) == callable(namespace[name])]
        for other in blanks.similar_names(name, others):
            # The lessons may use a similar name themselves, such as `slow_total` beside `total`.
            # Theirs is tried only if it looks like a slip, as saved work is among the lessons too.
            in_lessons = any(re.search(rf"\b{re.escape(other)}\b", c) for c in self._cells())
            a_slip = abs(len(other) - len(name)) <= 2
            if not in_lessons or (a_slip and exercise.judge(namespace[other], seed).passed):
                return blanks.misnamed(name, [other])
        return verdict

    def _cells(self) -> list[str]:
        return [source for lesson in saved_lessons(self.folder) for source in lesson.code]

    def _given(self, name: str) -> str:
        defines = re.compile(rf"^(def|class) +{name}\b", re.M)
        return "\n".join(filter(defines.search, self._cells()))

    def reference(self, name: str) -> Any:
        """The course's own answer, for testing a check."""
        if puzzle := self[name].puzzle:
            return puzzle.solution
        for path in self.answer_files():
            with _blaming(path):
                answers = runpy.run_path(str(path))
            if name in answers:
                return answers[name]
        raise ClassroomError(f"No file in {self.folder / 'answers'} defines {name}.")

    def answer_files(self) -> list[Path]:
        return visible(self.folder / "answers", "*.py")

    def __getitem__(self, name: str) -> Exercise:
        if not isinstance(name, str):
            example = getattr(name, "__name__", "name")
            raise ClassroomError(f'Give the name of the exercise in quotes: "{example}".')
        if name not in self.exercises:
            similar = get_close_matches(name, self.exercises, n=1)
            close = f" Did you mean {similar[0]!r}?" if similar else ""
            raise ClassroomError(f"The course {self.name!r} has no exercise {name!r}.{close}")
        return self.exercises[name]

    @cached_property
    def exercises(self) -> dict[str, Exercise]:
        # A new package for each load lets the files import each other, and shows a teacher's edits.
        package = f"{CHECKS_PACKAGE}{next(_loads)}"
        _add_package(package, None)
        importlib.invalidate_caches()
        found = _load_checks(f"{package}.exercises", self.folder / "exercises")
        for name, exercise in found.items():
            exercise.name, exercise.given = name, partial(self._given, name)
        if self.hidden:
            for name, more in _load_checks(f"{package}.{HIDDEN}", self.folder / HIDDEN).items():
                if name not in found:
                    raise ClassroomError(
                        f"{self.folder / HIDDEN} has a check called {name}, but no exercise has "
                        "that name. A hidden check has the name of the exercise that it adds to."
                    )
                if more is not found[name]:  # A hidden file may import a public check.
                    found[name].add_hidden(more)
        return found


def _add_package(name: str, folder: Path | None) -> None:
    package = sys.modules[name] = ModuleType(name)
    package.__path__ = [str(folder)] if folder else []


def _load_checks(package: str, folder: Path) -> dict[str, Exercise]:
    _add_package(package, folder)
    found: dict[str, Exercise] = {}
    for path in visible(folder, "*.py"):
        with _blaming(path):
            module = importlib.import_module(f"{package}.{path.stem}")
        for name, value in vars(module).items():
            if isinstance(value, Exercise) and found.setdefault(name, value) is not value:
                raise ClassroomError(f"{path} defines {name}, which another file has too.")
    return found


def open_course(name: str = BUILT_IN) -> Course:
    """The course of that name in the notebook's folder or above it, else the built-in one."""
    if name in UNPACKED:
        return Course(UNPACKED[name])
    reasons = []
    for folder in (Path.cwd(), *Path.cwd().parents):
        if os.path.isfile(folder / MANIFEST):
            try:
                if (course := Course(folder)).name == name:
                    return course
            except ClassroomError as error:  # It may well be some other program's file.
                reasons.append(f"\n{error}")
    if name == BUILT_IN:
        return Course()
    raise ClassroomError(
        f"The checks of the course {name!r} are not in {Path.cwd()} or above it. Keep this "
        f"notebook in the folder it came in, with {MANIFEST} and the exercises folder."
        + "".join(reasons)
    )


def _built_in_folder() -> Path:
    package = Path(__file__).resolve().parents[1]
    in_wheel = package / "notebooks"
    return in_wheel if in_wheel.is_dir() else package.parent / "notebooks"


def _read_manifest(folder: Path) -> str:
    path = folder / MANIFEST
    example = f'two lines, format = {FORMAT} and name = "my-course"'
    try:
        manifest = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError:
        raise ClassroomError(
            f"{folder} is not a course folder: it needs a {MANIFEST} with {example}."
        ) from None
    except ValueError as error:
        raise ClassroomError(f"{path} is not valid TOML in UTF-8: {error}") from None
    if not isinstance(manifest.get("name"), str) or not isinstance(manifest.get("format"), int):
        raise ClassroomError(f"{path} needs {example}.")
    if manifest["format"] > FORMAT:
        raise ClassroomError(
            f"{path} has format {manifest['format']}, and this minigraph reads up to {FORMAT}. "
            "Upgrade minigraph."
        )
    return manifest["name"]


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        steps = [(s.filename, s.lineno or 0) for s in traceback.extract_tb(error.__traceback__)]
        said = str(error)
        if isinstance(error, SyntaxError) and error.filename:
            steps.append((error.filename, error.lineno or 0))
            said = error.msg
        linecache.checkcache()
        own = [step for step in steps if Path(step[0]).is_relative_to(path.parent)]
        place = f"\n  {in_full(own[-1])}" if own else ""
        message = f"{path} does not load: {type(error).__name__}: {said}{place}"
        raise ClassroomError(message) from error


def _shell() -> "InteractiveShell | None":
    ipython = sys.modules.get("IPython")
    return ipython.get_ipython() if ipython else None


def _show(thing: object) -> None:
    if type(_shell()).__name__ in ("NoneType", "TerminalInteractiveShell"):
        print(printable(str(thing)))
    else:
        importlib.import_module("IPython.display").display(thing)
