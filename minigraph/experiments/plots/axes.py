"""What the panels share: each strategy's colour, marker and name."""

from matplotlib.axes import Axes

from minigraph.draw.text import shorten
from minigraph.experiments.experiment import NUMPY
from minigraph.experiments.plots import theme
from minigraph.experiments.timings import Timings

# With few strategies, take the colours that are easiest to tell apart.
_FEW_COLOURS = {2: (theme.RED, theme.BLUE), 3: (theme.RED, theme.PURPLE, theme.BLUE)}
_COLOURS = (theme.RED, theme.ORANGE, theme.PURPLE, theme.BLUE, theme.GREEN, theme.BROWN)


def colour_and_marker(timings: Timings, strategy: str) -> tuple[str, str]:
    """A line has a marker of its own too, so that no two differ by colour alone."""
    if strategy == NUMPY:
        return theme.MUTED, "x"
    names = list(timings.experiment.labels())
    index = names.index(strategy)
    return _FEW_COLOURS.get(len(names), _COLOURS)[index], "os^DvP"[index]


def short(label: str) -> str:
    return shorten(label, 24)


def write(axes: Axes, text: str, x: float, y: float, colour: str = theme.INK) -> None:
    """Text just to the right of a point, which may lie at the edge of the axes."""
    axes.annotate(
        text,
        (x, y),
        (8, 0),
        textcoords="offset points",
        color=colour,
        va="center",
        annotation_clip=False,
    )
