"""The values that a picture shows for a whole run, by the names of nodes."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

from minigraph.draw import text, values
from minigraph.records.graph import GraphRecord, Node, producer
from minigraph.records.preview import Preview
from minigraph.records.run import Run

MAX_ROWS = 60


class Label(NamedTuple):
    texts: list[str]  # as `values.label_texts` gives them
    kind: Literal["plain", "fed", "result", "error", "optimised", "memory"] = "plain"


class Row(NamedTuple):
    """One line of the fetches, beside the same line of the result."""

    fetch: str
    result: str
    leaf: tuple[str, Preview | None] | None = None  # unless it is a bracket


def fed_labels(run: Run) -> dict[str, Label]:
    return {name: Label(texts, "fed") for name, texts in _by_node(run.feeds.items()).items()}


def replacement_labels(run: Run) -> dict[str, Label]:
    """What an optimiser did with each node, and what stands in for it."""
    labels = {}
    for name, (how, other) in run.plan.optimised.items():
        word = how or "optimised"
        texts = [f"{word} → {other}", f"→ {other}"] if other not in ("", name) else []
        labels[name] = Label([*texts, word], "optimised")
    return labels


def end_labels(run: Run) -> dict[str, Label]:
    """The results, or the error."""
    if run.failed:
        return {run.failed: Label([type(run.error).__name__, "error"], "error")}
    if run.error or run.is_plan:
        return {}
    leaves = [row.leaf for row in rows(run) if row.leaf]
    return {name: Label(texts, "result") for name, texts in _by_node(leaves).items()}


def computed_labels(run: Run) -> dict[str, Label]:
    """What each node gave. A node in a loop gave many values, and so has no label."""
    record = run.graph_record
    return {
        name: Label(values.label_texts(outputs))
        for name, outputs in run.last_outputs.items()
        if outputs and not is_in_loop(record, record[name])
    }


def is_in_loop(record: GraphRecord, node: Node) -> bool:
    while node.body and node.body.owner:
        node = record[node.body.owner]
        if node.role == "loop":
            return True
    return False


def rows(run: Run) -> list[Row]:
    return list(_side_by_side(run.fetches, run.result, "", ""))


def shown_rows(run: Run) -> list[tuple[str, str]]:
    lines = rows(run)
    shown = [(row.fetch, "–" if run.error else row.result) for row in lines[:MAX_ROWS]]
    if len(lines) > MAX_ROWS:
        shown.append((f"… {len(lines) - MAX_ROWS:,} more", ""))
    return shown


def _side_by_side(fetch: Any, result: Any, indent: str, key: str) -> Iterator[Row]:
    start = indent + key
    if not isinstance(fetch, list | tuple | dict):
        name = str(fetch)
        yield Row(start + text.printable(name), start + values.exact(result), (name, result))
        return
    brackets = "{}" if isinstance(fetch, dict) else "[]" if isinstance(fetch, list) else "()"
    yield Row(start + brackets[0], start + brackets[0])
    for place in fetch if isinstance(fetch, dict) else range(len(fetch)):
        label = f"{place!r}: " if isinstance(fetch, dict) else ""
        inner = None if result is None else result[place]
        yield from _side_by_side(fetch[place], inner, indent + "  ", label)
    yield Row(indent + brackets[1], indent + brackets[1])


def _by_node(outputs: Iterable[tuple[str, Preview | None]]) -> dict[str, list[str]]:
    found: dict[str, list[Preview]] = {}
    for name, value in dict(outputs).items():
        if isinstance(value, Preview):
            found.setdefault(producer(name), []).append(value)
    return {name: values.label_texts(previews) for name, previews in found.items()}
