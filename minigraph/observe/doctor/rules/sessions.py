"""session-per-run: many short sessions on one graph."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from minigraph.observe.doctor.finding import MANY, Finding, Sketch
from minigraph.observe.doctor.notes import SessionNotes
from minigraph.support.locations import Location

# Enough to initialise, restore, run and save.
FEW_RUNS = 5

_SKETCH = Sketch(
    "for batch in batches:\n    with tf.Session() as sess:\n        sess.run(y, {x: batch})",
    "with tf.Session() as sess:     # opened once\n    for batch in batches:\n"
    "        sess.run(y, {x: batch})",
)


@dataclass(slots=True)
class _Short:
    """The sessions that one line opened on one graph, and that have had few runs."""

    sessions: int = 0
    runs: int = 0
    seconds: float = 0.0
    is_listed: bool = False


class SessionPerRun:
    def __init__(self) -> None:
        self._lines: dict[Location, list[_Short]] = defaultdict(list)

    def saw_run(self, session: SessionNotes, set_up_seconds: float) -> None:
        """Call this for a session's few runs, and for the one that shows it to have more.

        `set_up_seconds` is the part of the run that a kept session would have saved.
        """
        if session.location is None:
            return
        short = session.graph.short_sessions.get(session.location)
        if short is None:
            short = session.graph.short_sessions[session.location] = _Short()
        if session.runs == 1:
            short.sessions += 1
            short.seconds += session.set_up_seconds
        session.set_up_seconds += set_up_seconds
        short.seconds += set_up_seconds
        short.runs += 1
        if session.runs > FEW_RUNS:
            short.sessions -= 1
            short.runs -= session.runs
            short.seconds -= session.set_up_seconds
        elif short.sessions >= MANY and not short.is_listed:
            short.is_listed = True
            self._lines[session.location].append(short)

    def findings(self) -> Iterator[Finding]:
        for location, listed in self._lines.items():
            if many := [short for short in listed if short.sessions >= MANY]:
                sessions, runs = sum(s.sessions for s in many), sum(s.runs for s in many)
                yield Finding.at(
                    [location],
                    "session-per-run",
                    f"This line opened {sessions:,} sessions on one graph, for {runs:,} runs. "
                    "A new session has to plan every run again, and has lost the values of the "
                    "variables. Open one, before the loop, and keep it.",
                    _SKETCH,
                    sum(short.seconds * (1 - 1 / short.sessions) for short in many),
                    sessions=sessions,
                    runs=runs,
                )
