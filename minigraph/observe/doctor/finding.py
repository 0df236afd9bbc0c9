"""One mistake, with the evidence for it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, TypeVar

from minigraph.support.locations import Location, describe_location, source_at

# How often something must happen to be a habit. Fewer times are "a few", and healthy.
MANY = 10


class Sketch(NamedTuple):
    before: str
    after: str


@dataclass
class Finding:
    """`evidence` holds exact counts. `seconds` and `share`, from 0 to 1, come from a clock."""

    code: str
    filename: str
    lineno: int
    message: str
    evidence: dict[str, int]
    seconds: float
    share: float
    before: str
    after: str
    related: list[Location] = field(default_factory=list)  # other lines with the same cause

    @classmethod
    def at(
        cls,
        lines: Iterable[Location],
        code: str,
        message: str,
        sketch: Sketch,
        seconds: float,
        **evidence: int,
    ) -> "Finding":
        """A finding at the first of `lines`. Its share is filled in once all time is known."""
        first, *others = dict.fromkeys(lines)
        return cls(code, *first, message, evidence, max(seconds, 0.0), 0.0, *sketch, others)

    @property
    def where(self) -> str:
        return describe_location(self.filename, self.lineno)

    @property
    def source_line(self) -> str:
        return source_at(self.filename, self.lineno)

    @property
    def cost(self) -> str:
        """The share in words."""
        percent = f"{self.share:.0%}" if self.share >= 0.01 else "under 1%"
        return f"{percent} of the measured time"

    def to_dict(self) -> dict[str, Any]:
        related = [{"filename": filename, "lineno": lineno} for filename, lineno in self.related]
        return vars(self) | {"related": related}

    def __str__(self) -> str:
        return f"{self.where}: {self.code}: {self.message}"


class Spanning(Protocol):
    """Something that went on from the run numbered `first` to the run numbered `last`."""

    first: int
    last: int


Item = TypeVar("Item", bound=Spanning)
Member = TypeVar("Member")


def overlapping(items: Iterable[Item]) -> list[list[Item]]:
    """Groups of what went on at the same time, as the lines of one loop do."""
    groups: list[list[Item]] = []
    end = -1
    for item in sorted(items, key=lambda item: item.first):
        if item.first > end:
            groups.append([])
        groups[-1].append(item)
        end = max(end, item.last)
    return groups


def connected(links: Iterable[Iterable[Member]]) -> list[set[Member]]:
    """Groups, such that all that is linked is in the same one."""
    groups: list[set[Member]] = []
    for link in map(set, links):
        touched = [group for group in groups if group & link]
        groups = [group for group in groups if not group & link] + [link.union(*touched)]
    return groups


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
