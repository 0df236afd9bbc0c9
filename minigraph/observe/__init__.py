"""Watching the engine: hooks, the plain records that `record()` makes, and the doctor."""

from minigraph.core.hooks import Call, Hook, suspended
from minigraph.observe.archive import Stretch, Trace
from minigraph.observe.doctor.diagnosis import Diagnosis, diagnose
from minigraph.observe.doctor.finding import Finding
from minigraph.observe.preview import Preview
from minigraph.observe.recording import Counts, Recording, record
from minigraph.observe.run import Run, plan_run
from minigraph.observe.steps import Step

__all__ = [
    "Call",
    "Counts",
    "Diagnosis",
    "Finding",
    "Hook",
    "Preview",
    "Recording",
    "Run",
    "Step",
    "Stretch",
    "Trace",
    "diagnose",
    "plan_run",
    "record",
    "suspended",
]
