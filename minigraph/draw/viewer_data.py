"""Graphs, pictures and runs as the plain data that the viewer reads. See web/types.d.ts.

A node is referred to by its number, which is its position in the graph's record.
"""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from minigraph.draw import dot, labels, reasons, steps, svg, text, values
from minigraph.draw.grouping import Grouping
from minigraph.draw.groups import Member
from minigraph.draw.highlight import Highlight
from minigraph.draw.layout import Layout
from minigraph.draw.memory import shows_memory
from minigraph.draw.scene import Scene
from minigraph.draw.states import LOOKS, notes
from minigraph.records.run import Run

Data = dict[str, Any]
Value = TypeVar("Value")

NO_GRAPH: Data = {"names": [], "inputs": [], "groups": []}
NO_STEPS = "Steps and times are kept for a plan's first runs (20 by default). Choose one of those."
_STATE_DIGITS = {state: str(digit) for digit, state in enumerate(LOOKS)}


def looks_data() -> Data:
    return {
        state: {
            "mark": look.mark,
            "legend": look.legend,
            "dot": " ".join(
                f'{key}="{value}"' for key, value in dot.state_attributes(state).items()
            ),
        }
        for state, look in LOOKS.items()
    }


def graph_data(grouping: Grouping) -> Data:
    numbers = {group: number for number, group in enumerate(grouping.groups.values())}
    # A loop builds thousands of nodes about which there is the same to say.
    facts: dict[tuple[str, str, str, str, bool], int] = {}
    described = [
        (
            " · ".join(filter(None, [node.note, node.type])),
            text.outputs(node),
            node.where,
            node.source_line,
            labels.is_in_loop(grouping.record, node),
        )
        for node in grouping.nodes
    ]
    return {
        "names": [node.name for node in grouping.nodes],
        "facts_of": [facts.setdefault(fact, len(facts)) for fact in described],
        "facts": [list(fact) for fact in facts],
        "inputs": [a + b for a, b in zip(grouping.inputs, grouping.controls, strict=True)],
        "group_of": [numbers.get(grouping.parent[n]) for n in range(len(grouping.nodes))],
        "groups": [
            {"name": group.name, "parent": numbers.get(grouping.parent[group]), "head": group.head}
            for group in numbers
        ],
    }


def picture_data(scene: Scene, layout: Layout) -> Data:
    return {
        "svg": svg.bare(scene, layout),
        "dot": dot.styled(scene, Highlight(scene.grouping)).source,
        "unfolded": scene.unfolded,
        "direction": scene.direction,
        "shapes": scene.shapes,
    }


def plan_data(run: Run, grouping: Grouping) -> Data:
    """The highlight alone, which is all there is before a run."""
    states, number = run.states, grouping.number
    return {
        "is_plan": True,
        "states": "".join([_STATE_DIGITS[states.get(name, "unbuilt")] for name in number]),
        "fetched": [number[name] for name in run.fetched if name in number],
        "failed": number.get(run.failed or ""),
        "notes": _by_number(notes(run), grouping),
        "labels": _by_number(labels.replacement_labels(run), grouping),
        **{"end_labels": {}, "steps": [], "op_seconds": {}, "last_values": {}},
    }


def run_data(run: Run, grouping: Grouping) -> Data:
    error = run.error
    last_values = {name: values.label_texts(each) for name, each in run.last_outputs.items()}
    return {
        **plan_data(run, grouping),
        "is_plan": False,
        "index": run.index,
        "where": run.where,
        "session": run.session,
        "seconds": run.seconds,
        "plan_reused": run.plan_reused,
        "rows": [list(row) for row in labels.shown_rows(run)],
        "feeds": [[name, values.exact(value)] for name, value in run.feeds.items()],
        "labels": _by_number(labels.replacement_labels(run) | labels.fed_labels(run), grouping),
        "end_labels": _by_number(labels.end_labels(run), grouping),
        "last_values": _by_number({name: t[0] for name, t in last_values.items() if t}, grouping),
        "error": None if error is None else _lines(str(error) or type(error).__name__),
        "error_type": None if error is None else type(error).__name__,
        "op_seconds": _by_number(run.op_seconds, grouping),
        "steps": _steps_data(run, grouping),
        "steps_dropped": run.steps_dropped,
        "no_steps": _why_no_steps(run),
        "memory": _memory_data(run, grouping),
    }


def reason_data(name: str | None, runs: Sequence[Run], grouping: Grouping) -> Data | None:
    """Why a node, or the group "name/", did or did not run in each of `runs`."""
    member = pointed_member(name or "", grouping)
    if member is None or not runs:
        return None
    examples = [reasons.example_node(member, run, grouping) for run in runs]
    run, example = runs[0], examples[0]
    return {
        "name": name,
        "op": grouping.number[example],
        "whys": [reasons.why(member, *pair) for pair in zip(examples, runs, strict=True)],
        "before": reasons.why(member, example, run.as_plan()) if run.steps else "",
        "path": [grouping.number[n] for n in run.path(example)] if example in run.states else [],
    }


def pointed_member(name: str, grouping: Grouping) -> Member | None:
    if name in grouping.number:
        return grouping.number[name]
    return grouping.groups.get(name.removesuffix("/"))


def _steps_data(run: Run, grouping: Grouping) -> list[Data]:
    return [
        {
            "op": grouping.number[step.op],
            "place": steps.place(step),
            "update": step.variable
            and [step.variable, values.exact(step.before, "no value"), values.exact(step.after)],
            "states": _by_number(change.states, grouping),
            "notes": _by_number(change.notes, grouping),
            "values": _by_number(change.values, grouping),
        }
        for step, change in zip(run.steps, steps.changes(run), strict=True)
    ]


def _memory_data(run: Run, grouping: Grouping) -> Data | None:
    if not shows_memory(run, True):
        return None
    allocations = [[grouping.number[node], *rest] for node, *rest in run.allocations]
    return {"peak": run.peak_bytes, "alive": run.bytes_alive, "allocations": allocations}


def _why_no_steps(run: Run) -> str:
    if not (run.observed.order and run.observed.nodes):
        return "The engine does not tell which steps this run took."
    return NO_STEPS if run.executed else "No operation ran."


def _by_number(by_name: Mapping[str, Value], grouping: Grouping) -> dict[int, Value]:
    number = grouping.number
    return {number[name]: value for name, value in by_name.items() if name in number}


def _lines(message: str) -> str:
    return "\n".join(map(text.printable, message.splitlines()))
