"""Errors that say which node failed, which line of yours made it, and what to do."""

from typing import Any

from minigraph.support.locations import quote_location


def explain(problem: str, op: Any, advice: str) -> str:
    """The form that every message about a node takes."""
    node = (
        f"\n  Node '{op.name}' ({op.type}) was made at {quote_location(op.location)}" if op else ""
    )
    return f"{problem}{node}\n  {advice}"


class OpError(Exception):
    """An operation failed while it ran. The arguments are TensorFlow's; we use no `node_def`."""

    def __init__(self, node_def: Any, op: Any, message: str) -> None:
        super().__init__(node_def, op, message)
        self.node_def, self.op, self.message = node_def, op, message
        self.problem, self.advice = message, ""

    def __str__(self) -> str:
        return self.message

    @classmethod
    def because(cls, problem: str, advice: str, op: Any = None) -> "OpError":
        """A kernel does not know its node: it passes none, and may write {node} for the name."""
        error = cls(
            None, op, explain(problem.replace("{node}", op.name) if op else problem, op, advice)
        )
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
