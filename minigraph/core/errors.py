"""Errors that say which node failed, which line of yours made it, and what to do."""

from typing import TYPE_CHECKING

from minigraph.support.locations import quote_location

if TYPE_CHECKING:
    from minigraph.core.operation import Operation


def explain(problem: str, op: "Operation | None", advice: str) -> str:
    """The form that every message about a node takes."""
    if op is None:
        return f"{problem}\n  {advice}"
    node = f"Node '{op.name}' ({op.type}) was made at {quote_location(op.location)}"
    return f"{problem}\n  {node}\n  {advice}"


class ShapeError(ValueError):
    """How a rule or a kernel gives better advice than "check the shapes"."""

    def __init__(self, problem: str, advice: str) -> None:
        super().__init__(problem)
        self.advice = advice


class OpError(Exception):
    """An operation failed while it ran. The arguments are TensorFlow's; we use no `node_def`."""

    def __init__(self, node_def: object, op: "Operation | None", message: str) -> None:
        super().__init__(node_def, op, message)
        self.node_def, self.op, self.message = node_def, op, message
        self.problem, self.advice = message, ""

    def __str__(self) -> str:
        return self.message

    @classmethod
    def because(cls, problem: str, advice: str, op: "Operation | None" = None) -> "OpError":
        """A kernel does not know its node: it passes none, and may write {node} for the name."""
        named = problem.replace("{node}", op.name) if op else problem
        error = cls(None, op, explain(named, op, advice))
        error.problem, error.advice = problem, advice
        return error


class InvalidArgumentError(OpError):
    """An operation was given a value that it cannot work with, or none at all."""


class FailedPreconditionError(OpError):
    """Something had to happen first, usually an initializer."""


class OutOfRangeError(OpError):
    """An iterator has no more elements."""


class NotFoundError(OpError):
    """A session factory or a checkpoint entry does not exist."""


class DataLossError(OpError):
    """A file is damaged."""


class InternalError(OpError):
    """The set-up contradicts itself."""


class UnknownError(OpError):
    """Python code called by the graph raised an exception."""
