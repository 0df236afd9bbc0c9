"""A list that stays small: it keeps the first items and the latest."""

from collections import deque
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Bounded(Generic[Item]):
    """Each item has a weight. A third of the budget goes to the first, the rest to the latest."""

    def __init__(self, budget: int) -> None:
        self._first: list[Item] = []
        self._latest: deque[Item] = deque()
        self._weights: deque[int] = deque()
        self._room_at_start, self._room_at_end = budget // 3, budget - budget // 3

    def append(self, item: Item, weight: int = 1) -> None:
        if self._room_at_start > 0:
            self._first.append(item)
            self._room_at_start -= weight
            return
        self._latest.append(item)
        self._weights.append(weight)
        self._room_at_end -= weight
        while self._room_at_end < 0 and len(self._latest) > 1:
            self._latest.popleft()
            self._room_at_end += self._weights.popleft()

    def items(self) -> list[Item]:
        return self._first + list(self._latest)
