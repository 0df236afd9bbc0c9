"""The plan of a run: which operations it needs, in which order, and where their values go."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np

from minigraph.core import dtypes
from minigraph.core.operation import Body, Operation
from minigraph.core.tensor import Tensor

Fetch = Tensor | Operation
# An operation's position in the plan, and its kernel. If it has one or two inputs and one output,
# as most do, their slots follow, so that the executor has nothing to look up.
Step = tuple[int, Callable[..., Any], Any, Any, int]


def dependencies(item: Fetch, fed: Collection[Tensor]) -> Sequence[Fetch]:
    """What must be there before `item` is."""
    if isinstance(item, Tensor):
        return () if item in fed else (item.op,)  # a feed cuts off all that is above it
    return (*item.inputs, *item.control_inputs)


def prune(
    fetches: Iterable[Fetch], fed: Collection[Tensor] = (), body: Body | None = None
) -> list[Operation]:
    """The operations that `fetches` need, in the order to run them. Nothing else will run.

    Walk backwards from the fetches. The walk keeps its own list of things to visit, because
    recursion would overflow Python's stack on a long chain.
    """
    needed: dict[Operation, None] = {}
    to_visit = list(fetches)
    while to_visit:
        item = to_visit.pop()
        if isinstance(item, Operation):
            met_by_feeding = item.type == "Placeholder" and item.outputs[0] in fed
            if item in needed or item.body is not body or met_by_feeding:
                continue
            needed[item] = None
        to_visit += dependencies(item, fed)
    # A node is always younger than its inputs, so the order of creation is a valid order.
    in_order = sorted(needed, key=attrgetter("index"))
    return sorted(in_order, key=attrgetter("stage"))  # updates as late as they can be


class Plan:
    """All that can be worked out about a run before its values are known.

    A run keeps its values in one list, and `slots` gives each tensor its position there.
    """

    def __init__(
        self,
        state: dict[Operation, Any],
        fetches: Sequence[Fetch],
        fed: Collection[Tensor],
        body: Body | None = None,
    ) -> None:
        self.fetches, self.fed, self.body = fetches, fed, body
        self.ops = prune(fetches, fed, body)
        self.used = False
        given = [*fed, *(body.parameters if body else ())]
        self.slots = {tensor: slot for slot, tensor in enumerate(given)}
        self.start_values: list[Any] = [None] * len(given)
        self.dropped: dict[Operation, list[int]] = {}  # slots to empty after an operation
        self.steps: list[Step] = []

        # A value can go after its last consumer, unless it is fetched.
        last_use: dict[Fetch, Any] = {tensor: op for op in self.ops for tensor in op.inputs}
        last_use.update(dict.fromkeys(fetches))
        for position, op in enumerate(self.ops):
            if op.type == "Const":  # its value is in place before the run starts, and stays
                self._place(op.outputs[0], [], op.attrs["value"])
                last_use[op.outputs[0]] = None
            elif op.type != "Argument":  # a body's parameter, whose value comes in like a feed
                self.steps.append((position, _bind_kernel(op, state), *self._wire(op, last_use)))

    def _wire(self, op: Operation, last_use: dict[Fetch, Any]) -> tuple[Any, Any, int]:
        """Give the outputs their slots, and return the slots that go into the step."""
        inputs = [self.slots[tensor] for tensor in op.inputs]
        free = list({self.slots[tensor] for tensor in op.inputs if last_use[tensor] is op})
        outputs = [self._place(tensor, free) for tensor in op.outputs if tensor not in self.fed]
        free += [self.slots[tensor] for tensor in op.outputs if tensor not in last_use]
        if free:
            self.dropped[op] = free
        if free or op.has_list_output or not outputs or len(inputs) not in (1, 2):
            return None, None, 0  # not the common case: the executor will look its slots up
        return inputs[0], inputs[1] if len(inputs) == 2 else None, outputs[0]

    def _place(self, tensor: Tensor, free: list[int], value: Any = None) -> int:
        if free:  # writing over a value that has had its last use drops it at no cost
            return self.slots.setdefault(tensor, free.pop())
        self.start_values.append(value)
        return self.slots.setdefault(tensor, len(self.start_values) - 1)


def _bind_kernel(op: Operation, state: dict[Operation, Any]) -> Callable[..., Any]:
    """The kernel with its attributes and state filled in, so that it takes input values only."""
    kernel, new_state = op.definition.kernel, op.definition.new_state
    if new_state:
        kernel = partial(kernel, state.setdefault(op, new_state(**op.attrs)))
    if op.attrs:
        kernel = partial(kernel, **op.attrs)
    if not op.has_list_output and op.outputs[0].dtype is dtypes.string and not new_state:
        # NumPy unwraps a single string to bytes, and the next kernel expects an array.
        return lambda *inputs: np.asarray(kernel(*inputs), dtype=object)
    return kernel
