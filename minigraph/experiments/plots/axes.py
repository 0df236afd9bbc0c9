"""What the panels share: text that is safe to draw, and each strategy's colour and marker."""

from matplotlib.axes import Axes

from minigraph.experiments.experiment import NUMPY
from minigraph.experiments.plots import theme
from minigraph.experiments.timings import Timings

# With few strategies, take the colours that are easiest to tell apart.
_COLOURS = {2: (theme.RED, theme.BLUE), 3: (theme.RED, theme.PURPLE, theme.BLUE)}


def colour_and_marker(timings: Timings, strategy: str) -> tuple[str, str]:
    """Both, so that no two lines differ by colour alone."""
    if strategy == NUMPY:
        return theme.MUTED, "x"
    names = list(timings.experiment.labels())
    index = names.index(strategy)
    return _COLOURS.get(len(names), theme.STRATEGY_COLOURS)[index], "os^DvP"[index]


def printable(text: str) -> str:
    """Control characters would make the SVG invalid."""
    return "".join(char if char.isprintable() else " " for char in text)


def short(label: str) -> str:
    return printable(label if len(label) <= 24 else label[:23] + "…")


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
