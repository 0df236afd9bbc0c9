"""The pictures that an exported page brings along, since it cannot lay out any itself."""

from collections import deque
from collections.abc import Iterator
from itertools import chain, islice

from minigraph.draw.grouping import Grouping
from minigraph.draw.groups import nodes_in
from minigraph.draw.scene import Scene

ENOUGH_PICTURES = 64  # Past this many, a picture is added only to give a group its first.
PICTURES_WITH_SHAPES = 16


def scenes_after(opening: Scene, boxes: int) -> Iterator[Scene]:
    """`opening` and other ways to show its graph, most wanted first, until they hold `boxes`."""
    grouping = opening.grouping
    foldings = _foldings(grouping, opening.unfolded)
    first = list(islice(foldings, PICTURES_WITH_SHAPES))
    choices = chain(
        [(first[0], True)],
        ((unfolded, False) for unfolded in chain(first[1:], foldings)),
        ((unfolded, True) for unfolded in first[1:]),
    )
    others = (Scene(grouping, names, opening.direction, shapes) for names, shapes in choices)
    for scene in chain([opening], others):
        yield scene
        boxes -= len(scene.boxes)
        if boxes <= 0:
            return


def _foldings(grouping: Grouping, first: list[str]) -> Iterator[frozenset[str]]:
    """The opening view; each group toggled in it; all or nothing; then more toggles at once."""
    around = {name: grouping.ancestors(group) for name, group in grouping.groups.items()}
    sizes = {name: len(nodes_in(group)) for name, group in grouping.groups.items()}
    groups = sorted(around, key=lambda name: (len(around[name]), -sizes[name]))

    def toggled(unfolded: frozenset[str]) -> Iterator[frozenset[str]]:
        for name in groups:
            if name in unfolded:
                yield frozenset(n for n in unfolded if n != name and name not in around[n])
            else:
                yield unfolded | {name, *around[name]}

    opening = frozenset(first)
    seen = dict.fromkeys([opening, *toggled(opening), frozenset(), frozenset(groups)])
    yield from seen
    queue = deque(seen)
    while queue:
        for unfolded in toggled(queue.popleft()):
            if len(seen) >= ENOUGH_PICTURES:
                return
            if unfolded not in seen:
                seen[unfolded] = None
                queue.append(unfolded)
                yield unfolded
