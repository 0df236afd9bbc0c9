"""What the doctor says about a recording."""

import dataclasses
from collections.abc import Iterable
from typing import Any

from minigraph.observe.doctor.advice import Advice, advise
from minigraph.observe.doctor.finding import Finding, counted
from minigraph.observe.recording import Counts, Recording

JSON_VERSION = 1

_CUT_SHORT = "The program failed or was interrupted, so only the part before that was seen."
_LOOKED_FOR = (
    "The doctor looks only for eight classic mistakes with graphs and sessions. "
    "It does not check that the program's results are right."
)
_NOT_EAGER = "The doctor examines the runs of sessions and of tf.function, not eager operations."


class Diagnosis(list[Finding]):
    """The findings, costliest first, with the `advice`, the `counts` and the measured `seconds`.

    `advice` is None if nothing was run.
    """

    def __init__(
        self,
        findings: Iterable[Finding],
        advice: Advice | None,
        counts: Counts,
        seconds: float,
        was_cut_short: bool = False,
    ) -> None:
        super().__init__(findings)
        self.advice, self.counts, self.seconds = advice, counts, seconds
        self._was_cut_short = was_cut_short

    @property
    def verdict(self) -> str:
        if self:
            return counted(len(self), "finding")
        return "No findings" if self.counts.runs else "No runs to examine"

    @property
    def caveat(self) -> str:
        """What the verdict does not cover, lest it be taken for approval of the program."""
        sentences = [_CUT_SHORT] if self._was_cut_short else []
        if not self and self.counts.runs:
            sentences.append(_LOOKED_FOR)
        elif not self and not self._was_cut_short:
            sentences.append(_NOT_EAGER)
        return " ".join(sentences)

    def to_dict(self) -> dict[str, Any]:
        """What `minigraph run --json` writes."""
        return {
            "version": JSON_VERSION,
            "findings": [finding.to_dict() for finding in self],
            "counts": dataclasses.asdict(self.counts),
        }

    def __repr__(self) -> str:
        lines = [f"{finding} ({finding.cost})" for finding in self]
        runs = f" in {counted(self.counts.runs, 'run')}" if self.counts.runs else ""
        heading = f"{self.verdict}{runs}. {self.caveat}".rstrip()
        return "\n".join([heading, *lines, *([str(self.advice)] if self.advice else [])])

    def _repr_html_(self) -> str:
        from minigraph.draw.report import diagnosis_html  # only a notebook pays for loading this

        return diagnosis_html(self)


def diagnose(recording: Recording) -> Diagnosis:
    """Find the classic mistakes in what was recorded. The recording may still be active."""
    if not isinstance(recording, Recording):
        raise TypeError(
            f"diagnose takes a Recording, not {type(recording).__name__}. "
            "Make one with `with record() as recording:` around the program."
        )
    with recording.examined() as examination:
        counts = dataclasses.replace(recording.counts)
        findings = sorted(examination.findings(), key=lambda finding: -finding.seconds)
        advice = advise(findings, recording.runs, examination.tiny_runs.runs_that_feed_back())
        # Runs on several threads overlap, and can add up to more than the time that passed.
        seconds = max(examination.seconds, sum(finding.seconds for finding in findings))
    for finding in findings:
        finding.share = finding.seconds / seconds if seconds else 0.0
    return Diagnosis(findings, advice, counts, seconds, examination.was_cut_short)
