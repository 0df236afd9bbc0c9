"""What the rules remember about one graph, one session and one plan, for as long as it lives.

Notes on a graph must hold none of its operations, or the graph could never be freed.
"""

import itertools
from typing import Any

from minigraph.core.operation import Operation
from minigraph.observe.outline import Outline
from minigraph.support.locations import Location

# These hand a value on and compute nothing.
_FREE = frozenset(
    {"Const", "Placeholder", "PlaceholderWithDefault", "Argument", "Identity", "NoOp"}
    | {"VariableV2", "ReadVariableOp"}
)
_serial_numbers = itertools.count()


class GraphNotes:
    def __init__(self, location: Location | None = None) -> None:
        self.location = location  # None if the graph is older than the recording
        self.runs = self.ops = self.fingerprint = 0
        self.began = 0.0
        self.set_up_seconds = 0.0  # building, opening a session and planning
        self.copies: Any = None  # the count of graphs like this one, or of its function's traces
        self.was_restored = False
        self.additions: dict[Location, Any] = {}  # since the last run
        self.growth: dict[Any, Any] = {}
        self.updates: dict[Location, Any] = {}  # that no plan has needed so far
        self.short_sessions: dict[Location, Any] = {}


class SessionNotes:
    def __init__(self, number: int, graph: GraphNotes, location: Location | None) -> None:
        self.number, self.graph, self.location = number, graph, location
        self.runs = 0
        self.changes = 0  # runs that changed a variable
        self.set_up_seconds = 0.0
        self.last_run: Any = None


class PlanNotes:
    def __init__(self, outline: Outline) -> None:
        self.outline, self.serial = outline, next(_serial_numbers)
        self.is_light: bool | None = None
        self.elementwise_loops: list[Operation] | None = None
        self.compare_large_feeds = False
        self.always_follows_a_twin = True  # a run with the same feeds and some of the same work
        self.shared = -1, 0  # another plan's serial number, and the work in common
        self.streaks: dict[Location, Any] = {}
        self.updates: list[Operation] = []
        self.is_stateless = True  # reading a variable is allowed
        self.computing: set[Operation] = set()  # without the contents of branches and loops
        for op in outline.all_ops:
            definition = op.definition
            if definition.stateful and definition.type != "VariableV2":
                self.is_stateless = False
                if definition.updates:
                    self.updates.append(op)
            if definition.type not in _FREE and op.body is None:
                self.computing.add(op)
        self.only_sets_up = bool(self.updates) and all(map(sets_up, self.updates))


def initialises(op: Operation) -> bool:
    if op.type != "Assign" or op.graph.is_function:
        return False
    initializer = op.inputs[0].variable.initializer  # type: ignore[attr-defined]
    return initializer is op or initializer is None  # None while the variable is being made


def restores(op: Operation) -> bool:
    """Is this one of the assigns that a Saver builds?"""
    source = op.inputs[-1].op
    return (
        source.type == "Placeholder"
        and source.location == op.location
        and source.name.rpartition("/")[2].startswith("stored")
    )


def sets_up(op: Operation) -> bool:
    return initialises(op) or restores(op)
