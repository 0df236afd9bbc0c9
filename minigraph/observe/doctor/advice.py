"""The way to run that fits a workload."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from minigraph.core.tensor import Tensor
from minigraph.observe.doctor.finding import Finding
from minigraph.observe.outline import Outline
from minigraph.observe.run import Run

WAYS = {
    "reuse": "Build once, keep the session, and ask for all results in one run.",
    "batch": "For items that are independent of each other, and work that vectorises.",
    "tf.data": "For a data set that is large, or slow to load.",
    "in-graph loop": "Only where the loop belongs to the computation, and cannot be vectorised.",
}
_MANY_FEEDS = 100


class Advice(NamedTuple):
    """`way` is "reuse", "batch", "tf.data" or "in-graph loop"."""

    way: str
    reason: str

    def __str__(self) -> str:
        return f"The way to run that fits this workload: {self.way}. {self.reason}"


def advise(findings: Sequence[Finding], runs: Sequence[Run], feeding_back: int) -> Advice | None:
    """`feeding_back` counts the tiny runs whose feeds depend on the result before."""
    if not runs:
        return None
    codes = {finding.code for finding in findings}
    can_batch = codes & {"tiny-runs", "loop-not-vectorised"}
    if codes & {"graph-grows", "graph-rebuilt", "session-per-run", "retracing", "split-fetches"}:
        then = "batch its items" if can_batch else "ask again, as one mistake can hide another"
        return Advice("reuse", f"The program repeats work. Cure that first, and then {then}.")
    if can_batch:
        return Advice("batch", "The items are independent, so one call can work on all of them.")
    if feeding_back:
        return Advice(
            "in-graph loop",
            f"{feeding_back:,} small runs are steps that wait for the step before. Such steps "
            "cannot be batched with each other, though independent items can take each step as a "
            "batch. A tf.while_loop would make the steps one run. That pays in TensorFlow, where "
            "a call is dear, and may not here, where it is cheap: time both.",
        )
    return _by_workload(runs)


def _by_workload(runs: Sequence[Run]) -> Advice:
    by_plan: dict[Outline, list[Run]] = defaultdict(list)
    for run in runs:
        by_plan[run.outline].append(run)
    types = {op.type for outline in by_plan for op in outline.all_ops}
    if "IteratorGetNext" in types:
        return Advice("tf.data", "It reads from a data set already.")
    batches = items = 0
    for plan, its_runs in by_plan.items():
        if plan.runs < _MANY_FEEDS or not (shapes := _changing_arrays(its_runs)):
            continue
        trains = any(op.definition.updates for op in plan.all_ops)
        if _are_batches(shapes, trains):
            batches = max(batches, plan.runs)
        elif not trains:
            items = max(items, plan.runs)
    if batches:
        return Advice(
            "tf.data",
            f"It feeds {batches:,} batches from Python, which is fine while the data is in memory. "
            "If loading them takes time, a data set with prefetch does that during the runs.",
        )
    if types & {"While", "Scan"}:
        return Advice("in-graph loop", "It has a loop in the graph already.")
    if items:
        return Advice(
            "reuse",
            f"{items:,} runs of one plan each take a single item. If no item needs the result of "
            "another, a batch of them in one run may be quicker: time both.",
        )
    return Advice(
        "reuse",
        "That is the default, and asks for no change: these runs show no need for more batching, "
        "a data set or a graph loop.",
    )


def _changing_arrays(runs: list[Run]) -> dict[Tensor, tuple[int, ...]]:
    """The shapes of the fed arrays that change from run to run."""
    shapes = {}
    for tensor in runs[0].outline.fed:
        seen = [each for run in runs if (each := run.feeds.get(tensor.name))]
        if seen and seen[0].shape and any(each != seen[0] for each in seen):
            shapes[tensor] = seen[0].shape
    return shapes


def _are_batches(shapes: dict[Tensor, tuple[int, ...]], trains: bool) -> bool:
    """Do these arrays hold several items each, and not one?"""
    several = {tensor: shape for tensor, shape in shapes.items() if shape[0] > 1}
    if any(len(shape) > 1 or tensor.dims != shape for tensor, shape in several.items()):
        return True
    # A vector of fixed length is a row, unless training takes its inputs and labels in step.
    return trains and bool(several) and len({shape[0] for shape in shapes.values()}) == 1
