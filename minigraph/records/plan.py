"""What all runs with the same fetches and the same fed tensors need, and what they need it for."""

from collections import deque
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from minigraph.records.graph import GraphRecord, Node, producer


class Replacement(NamedTuple):
    """What an optimiser did with a node. Where that could not be observed, a field is empty."""

    how: Literal["folded", "merged", "fused", "removed", ""] = ""
    by: str = ""  # the node that stands in for it


class Link(NamedTuple):
    """The next node on a shortest way to a fetch, or to a feed that cut this node off."""

    next: str | None
    end: str
    is_cut: bool


@dataclass(eq=False)
class PlanRecord:
    graph: GraphRecord
    fetches: tuple[str, ...] = ()  # names of outputs and of nodes
    fed: tuple[str, ...] = ()  # names of outputs
    needed: tuple[str, ...] = ()  # in order, with the nodes of each body before their owner
    optimised: dict[str, Replacement] = field(default_factory=dict)  # some of `needed`

    @cached_property
    def nodes(self) -> list[Node]:
        return self.graph.nodes_named(self.needed)

    @cached_property
    def updates(self) -> list[Node]:
        return [node for node in self.nodes if node.role == "update"]

    @cached_property
    def is_stateless(self) -> bool:
        """Would a second run give the same results? Reading a variable is allowed."""
        return not any(n.stateful and n.role not in ("variable", "read") for n in self.nodes)

    @cached_property
    def only_sets_up(self) -> bool:
        return bool(self.updates) and all(node.sets_up for node in self.updates)

    @cached_property
    def links(self) -> dict[str, Link]:
        """Walk back from the fetches, and then on from the feeds that the walk ran into."""
        links: dict[str, Link] = {}
        needed = set(self.needed)
        self._walk_back(links, map(producer, self.fetches), needed)
        fed_nodes = set(map(producer, self.fed))
        self._walk_back(links, [n for n in links if n not in needed or n in fed_nodes], None)
        return links

    def _walk_back(
        self, links: dict[str, Link], ends: Iterable[str], needed: set[str] | None
    ) -> None:
        """Breadth first, so that each way is a shortest one. `needed` is None above the feeds."""
        is_cut, fed = needed is None, set(self.fed)
        queue = deque((end, end) for end in ends)
        for end, _ in queue:
            links.setdefault(end, Link(None, end, is_cut))
        while queue:
            name, end = queue.popleft()
            if needed is not None and name not in needed:
                continue
            for item in dependencies(self.graph[name]):
                earlier = producer(item)
                # A fed output explains nothing about a node that ran for another reason.
                is_misleading = needed is not None and earlier in needed and item in fed
                if earlier not in links and not is_misleading:
                    links[earlier] = Link(name, end, is_cut)
                    queue.append((earlier, end))


def dependencies(node: Node) -> list[str]:
    """The outputs and the nodes that must be there before `node` can finish."""
    names = [*node.inputs, *node.control_inputs]
    for body in node.bodies:
        if not body.is_wired:
            names += [*body.outputs, *body.effects]
    return names


def plan_for(graph: GraphRecord, fetches: Sequence[str], fed: Collection[str] = ()) -> PlanRecord:
    """Prune a graph by its record alone, for when there is no engine to ask."""
    needed: set[str] = set()
    to_visit = list(fetches)
    while to_visit:
        item = to_visit.pop()
        node = graph[item]
        is_fed_input = node.role == "input" and f"{node.name}:0" in fed
        if item not in fed and node.name not in needed and not is_fed_input:
            needed.add(node.name)
            to_visit += dependencies(node)
    in_order = sorted(needed, key=graph.positions.__getitem__)
    return PlanRecord(graph, tuple(fetches), tuple(fed), tuple(in_order))
