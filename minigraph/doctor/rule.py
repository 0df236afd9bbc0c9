"""What a rule is, and what several rules need to turn their counts into findings."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol, TypeVar

from minigraph.records.events import Listener
from minigraph.records.findings import Finding
from minigraph.records.lines import Line

# How often something must happen to be a habit. Fewer times are "a few", and healthy.
MANY = 10


class Rule(Listener):
    """Looks for one mistake. It counts events in bounded memory, in state that is its own.

    State about a graph, a session or a plan goes in a `WeakKeyDictionary`, so that it ends with
    its key. It must not hold that key, or a `Run`, which does.
    """

    def findings(self, earlier: Sequence[Finding]) -> Iterator[Finding]:
        """`earlier` are those of the rules before this one: one cause gets one finding."""
        raise NotImplementedError


class Sketch(NamedTuple):
    before: str
    after: str


def finding_at(
    lines: Iterable[Line], code: str, message: str, sketch: Sketch, seconds: float, **evidence: int
) -> Finding:
    """A finding at the first of `lines`. Its share is filled in once all time is known."""
    first, *others = dict.fromkeys(lines)
    return Finding(code, first, message, evidence, max(seconds, 0.0), *sketch, others)


def lines_of(findings: Sequence[Finding], code: str) -> set[Line]:
    return {line for finding in findings if finding.code == code for line in finding.lines}


class Span(Protocol):
    """Something that went on from the run numbered `first` to the run numbered `last`."""

    first: int
    last: int


Item = TypeVar("Item", bound=Span)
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
    """Groups, such that all that is linked is in the same one.

    >>> connected([[1, 2], [3], [2, 4]])
    [{3}, {1, 2, 4}]
    """
    groups: list[set[Member]] = []
    for link in map(set, links):
        touched = [group for group in groups if group & link]
        groups = [group for group in groups if not group & link]
        groups.append(link.union(*touched))
    return groups
