"""The record of one run, with the questions that can be asked of it."""

from minigraph.records import reasons
from minigraph.records.graph import Node, producer
from minigraph.records.outcome import Outcome
from minigraph.records.plan import PlanRecord


class Run(Outcome):
    """Every node that the graph had at the time is in exactly one of the lists of names.

    Where a method takes a `name`, a tensor, an operation or a variable will do too.
    """

    def why(self, name: object) -> str:
        """One sentence on why this node ran or did not."""
        node = self._node(name)
        return f"{node.name} {reasons.reason(self, node)}."

    def path(self, name: object) -> list[str]:
        """The names from this node to a fetch, or to the feed that cut it off."""
        return reasons.path(self, self._node(name).name, self.graph_size)

    def next_hop(self, name: object) -> str | None:
        """The second name of `path(name)`, if it has one."""
        return reasons.next_on_path(self, self._node(name).name)

    def as_plan(self) -> "Run":
        """This run as it looked before it began, when each reason was still "will run"."""
        plan = PlanRecord(self.graph_record, self.plan.fetches, self.plan.fed, self.plan.needed)
        return Run(
            plan,
            self.graph_size,
            self.line,
            self.index,
            fetches=self.fetches,
            is_plan=True,
            live_graph=self.live_graph,
        )

    def _node(self, item: object) -> Node:
        name = item if isinstance(item, str) else getattr(item, "name", None)
        if not isinstance(name, str):
            raise TypeError(f"Expected a name, a tensor or an operation, but got {item!r}.")
        # Names repeat from one graph to the next.
        its_graph = getattr(item, "graph", self.live_graph)
        is_foreign = self.live_graph is not None and its_graph is not self.live_graph
        if producer(name) not in self.states or is_foreign:
            raise KeyError(f"'{name}' was not in the graph at the time of this run.")
        return self.graph_record[name]

    def __repr__(self) -> str:
        counts = [] if self.is_plan else [f"{len(self.executed)} executed"]
        if self.is_plan or self.planned:
            counts.append(f"{len(self.planned)} planned")
        if self.optimised:
            counts.append(f"{len(self.optimised)} optimised")
        counts += [f"{len(self.fed)} fed", f"{len(self.pruned)} pruned"]
        if self.failed:
            counts.append(f"failed at {self.failed}")
        return f"<Run {self.index} of {self.fetches!r}: {', '.join(counts)}>"
