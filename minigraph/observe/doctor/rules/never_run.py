"""never-run: an assign or training operation was built and never executed."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from minigraph.core.operation import Operation
from minigraph.observe.doctor.finding import Finding, Sketch, connected, counted
from minigraph.observe.doctor.notes import GraphNotes, PlanNotes, restores, sets_up
from minigraph.support.locations import Location

_ASSIGNING = Sketch(
    "tf.assign(w, 5.0)       # only adds a node\nsess.run(w)             # the old value",
    "set_w = tf.assign(w, 5.0)\nsess.run(set_w)         # this changes w\nsess.run(w)",
)
_TRAINING = Sketch(
    "train = optimizer.minimize(loss)\nfor batch in batches:\n"
    "    sess.run(loss, {x: batch})   # learns nothing",
    "train = optimizer.minimize(loss)\nfor batch in batches:\n"
    "    sess.run([train, loss], {x: batch})",
)


@dataclass(slots=True)
class _Line:
    """The updates that one line has built, in any graph."""

    variable: str
    ops: int = 0
    seconds: float = 0.0
    is_needed: bool = False
    runs_after: int = 0
    trained: set[Location] = field(default_factory=set)  # the lines that made the variables


class NeverRun:
    def __init__(self) -> None:
        self._lines: dict[Location, _Line] = {}
        self._grouped: set[frozenset[Location]] = set()

    def saw_update(self, op: Operation, graph: GraphNotes, seconds: float) -> None:
        if sets_up(op):
            return
        line = self._lines.get(op.location)
        if line is None:
            line = self._lines[op.location] = _Line(op.inputs[0].op.name)
        line.ops += 1
        line.seconds += seconds
        if op.type.startswith("Apply"):
            line.trained.add(op.inputs[0].op.location)
        graph.updates[op.location] = line

    def saw_control_inputs(self, op: Operation) -> None:
        """Updates that one `tf.group` gathers are forgotten together."""
        self._grouped.add(frozenset(e.location for e in op.control_inputs if e.definition.updates))

    def saw_plan(self, plan: PlanNotes, graph: GraphNotes) -> None:
        """Being planned is enough: an assign in a branch that was never taken is not forgotten."""
        for op in plan.updates:
            if restores(op):
                graph.was_restored = True
            elif op.location in self._lines and not sets_up(op):
                self._lines[op.location].is_needed = True

    def saw_runs(self, graph: GraphNotes, runs: int) -> None:
        """Call this for runs that do more than set the variables up."""
        for location, line in list(graph.updates.items()):
            # A program that restores a model to use it has no need of the training step.
            if line.is_needed or (line.trained and graph.was_restored):
                del graph.updates[location]
            else:
                line.runs_after += runs

    def _forgotten(self) -> dict[Location, _Line]:
        lines = self._lines.items()
        return {place: line for place, line in lines if line.runs_after and not line.is_needed}

    def untrained_variables(self) -> set[Location]:
        return {variable for line in self._forgotten().values() for variable in line.trained}

    def findings(self) -> Iterator[Finding]:
        forgotten = self._forgotten()
        links = [[location] for location in forgotten]
        for group in connected([*links, *(lines & forgotten.keys() for lines in self._grouped)]):
            if lines := {place: line for place, line in forgotten.items() if place in group}:
                yield _finding(lines)


def _finding(lines: dict[Location, _Line]) -> Finding:
    first = next(iter(lines.values()))
    ops, runs = sum(line.ops for line in lines.values()), first.runs_after
    if first.trained:
        what, effect = "a training step", "so it has trained nothing"
    else:
        what = f"an assign to '{first.variable}'" if ops == 1 else f"{ops:,} assigns"
        effect = "so nothing was assigned"
    return Finding.at(
        lines,
        "never-run",
        f"The program builds {what} here, but left {'it' if first.trained or ops == 1 else 'them'} "
        f"out of the {counted(runs, 'run')} that followed, {effect}. Building an operation does "
        "not run it: keep the result, and fetch it.",
        _TRAINING if first.trained else _ASSIGNING,
        sum(line.seconds for line in lines.values()),
        ops_built=ops,
        runs_after=runs,
    )
