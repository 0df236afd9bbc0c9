"""Weak collections that cannot swallow Ctrl-C. Use them in place of those in `weakref`.

The standard ones run Python code when a member is freed. If Ctrl-C comes during a garbage
collection, KeyboardInterrupt is raised in that code, where Python prints it and carries on.
These hand the work to the dict's own `pop`, which is not Python code.
"""

from collections.abc import Iterable, Iterator, MutableMapping, MutableSet
from typing import TYPE_CHECKING, TypeVar
from weakref import ref

K = TypeVar("K")
V = TypeVar("V")


class WeakKeyDictionary(MutableMapping[K, V]):
    """A dict whose entries go when nothing else refers to their key."""

    def __init__(self) -> None:
        self._entries: dict[ref[K], V] = {}

    def __setitem__(self, key: K, value: V) -> None:
        self._entries[ref(key, self._entries.pop)] = value

    def __getitem__(self, key: K) -> V:
        return self._entries[ref(key)]

    def __delitem__(self, key: K) -> None:
        del self._entries[ref(key)]

    def __iter__(self) -> Iterator[K]:
        keys = [each() for each in self._entries.copy()]
        return iter([key for key in keys if key is not None])

    def __len__(self) -> int:
        return len(self._entries)

    if not TYPE_CHECKING:  # the inherited `get` has the right types, but is slow

        def get(self, key, default=None):
            return self._entries.get(ref(key), default)

    def __contains__(self, key: object) -> bool:
        return key is not None and ref(key) in self._entries


class WeakSet(MutableSet[K]):
    """A set whose members go when nothing else refers to them."""

    def __init__(self, members: Iterable[K] = ()) -> None:
        self._members: WeakKeyDictionary[K, None] = WeakKeyDictionary()
        for member in members:
            self.add(member)

    def add(self, member: K) -> None:
        self._members[member] = None

    def discard(self, member: K) -> None:
        self._members.pop(member, None)

    def __contains__(self, member: object) -> bool:
        return member in self._members

    def __iter__(self) -> Iterator[K]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self._members)
