"""The doctor's findings as HTML: for a notebook's output, or with the run viewer as one page."""

from html import escape

from minigraph.draw import assets
from minigraph.draw.page import to_html
from minigraph.draw.text import shorten
from minigraph.records.findings import WAYS, Finding, counted
from minigraph.records.history import Recorded
from minigraph.records.lines import Line
from minigraph.records.summary import Summary

_LINES_QUOTED = 5


def diagnosis_html(diagnosis: Summary) -> str:
    return _style() + _section(_findings(diagnosis) + _advice(diagnosis))


def report_html(recording: Recorded, diagnosis: Summary, name: str, problem: str = "") -> str:
    """One offline page. `problem` says how the program called `name` failed, if it did."""
    title = f"Doctor's report on {name}"
    failure = f'<p class="mg-failure">{escape(problem)}</p>' if problem else ""
    top = f"<h1>{escape(title)}</h1>{failure}{_findings(diagnosis)}<h2>The runs</h2>"
    page = to_html(recording, title=title, header=_style() + _section(top))
    before, end, after = page.rpartition("</body>")
    return before + _section(_advice(diagnosis)) + end + after


def _style() -> str:
    return f"<style>{(assets.WEB / 'report.css').read_text(encoding='utf-8')}</style>"


def _section(content: str) -> str:
    # These classes keep JupyterLab from reading a "$" in the user's code as mathematics.
    return f'<div class="mg-doctor tex2jax_ignore mathjax_ignore">{content}</div>'


def _findings(diagnosis: Summary) -> str:
    counts = diagnosis.counts
    facts = [
        counted(counts.runs, "run"),
        counted(counts.sessions, "session"),
        f"{counted(counts.ops_built, 'operation')} built",
        f"{counts.ops_executed:,} executed",
        *([counted(counts.traces, "trace")] if counts.traces else []),
        f"{_duration(diagnosis.seconds)} measured",
    ]
    caveat = f'<p class="mg-caveat">{escape(diagnosis.caveat)}</p>' if diagnosis.caveat else ""
    return (
        f'<div class="mg-verdict" data-findings="{len(diagnosis)}"><b>{diagnosis.verdict}</b>'
        f"<span>{' · '.join(facts)}</span></div>{caveat}{''.join(map(_card, diagnosis))}"
    )


def _card(finding: Finding) -> str:
    lines = finding.lines
    quoted = "".join(map(_quote, lines[:_LINES_QUOTED]))
    if hidden := lines[_LINES_QUOTED:]:
        quoted += f"<span>and {counted(len(hidden), 'more line')}</span>"
    evidence = "".join(
        f"<span>{escape(name.replace('_', ' '))} <b>{count:,}</b></span>"
        for name, count in finding.evidence.items()
    )
    bar = f'<span class="mg-bar"><span style="width: {finding.share:.0%}"></span></span>'
    cost = f"{finding.cost} {bar}"
    if finding.code == "never-run":
        cost = "costs no time, but changes the results"
    return (
        f'<div class="mg-finding" data-code="{escape(finding.code)}">'
        f'<div class="mg-heading"><b>{escape(finding.code)}</b><span>{cost}</span></div>'
        f'<div class="mg-lines">{quoted}</div><p>{escape(finding.message)}</p>'
        f'<div class="mg-evidence">{evidence}</div><div class="mg-sketch">'
        f'<div class="mg-before"><span>Before (a sketch)</span><pre>{escape(finding.before)}</pre>'
        f'</div><div class="mg-after"><span>After</span><pre>{escape(finding.after)}</pre></div>'
        "</div></div>"
    )


def _quote(line: Line) -> str:
    code = shorten(line.text, 200)
    return f"<span>{escape(line.where)}</span><code>{escape(code)}</code>"


def _advice(diagnosis: Summary) -> str:
    if diagnosis.advice is None:
        return ""
    way, reason = diagnosis.advice
    ways = "".join(
        f'<div class="{"mg-fits" if name == way else ""}"><b>{name}</b>{when}</div>'
        for name, when in WAYS.items()
    )
    return (
        f'<div class="mg-advice" data-way="{escape(way)}"><div class="mg-ways">{ways}</div>'
        f"<p><b>The way to run that fits this workload: {escape(way)}.</b> "
        f"{escape(reason)}</p></div>"
    )


def _duration(seconds: float) -> str:
    return f"{seconds:,.1f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"
