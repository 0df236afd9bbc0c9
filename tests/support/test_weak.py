import gc
import sys

from minigraph.support.weak import WeakKeyDictionary, WeakSet


class Key:
    pass


def test_entries_go_with_their_keys_and_no_python_code_runs_for_that():
    kept, dropped = Key(), Key()
    numbers, members = WeakKeyDictionary(), WeakSet([kept, dropped])
    numbers[kept], numbers[dropped], numbers[dropped] = 1, 2, 3
    assert (numbers.get(dropped), numbers.setdefault(kept, 9), numbers.get(Key())) == (3, 1, None)
    gc.collect()
    events = []
    sys.setprofile(lambda frame, event, _: events.append(event))
    del dropped
    sys.setprofile(None)
    assert "call" not in events
    assert dict(numbers) == {kept: 1}
    assert list(members) == [kept]


def test_a_removed_key_can_be_freed_and_added_again():
    key, members = Key(), WeakSet()
    members.add(key)
    members.discard(key)
    assert key not in members
    members.add(key)
    del key
    assert len(members) == 0
