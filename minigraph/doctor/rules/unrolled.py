"""loop-unrolled: a Python loop puts hundreds of copies of the same operations into one trace."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from minigraph.doctor import sketches
from minigraph.doctor.rule import Rule, finding_at
from minigraph.records.events import FunctionTraced
from minigraph.records.findings import Finding
from minigraph.records.graph import GraphRecord
from minigraph.records.lines import Line

_MANY_COPIES = 100


@dataclass(slots=True)
class _Function:
    name: str
    copies: dict[Line, int]  # in the trace that has most
    ops: int = 0
    seconds: float = 0.0


class LoopUnrolled(Rule):
    def __init__(self) -> None:
        self._functions: dict[Hashable, _Function] = {}
        self._found_in_a_callee = False

    def on_function_traced(self, event: FunctionTraced) -> None:
        graph = event.trace.graph_record
        # The trace of a caller may hold the copies of its callee again.
        copies = {} if self._found_in_a_callee else _copies_by_line(graph)
        self._found_in_a_callee = event.is_nested and (self._found_in_a_callee or bool(copies))
        if not copies:
            return
        new = _Function(event.function.name, copies)
        function = self._functions.setdefault(event.function.code, new)
        function.copies = max(function.copies, copies, key=lambda each: max(each.values()))
        ops = sum(node.line in copies for node in graph.nodes)
        function.ops += ops
        function.seconds += event.seconds * ops / len(graph.nodes)

    def findings(self, earlier: Sequence[Finding]) -> Iterator[Finding]:
        for function in self._functions.values():
            copies = next(iter(function.copies.values()))
            yield finding_at(
                function.copies,
                "loop-unrolled",
                f"A Python loop put {copies:,} copies of this line's operations into the trace of "
                f"'{function.name}'. A loop over Python values runs while tracing, and every pass "
                "adds nodes. Loop over tf.range, a tensor or a data set, which builds the body "
                "once, or work on the whole tensor at once.",
                sketches.LOOP_IN_THE_GRAPH,
                function.seconds,
                copies=copies,
                ops_built=function.ops,
            )


def _copies_by_line(graph: GraphRecord) -> dict[Line, int]:
    """The lines whose operations come again and again, with the same others between them."""
    work = [
        (node.line, node.type) for node in graph.nodes if node.role not in ("constant", "input")
    ]
    positions = defaultdict(list)
    for position, operation in enumerate(work):
        positions[operation].append(position)
    # Layers with weights of their own are no copies: no graph loop could stand in for them.
    variables = {node.variable for node in graph.nodes if node.variable}
    copies: dict[Line, int] = {}
    for (line, _), places in positions.items():
        if len(places) < max(_MANY_COPIES, 2 * len(variables)):
            continue
        between = Counter(tuple(work[start:end]) for start, end in itertools.pairwise(places))
        if max(between.values()) + 1 >= _MANY_COPIES:
            copies[line] = min(copies.get(line, len(places)), len(places))
    return copies
