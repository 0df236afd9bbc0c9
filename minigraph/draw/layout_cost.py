"""A guess at how much work a layout will be, made before it is tried."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

Item = TypeVar("Item", bound=Hashable)

MAX_QUICK_COST = 1_500  # Up to here there is time for curved edges and few crossings.
MAX_GROUP_COST = 25_000  # A group that costs more is split into ranges.
MAX_COST = 100_000


def rows_of(edges: Iterable[tuple[Item, Item]]) -> dict[Item, int]:
    """The row of each end of an edge. Edges come in the order in which their targets were made.

    >>> rows_of([("x", "square"), ("square", "y"), ("one", "y")])
    {'square': 1, 'y': 2, 'x': 0, 'one': 1}
    """
    edges = list(edges)
    rows: dict[Item, int] = {}
    placed: set[Item] = set()
    for source, target in edges:
        placed.add(source)
        if target not in placed:  # Folding can make a cycle, which must not push it down for ever.
            rows[target] = max(rows.get(target, 0), rows.get(source, 0) + 1)
    for source, target in edges:  # What has no inputs sits just above its first consumer.
        rows.setdefault(source, rows.get(target, 0) - 1)
    return rows


def layout_cost(edges: Iterable[tuple[Item, Item]]) -> int:
    """How many rows the edges pass in all: Graphviz gives each a hidden node in each row."""
    distinct = list(dict.fromkeys(edges))
    rows = rows_of(distinct)
    return sum(abs(rows.get(target, 0) - rows[source]) for source, target in distinct)
