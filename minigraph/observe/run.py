"""The record of one run: the state of every operation, and the reason for it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from minigraph.core.graph import Graph
from minigraph.core.operation import Body, Operation
from minigraph.core.plan import prune
from minigraph.core.session import resolve, resolve_feeds
from minigraph.core.tensor import Tensor
from minigraph.observe.outline import Outline, producer
from minigraph.observe.preview import Preview, previews
from minigraph.observe.steps import Step
from minigraph.support import nest
from minigraph.support.locations import Located, Location, user_location

_NAMES_IN_A_PATH = 7
_NO_PLAN = Outline((), (), [])
_LEAVES = frozenset({Tensor, Operation})


@dataclass(slots=True)
class Passes:
    """How often a run went through a list of operations, and how far it got at best."""

    ops: list[Operation]
    count: int = 0
    furthest: int = 0


class Run(Located):
    """Every operation that the graph had at the time is in exactly one of the lists of names.

    One is made for every run and few are looked at, so all that can wait is worked out on demand.
    """

    steps_dropped = 0
    is_plan = False  # nothing has executed: this is what `plan_run` gives

    def __init__(
        self,
        graph: Graph,
        graph_size: int,
        location: Location,
        index: int,
        seconds: float,
        held: tuple[Any, ...],
    ) -> None:
        self.graph, self.graph_size, self.location = graph, graph_size, location
        self.index, self.seconds = index, seconds
        # The fetches, the result, and then each fed tensor with its value, as `hold` leaves them.
        self.held = held
        self.outline = _NO_PLAN
        self.session: int | None = None  # numbered from 1; a traced function has none
        self.error: BaseException | None = None
        self.failed: str | None = None
        self.plan_reused = False
        self.done: int | None = None  # how many of the plan's own operations ran, if it began
        self.bodies: dict[Body, Passes] | None = None

    @cached_property
    def fetches(self) -> Any:
        return nest.map_leaves(_name_of, self.held[0])

    @cached_property
    def result(self) -> Any:
        return previews(self.held[1])

    @cached_property
    def feeds(self) -> dict[str, Preview | None]:
        pairs = zip(self.held[2::2], self.held[3::2], strict=True)
        return {tensor.name: previews(value) for tensor, value in pairs}

    @cached_property
    def steps(self) -> list[Step]:
        return []

    @cached_property
    def op_seconds(self) -> dict[str, float]:
        return {}

    @cached_property
    def passes(self) -> dict[Body | None, Passes]:
        """None stands for the top level."""
        top = {} if self.done is None else {None: Passes(self.outline.ops, 1, self.done)}
        return {**top, **(self.bodies or {})}  # type: ignore[dict-item]

    @property
    def fetched(self) -> list[str]:
        return list(dict.fromkeys(producer(fetch).name for fetch in self.outline.fetches))

    @property
    def executed(self) -> list[str]:
        """In the order they ran. An operation in a loop is listed once."""
        return [op.name for op in self._completed(None) if op.name != self.failed]

    def _completed(self, body: Body | None) -> list[Operation]:
        passes = self.passes.get(body, Passes([]))
        completed = []
        # The operation at which a run stopped may have got some way into its own bodies.
        for position, op in enumerate(passes.ops[: passes.furthest + 1]):
            for inner in op.bodies:
                completed += self._completed(inner)
            completed += [op] * (position < passes.furthest)
        return completed

    @cached_property
    def states(self) -> dict[str, str]:
        """For each name: "executed", "fed", "pruned", "skipped", "failed" or "planned"."""
        states = {op.name: "pruned" for op in self.graph.get_operations()[: self.graph_size]}
        states |= {tensor.op.name: "fed" for tensor in self.outline.fed}
        states |= {op.name: "planned" if self.is_plan else "skipped" for op in self.outline.all_ops}
        states |= dict.fromkeys(self.executed, "executed")
        return states | ({self.failed: "failed"} if self.failed else {})

    def _in_state(self, wanted: str) -> list[str]:
        return [name for name, state in self.states.items() if state == wanted]

    @property
    def fed(self) -> list[str]:
        return self._in_state("fed")

    @property
    def pruned(self) -> list[str]:
        return self._in_state("pruned")

    @property
    def skipped(self) -> list[str]:
        return self._in_state("skipped")

    @property
    def planned(self) -> list[str]:
        return [op.name for op in self.outline.all_ops] if self.is_plan else []

    def _times(self, body: Body) -> int:
        return self.passes[body].count if body in self.passes else 0

    def _owners(self) -> list[Any]:
        return list(dict.fromkeys(body.owner for body in self.passes if body))

    @property
    def branches(self) -> dict[str, dict[str, int]]:
        """For each `cond` that ran, how often it took each branch."""
        conds = [op for op in self._owners() if op.type == "If"]
        return {op.name: {body.label: self._times(body) for body in op.bodies} for op in conds}

    @property
    def iterations(self) -> dict[str, int]:
        """For each loop that ran, how often its body did."""
        loops = [op for op in self.outline.all_ops if op.bodies and op.type != "If"]
        reached = {*self._owners(), *(self._completed(None) if loops else ())}
        return {op.name: self._times(op.bodies[-1]) for op in loops if op in reached}

    def _operation(self, name: Any) -> Operation:
        op = producer(self.graph.as_graph_element(name))
        if op.graph is not self.graph or op.index >= self.graph_size:
            raise KeyError(f"'{op.name}' was not in the graph at the time of this run.")
        return op

    def next_hop(self, name: Any) -> str | None:
        """The second name of `path(name)`, if it has one."""
        following = self._hop(self._operation(name))
        return following.name if following else None

    def _hop(self, op: Operation) -> Operation | None:
        link = self.outline.links.get(op)
        return link.next if link and self.states[op.name] != "fed" else None

    def path(self, name: Any) -> list[str]:
        """The names from this operation to a fetch, or to the feed that cut it off."""
        return self._path(self._operation(name), self.graph_size)

    def _path(self, start: Operation, most: int) -> list[str]:
        links = self.outline.links
        names: list[str] = []
        op = start if start in links else None
        while op and len(names) < most:
            names.append(op.name)
            op = self._hop(op)
        return [*names[:-2], "…", links[start].end.name] if op else names

    def why(self, name: Any) -> str:
        """One sentence on why this operation ran or did not."""
        op = self._operation(name)
        return f"{op.name} {self._reason(op, self.states[op.name])}."

    def _reason(self, op: Operation, state: str) -> str:
        link = self.outline.links.get(op)
        path = " → ".join(self._path(op, _NAMES_IN_A_PATH))
        if state == "failed":
            cause = str(self.error).partition("\n")[0].rstrip(".")
            return f"failed with {type(self.error).__name__}" + (f": {cause}" if cause else "")
        if state == "fed":
            verb = "will not run" if self.is_plan else "did not run"
            unused = "" if link and not link.is_cut else ", though no fetch needs it"
            return f"{verb} because its value is fed{unused}"
        if state == "skipped":
            return f"was skipped because {self._why_not_reached(op)}"
        if link is None:
            return "is pruned because no fetch needs it"
        if state == "pruned":
            return f"is pruned because feeding {link.end.name} cuts it off: {path}"
        verb = "will run" if self.is_plan else "ran"
        if self.is_plan and op.body:
            verb = f"will run if {op.body.owner.name} enters its {_called(op.body)},"
        if link.next is None:
            keeps_effect = self.graph.is_function and op.definition.stateful
            return f"{verb} because " + (
                "a tf.function keeps every effect" if keeps_effect else "it is fetched"
            )
        return f"{verb} because the fetch {link.end.name} needs it: {path}"

    def _why_not_reached(self, op: Operation) -> str:
        body: Any = op.body
        while body:
            if body not in self.passes and (
                any(b in self.passes for b in body.owner.bodies) or not self.error
            ):
                if body.label == "body" and body.owner.name in self.iterations:
                    return f"{body.owner.name} made no iteration"
                if body.owner in self._owners():
                    return f"{body.owner.name} did not take its {_called(body)}"
            body = body.parent
        if self.error is None:
            return "its loop made no iteration"
        return f"the run stopped at {self.failed}" if self.failed else "the run was interrupted"

    def __repr__(self) -> str:
        outcome = f", failed at {self.failed}" if self.failed else ""
        counted = (
            f"{len(self.planned)} planned" if self.is_plan else f"{len(self.executed)} executed"
        )
        others = f"{len(self.fed)} fed, {len(self.pruned)} pruned"
        return f"<Run {self.index} of {self.fetches!r}: {counted}, {others}{outcome}>"


def _called(body: Body) -> str:
    return f"{body.label} branch" if body.label in ("true", "false") else body.label


def _name_of(fetch: Any) -> str:
    return fetch if isinstance(fetch, str) else getattr(fetch, "name", None) or repr(fetch)


def copy_of(fetches: Any) -> Any:
    """The same structure, safe from later changes to it."""
    if type(fetches) is Tensor:
        return fetches
    if type(fetches) is list and _LEAVES.issuperset(map(type, fetches)):
        return fetches.copy()
    return nest.map_leaves(_name_of, fetches)


def plan_run(graph: Graph, fetches: Any, feeds: Iterable[Any] = ()) -> Run:
    """What a run with these fetches and fed tensors would execute. Nothing is executed."""
    wanted = [resolve(graph, fetch) for fetch in nest.flatten(fetches)]
    fed = resolve_feeds(graph, dict.fromkeys(feeds))
    run = Run(graph, graph.version, user_location(), 0, 0.0, (copy_of(fetches), None))
    run.outline, run.is_plan = Outline(wanted, fed, prune(wanted, fed)), True
    return run
