"""The arrays that a run made, and for how long each was alive."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple


class Allocation(NamedTuple):
    """Memory that was alive from step `first` to step `last`, both included."""

    node: str  # that made it. A view of it, such as a reshape, keeps it alive and adds nothing.
    size: int  # in bytes
    first: int
    last: int


def bytes_alive(allocations: Sequence[Allocation], steps: int) -> list[int]:
    """For each step, the bytes of its inputs, its outputs, and all that waits for a later one.

    >>> bytes_alive([Allocation("a", 400, 0, 1), Allocation("b", 40, 1, 2)], steps=3)
    [400, 440, 40]
    """
    changes = [0] * (steps + 1)
    for each in allocations:
        changes[each.first] += each.size
        changes[each.last + 1] -= each.size
    return list(itertools.accumulate(changes[:steps]))
