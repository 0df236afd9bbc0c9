"""A list that stays small: it keeps the first items and the latest."""

from collections import deque
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Bounded(Generic[Item]):
    """Each item has a weight. A third of the budget goes to the first, the rest to the latest.

    >>> kept = Bounded(6)
    >>> for number in range(100):
    ...     kept.append(number)
    >>> kept.items()
    [0, 1, 96, 97, 98, 99]
    """

    def __init__(self, budget: int) -> None:
        self._first: list[Item] = []
        self._latest: deque[tuple[Item, int]] = deque()
        self._room_at_start = budget // 3
        self._room_at_end = budget - budget // 3

    def append(self, item: Item, weight: int = 1) -> None:
        if self._room_at_start > 0:
            self._first.append(item)
            self._room_at_start -= weight
            return
        self._latest.append((item, weight))
        self._room_at_end -= weight
        while self._room_at_end < 0 and len(self._latest) > 1:
            _, freed = self._latest.popleft()
            self._room_at_end += freed

    def items(self) -> list[Item]:
        return self._first + [item for item, _ in self._latest]
