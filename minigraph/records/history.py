"""All that a recording holds at one moment."""

from dataclasses import dataclass
from typing import Protocol

from minigraph.records.events import Trace
from minigraph.records.findings import Verdict
from minigraph.records.run import Run


@dataclass
class Counts:
    """What happened while a recording was active. `plans` counts those made, not reused."""

    graphs: int = 0
    ops_built: int = 0
    sessions: int = 0
    plans: int = 0
    runs: int = 0
    ops_executed: int = 0
    traces: int = 0


@dataclass(slots=True)
class RunGroup:
    """Consecutive runs that did the same, with the first of them standing for all."""

    run: Run
    count: int
    seconds: float


@dataclass
class Snapshot:
    """What `recording.save` writes."""

    counts: Counts
    runs: list[Run]
    timeline: list[RunGroup]
    traces: list[Trace]
    verdict: Verdict


class Recorded(Protocol):
    """What a viewer reads of a recording, whether that is live or was loaded."""

    @property
    def counts(self) -> Counts: ...

    @property
    def runs(self) -> list[Run]: ...

    @property
    def timeline(self) -> list[RunGroup]: ...
