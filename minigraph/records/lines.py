"""A line of the user's program, as it read when it ran."""

from typing import NamedTuple


class Line(NamedTuple):
    filename: str
    lineno: int
    where: str  # such as "train.py, line 7" or "Cell In[3], line 2"
    text: str


NO_LINE = Line("", 0, "", "")


class AtLine:
    """Gives a record that has a `line` the parts of that line as attributes."""

    __slots__ = ()
    line: Line

    @property
    def filename(self) -> str:
        return self.line.filename

    @property
    def lineno(self) -> int:
        return self.line.lineno

    @property
    def where(self) -> str:
        return self.line.where

    @property
    def source_line(self) -> str:
        return self.line.text
