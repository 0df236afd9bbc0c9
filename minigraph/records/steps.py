"""One execution of one node."""

from typing import NamedTuple

from minigraph.records.preview import Preview

STEPS_KEPT = 5_000


class LoopPass(NamedTuple):
    """Pass `number` of `total`, from 1. The test that ends a `while` has the number total + 1."""

    loop: str
    number: int
    total: int


class Step(NamedTuple):
    """An update also has the name of its variable, and the value before and after."""

    op: str
    outputs: list[Preview | None]
    seconds: float
    variable: str | None = None
    before: Preview | None = None
    after: Preview | None = None
    passes: tuple[LoopPass, ...] = ()  # of the loops around it, outermost first
