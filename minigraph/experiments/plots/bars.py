"""The panels with bars: times at a single size, ratios, and where the time went."""

import math

from matplotlib.axes import Axes

from minigraph.experiments.experiment import NUMPY
from minigraph.experiments.plots import theme
from minigraph.experiments.plots.axes import colour_and_marker, short, write
from minigraph.experiments.timings import Timings
from minigraph.experiments.words import time_text

_PART_LABELS = {
    "session": "session set-up",
    "waiting": "waiting for input",
    "python": "your Python",
    "rest": "other",
}


def times(axes: Axes, timings: Timings) -> None:
    for line, name in enumerate(timings.labels):
        seconds, (colour, _) = timings.row(name)["seconds"], colour_and_marker(timings, name)
        axes.barh(line, seconds, 0.7, color=colour)
        write(axes, time_text(seconds), seconds, line, colour)
    _name_bars(axes, list(timings.labels.values()), "Shorter is faster.")


def ratios(axes: Axes, timings: Timings) -> None:
    baseline, *others = timings.labels
    same_job = timings.size_shared_with_tensorflow() == timings.sizes[-1]
    bars = []
    for name in others:
        colour, _ = colour_and_marker(timings, name)
        bars.append((timings.labels[name], timings.ratio(name), colour))
        if timings.tensorflow and same_job and name != NUMPY:
            ratio = timings.tensorflow.ratio(name, timings.sizes[-1])
            bars.append(("the same in TensorFlow", ratio, theme.TENSORFLOW))
    # A ratio that the samples do not bear out gets no bar, which would name a winner.
    lengths = [math.log(ratio.speedup) if ratio.is_clear else 0 for _, ratio, _ in bars]
    for line, (_, ratio, colour) in enumerate(bars):
        axes.barh(line, lengths[line], 0.7, color=colour)
        text_colour = theme.MUTED if colour == theme.TENSORFLOW else colour
        write(axes, str(ratio), max(0, lengths[line]), line, text_colour)
    axes.vlines(0, -0.5, len(bars) - 0.5, theme.INK, linewidth=1)
    left = min(0, *lengths)
    span = max(max(0, *lengths) - left, math.log(4))  # A small ratio gets a small bar.
    axes.set_xlim(left - span * 0.01, left + span * 1.4)
    hint = f"Compared with “{short(timings.labels[baseline])}”, on a logarithmic scale."
    _name_bars(axes, [label for label, _, _ in bars], hint)


def parts(axes: Axes, timings: Timings) -> None:
    rows = [row for row in timings.parts if row["size"] == timings.parts[-1]["size"]]
    legend = {}
    for line, row in enumerate(rows):
        total = timings.row(row["strategy"], row["size"])["seconds"]
        # The parts are timed separately. If they come to more than the total, share out their sum.
        whole = max(total, total - row["rest"])
        left = 0.0
        for part, colour in theme.PART_COLOURS.items():
            share = max(0, row[part]) / whole
            if share >= 0.005:
                legend[part] = axes.barh(line, share, 0.7, left, color=colour)
            if share >= 0.1:
                middle = left + share / 2
                axes.text(middle, line, f"{share:.0%}", ha="center", va="center", c=theme.ON_PART)
            left += share
        write(axes, time_text(total), 1, line)
    axes.set_xlim(0, 1)
    _name_bars(axes, [timings.labels[row["strategy"]] for row in rows], hint="")
    shown = [part for part in theme.PART_COLOURS if part in legend]
    axes.legend(
        [legend[part] for part in shown],
        [_PART_LABELS.get(part, part) for part in shown],
        ncols=4,
        loc="upper left",
        bbox_to_anchor=(0, 0),
        borderpad=0,
        borderaxespad=0,
        handlelength=1,
        columnspacing=1,
    )


def _name_bars(axes: Axes, labels: list[str], hint: str) -> None:
    axes.set_yticks(range(len(labels)), [short(label) for label in labels], color=theme.INK)
    axes.tick_params(length=0, pad=8)
    axes.set(xticks=[], ylim=(len(labels) - 0.4, -0.6), frame_on=False)
    axes.set_xlabel(hint, loc="left")
