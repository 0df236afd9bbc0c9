"""Graphs, pictures and runs as the plain data that the viewer in web/ reads.

An operation is referred to by its number, which is its place in `graph.get_operations()`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from minigraph.draw import dot, svg, text
from minigraph.draw.grouping import Grouping
from minigraph.draw.groups import Group
from minigraph.draw.layout import Layout
from minigraph.draw.scene import Scene
from minigraph.draw.states import LOOKS, Highlight, notes

if TYPE_CHECKING:
    from minigraph.observe import Preview, Run

Data = dict[str, Any]
NO_GRAPH: Data = {"names": [], "inputs": [], "groups": []}
UNBUILT = "It had not been built yet at the time of this run."
NO_STEPS = "Steps and times are kept for a plan's first runs (20 by default). Choose one of those."
MOST_ROWS = 60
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
    numbers: dict[Group, int] = {group: i for i, group in enumerate(grouping.groups.values())}
    # A loop builds thousands of operations about which there is the same to say.
    facts: dict[tuple[str, ...], int] = {}
    described = [(op.type, text.outputs(op), op.where, op.source_line) for op in grouping.ops]
    return {
        "names": [op.name for op in grouping.ops],
        "facts_of": [facts.setdefault(fact, len(facts)) for fact in described],
        "facts": [list(fact) for fact in facts],
        "inputs": [a + b for a, b in zip(grouping.inputs, grouping.controls, strict=True)],
        "group_of": [numbers.get(grouping.parent[op]) for op in range(len(grouping.ops))],
        "groups": [
            {"name": group.name, "parent": numbers.get(grouping.parent[group])} for group in numbers
        ],
    }


def picture_data(scene: Scene, layout: Layout) -> Data:
    return {
        "svg": svg.bare(scene, layout),
        "dot": dot.dressed(scene, Highlight(scene, None)).source,
        "unfolded": scene.unfolded,
    }


def plan_data(run: Run, grouping: Grouping) -> Data:
    """The highlight alone, which is all there is before a run."""
    states, number = run.states, grouping.number
    return {
        "is_plan": True,
        "states": "".join(_STATE_DIGITS[states.get(op.name, "unbuilt")] for op in grouping.ops),
        "fetched": [number[name] for name in run.fetched if name in number],
        "failed": number.get(run.failed or ""),
        "notes": {number[name]: note for name, note in notes(run).items()},
        **{"steps": [], "op_seconds": {}, "results": {}, "fed_values": {}},
    }


def run_data(run: Run, grouping: Grouping) -> Data:
    lines = list(_side_by_side(run.fetches, run.result))
    failed = run.error is not None
    rows = [[left, "–" if failed else right] for left, right, _ in lines[:MOST_ROWS]]
    if len(lines) > MOST_ROWS:
        rows.append([f"… {len(lines) - MOST_ROWS:,} more", ""])
    return {
        **plan_data(run, grouping),
        "is_plan": False,
        "index": run.index,
        "where": run.where,
        "session": run.session,
        "seconds": run.seconds,
        "plan_reused": run.plan_reused,
        "rows": rows,
        "results": {} if failed else _by_op([leaf for *_, leaf in lines if leaf], grouping),
        "feeds": [[name, _full(value)] for name, value in run.feeds.items()],
        "fed_values": _by_op(run.feeds.items(), grouping),
        "error": _lines(str(run.error) or type(run.error).__name__) if failed else None,
        "error_type": type(run.error).__name__ if failed else None,
        "op_seconds": {grouping.number[name]: time for name, time in run.op_seconds.items()},
        "steps": [
            {
                "op": grouping.number[step.op],
                "value": _texts(step.outputs),
                "change": step.variable
                and [step.variable, _full(step.before, "no value"), _full(step.after)],
            }
            for step in run.steps
        ],
        "steps_dropped": run.steps_dropped,
        "no_steps": NO_STEPS if run.executed else "No operation ran.",
    }


def reason_data(name: str | None, runs: Sequence[Run], grouping: Grouping) -> Data | None:
    """Why an operation did or did not run in each of `runs`, and its path in the first."""
    if name is None or name not in grouping.number or not runs:
        return None
    return {
        "name": name,
        "whys": [run.why(name) if name in run.states else UNBUILT for run in runs],
        "path": [grouping.number[n] for n in runs[0].path(name)] if name in runs[0].states else [],
    }


def _side_by_side(
    fetch: Any, result: Any, indent: str = "", key: str = ""
) -> Iterator[tuple[str, str, tuple[str, Any] | None]]:
    """Lines of (fetch, result, the two as values if the line is a leaf), in mirrored nests."""
    start = indent + key
    if not isinstance(fetch, list | tuple | dict):
        yield start + text.printable(str(fetch)), start + _full(result), (fetch, result)
        return
    opening, closing = (
        "{}" if isinstance(fetch, dict) else "[]" if isinstance(fetch, list) else "()"
    )
    yield start + opening, start + opening, None
    for place in fetch if isinstance(fetch, dict) else range(len(fetch)):
        label = f"{place!r}: " if isinstance(fetch, dict) else ""
        inner = None if result is None else result[place]
        yield from _side_by_side(fetch[place], inner, indent + "  ", label)
    yield indent + closing, indent + closing, None


def _by_op(values: Iterable[tuple[str, Any]], grouping: Grouping) -> dict[int, list[str]]:
    """The label under each operation, from the values of tensors and operations by name."""
    found: dict[int, list[Preview | None]] = {}
    for name, value in dict(values).items():
        if (number := grouping.number.get(name.partition(":")[0])) is not None:
            found.setdefault(number, []).extend([value] if value else [])
    return {number: _texts(previews or [None]) for number, previews in found.items()}


def _full(preview: Preview | None, nothing: str = "None") -> str:
    return nothing if preview is None else text.printable(str(preview))


def _texts(previews: Sequence[Preview | None]) -> list[str]:
    """The values in full, and briefly for where there is no room."""
    if not previews:
        return []
    full = ", ".join(map(_full, previews))
    if len(previews) > 1:
        return [full, f"{len(previews)} values"]
    shape = previews[0].shape if previews[0] else ()
    return [full, f"shape {shape}".replace(", ", ",") if shape else text.shorten(full, 14)]


def _lines(message: str) -> str:
    return "\n".join(map(text.printable, message.splitlines()))
