"""Lessons as they are on disk, where a learner may have saved their work over them."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_CHECK = re.compile(r"""^\w+\.check\(\s*["'](\w+)["']\s*\)""", re.MULTILINE)


@dataclass
class SavedLesson:
    path: Path
    title: str
    code: list[str]  # The source of each code cell.
    shown: str  # The plain text of all that its cells displayed.


def saved_lessons(folder: Path) -> list[SavedLesson]:
    """The notebooks in a folder that can be read. An original comes before its copies."""
    lessons = []
    for path in sorted(visible(folder, "*.ipynb"), key=lambda path: path.stem):
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            lessons.append(_read(path))
    return lessons


def _read(path: Path) -> SavedLesson:
    cells = json.loads(path.read_bytes())["cells"]
    prose = "\n".join("".join(c["source"]) for c in cells if c["cell_type"] == "markdown")
    heading = re.search(r"^# +(.+)", prose, re.MULTILINE)
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    return SavedLesson(
        path,
        title=heading[1] if heading else path.stem,
        code=["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"],
        shown="\n".join("".join(o.get("data", {}).get("text/plain", "")) for o in outputs),
    )


def visible(folder: Path, pattern: str) -> list[Path]:
    """The matching files, without the hidden ones that editors and macOS leave behind."""
    return sorted(path for path in folder.glob(pattern) if not path.name.startswith("."))


def checked_in(source: str) -> list[str]:
    """The exercises that a cell checks."""
    return _CHECK.findall(source)


def defined_in(source: str) -> set[str]:
    """The names that a cell sets out to define. It need not be valid Python."""
    found = re.findall(r"^ ?(?:(?:def|class) +(\w+)|(\w+) *(?::[^=\n]+)?=(?!=))", source, re.M)
    return {function or value for function, value in found}
