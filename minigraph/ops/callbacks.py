"""Help for the operations that call a function of the user's."""

from collections.abc import Callable
from typing import Any

from minigraph.core.context import defaults
from minigraph.core.tensor import Tensor


def converted_here(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function` as AutoGraph rewrites it, if the current graph is being traced with AutoGraph."""
    autograph = getattr(defaults.graphs[-1], "autograph", None) if defaults.graphs else None
    return autograph(function) if autograph else function


class Watcher:
    """Keeps every operation made in its block, as a tape would if it watched everything."""

    def __init__(self) -> None:
        self.operations: list[Any] = []

    def record(self, op: Any) -> None:
        self.operations.append(op)

    def trainable_handles(self) -> list[Tensor]:
        """The handles of the trainable variables that were used, each once."""
        found = {}
        for op in self.operations:
            for tensor in op.inputs:
                variable = getattr(tensor, "variable", None)
                if variable is not None and variable.trainable:
                    found[id(variable)] = variable.handle
        return list(found.values())
