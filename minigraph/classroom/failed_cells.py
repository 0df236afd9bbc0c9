"""Remembers which answers' cells failed, so that a check does not judge an older answer."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from minigraph.classroom.saved import defined_in

if TYPE_CHECKING:
    from IPython.core.interactiveshell import ExecutionInfo, ExecutionResult, InteractiveShell

_UNDEFINED = object()


@dataclass
class FailedCell:
    error: str
    value: object  # What the name stood for when the cell had failed.
    got_as_far: bool  # The cell did define the name, and failed further down.


class FailedCells:
    def __init__(self, names: Mapping[str, object]) -> None:
        self._names = names
        self._failures: dict[str, FailedCell] = {}
        self._before: dict[str, object] = {}  # The names that the running cell defines.
        self._names_by_cell: dict[str, set[str]] = {}

    def about(self, name: str) -> FailedCell | None:
        """How the last cell to define a name failed, unless the name has been set since."""
        failure = self._failures.get(name)
        return failure if failure and failure.value is self._value(name) else None

    def before_cell(self, info: "ExecutionInfo") -> None:
        self._before = {name: self._value(name) for name in defined_in(info.raw_cell or "")}
        for name in self._before:
            self._failures.pop(name, None)

    def after_cell(self, result: "ExecutionResult | None") -> None:
        before, self._before = self._before, {}
        if result is None:  # IPython was interrupted before it had one.
            return
        names = set(before)
        if cell_id := getattr(result.info, "cell_id", None):
            if isinstance(result.error_before_exec, SyntaxError):
                # The slip may be in the `def` itself, so go by what the cell defined last time.
                names |= self._names_by_cell.get(cell_id, set())
            self._names_by_cell[cell_id] = names
        error = result.error_before_exec or result.error_in_exec
        if error is None or (isinstance(error, NotImplementedError) and not error.args):
            return  # A blank that raises is still only a blank.
        for name in names:
            value = self._value(name)
            got_as_far = value is not before.get(name, value)
            self._failures[name] = FailedCell(_describe(error), value, got_as_far)

    def _value(self, name: str) -> object:
        return self._names.get(name, _UNDEFINED)


@cache
def failed_cells(shell: "InteractiveShell") -> FailedCells:
    """The shell's listener for failed cells. The first call starts it."""
    cells = FailedCells(shell.user_ns)
    shell.events.register("pre_run_cell", cells.before_cell)
    shell.events.register("post_run_cell", cells.after_cell)
    return cells


def _describe(error: BaseException) -> str:
    text = f"{error.msg}, in line {error.lineno}" if isinstance(error, SyntaxError) else str(error)
    first_line = text.partition("\n")[0].rstrip(".")
    return f"{type(error).__name__}: {first_line}" if first_line else type(error).__name__
