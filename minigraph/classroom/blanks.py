"""Tells an untouched blank from work that a leftover blank or a wrong name keeps from counting."""

import ast
import linecache
import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

from minigraph.classroom.blame import learner_lines, learner_steps
from minigraph.classroom.verdict import NOT_ATTEMPTED, WRONG_NAME, Verdict
from minigraph.support.locations import Location

_RAISE = "`raise NotImplementedError()`"
_ALIKE = 0.8  # One slip in a name of five letters.


def explain_raise(name: str, error: BaseException, given: str) -> Verdict:
    """The verdict when a blank raises. `given` is the lesson's cell, or "" if that is unknown."""
    steps, lines = learner_steps(error), learner_lines(error)
    function, whole = _around(steps[-1]) if steps else (None, None)
    if function and whole:
        source = linecache.getlines(steps[-1][0])
        caller, _ = _around(steps[0])
        if caller and caller.name == name != whole.name and not any(map(_raises, ast.walk(caller))):
            message = f"Your answer uses `{whole.name}`, which still has {_RAISE}. Finish it first."
            return Verdict(name, "unfinished", message, lines)
        # Without the lesson's cell, only code that parts a blank's two lines is surely new.
        parted = (
            "YOUR CODE HERE" not in "".join(source[: steps[-1][1] - 1]).rstrip().split("\n")[-1]
        )
        written = _code(function, source)
        if (written and parted) or _is_new(written, given):
            message = f"{_RAISE} is left over from the blank and stops your code. Delete that line."
            return Verdict(name, "leftover-blank", message, lines)
        if _is_new(_code(whole, source), given):
            message = f"`{function.name}` is still blank. Replace its {_RAISE} with your code."
            return Verdict(name, "unfinished", message, lines)
    message = f"Write your code in place of {_RAISE}, so that line is gone, and run its cell again."
    return Verdict(name, NOT_ATTEMPTED, message)


def leftover_dots(name: str, cells_run: Sequence[str]) -> Verdict | None:
    """The verdict if the last cell to assign a value gave an answer, then `...` again."""
    for cell in reversed(cells_run):
        if values := re.findall(rf"^{name} *= *([^#\n]*)", cell, re.M):
            if values[-1].strip() != "..." or {value.strip() for value in values} == {"..."}:
                break
            message = f"`{name} = ...` is left over and undoes your answer. Delete that line."
            return Verdict(name, "leftover-blank", message)
    return None


def similar_names(name: str, names: Iterable[str]) -> list[str]:
    """The names that may be slips for this one, the closest first."""
    alike = {each: SequenceMatcher(None, name.lower(), each.lower()).ratio() for each in names}
    return sorted((each for each in alike if alike[each] >= _ALIKE), key=lambda each: -alike[each])


def misnamed(name: str, found: Iterable[str]) -> Verdict:
    names = ", ".join(f"`{each}`" for each in found)
    message = f"The check expects the name `{name}`, but found {names}. Rename your answer."
    return Verdict(name, WRONG_NAME, message)


def _around(
    location: Location,
) -> tuple[ast.FunctionDef, ast.FunctionDef | ast.ClassDef] | tuple[None, None]:
    """The function that holds a line, and its class or else the function again."""
    try:
        tree = ast.parse("".join(linecache.getlines(location[0])))
    except (SyntaxError, ValueError):
        return None, None
    found: tuple[ast.FunctionDef, ast.FunctionDef | ast.ClassDef] | None = None
    for parent in ast.walk(tree):  # Outer nodes come first.
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, ast.FunctionDef) and (
                node.lineno <= location[1] <= (node.end_lineno or 0)
            ):
                found = node, parent if isinstance(parent, ast.ClassDef) else node
    return found or (None, None)


def _raises(node: ast.AST) -> bool:
    return isinstance(node, ast.Raise) and "NotImplementedError" in ast.unparse(node)


def _code(scope: ast.AST, source: list[str]) -> list[str]:
    """The first line of each statement that does something."""
    return [
        source[node.lineno - 1].strip()
        for node in ast.walk(scope)
        if isinstance(node, ast.stmt)
        and not isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Pass)
        and not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
        and not _raises(node)
    ]


def _is_new(lines: list[str], given: str) -> bool:
    return bool(given and set(lines) - {line.strip() for line in given.splitlines()})
