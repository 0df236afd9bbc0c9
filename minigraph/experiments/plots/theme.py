"""Colours, and a Figure that follows JupyterLab between light and dark."""

import base64
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from matplotlib import style
from matplotlib.figure import Figure

from minigraph.draw.embed import image_html

PAPER, INK, MUTED, RULE = "#ffffff", "#1f2328", "#5f6872", "#e3e6ea"
RED, ORANGE, PURPLE = "#c8402f", "#a86a00", "#8a55c4"
BLUE, GREEN, BROWN = "#1769c2", "#13805a", "#7a5c45"
TENSORFLOW = "#aab2bb"
ON_PART = "#15181b"  # The parts are pale in both themes, so the text on them stays dark.
PART_COLOURS = {
    "building": "#f2b95c",
    "session": "#ee93ac",
    "planning": "#b9a3ec",
    "dispatch": "#86c1ee",
    "arithmetic": "#7fd0a0",
    "waiting": "#d3c3a5",
    "python": "#e3dd7a",
    "rest": "#cdd2d8",
}
_IN_THE_DARK = {
    PAPER: "#111111",
    INK: "#e8eaed",
    MUTED: "#a3acb6",
    RULE: "#30353b",
    RED: "#ff8373",
    ORANGE: "#eeb040",
    PURPLE: "#c49bf5",
    BLUE: "#62b0ff",
    GREEN: "#4fd0a0",
    BROWN: "#cfae93",
    TENSORFLOW: "#68727d",
}
# JupyterLab sets `color-scheme` on the page, and a browser hands it on to the SVG images there.
_DARK_CSS = "<style>@media (prefers-color-scheme: dark) {{{}}}</style>".format(
    "".join(
        f'[style*="{paint}: {light}"] {{{paint}: {dark} !important}}'
        for light, dark in _IN_THE_DARK.items()
        for paint in ("fill", "stroke")
    )
)
_STYLE = {
    "font.size": 12,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "text.color": INK,
    "text.parse_math": False,  # A learner's "$" is a dollar sign.
    "svg.fonttype": "none",  # Text stays text: searchable, and in any script the browser has.
    "axes.edgecolor": MUTED,
    "axes.labelcolor": MUTED,
    "axes.facecolor": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": RULE,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "legend.frameon": False,
    "legend.handlelength": 1.1,
    "legend.columnspacing": 1,
    "lines.linewidth": 2.2,
    "lines.markersize": 7,
}


@contextmanager
def plot_style() -> Iterator[None]:
    """Our look, whatever the learner's rcParams say, and theirs again afterwards."""
    with style.context(_STYLE, after_reset=True), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


class ThemedFigure(Figure):
    """An ordinary Figure that displays itself in a notebook without pyplot."""

    def svg(self) -> str:
        text = self._rendered("svg", metadata={"Date": None}).decode("utf-8")
        return text[text.index("<svg") :].replace("<defs>", "<defs>" + _DARK_CSS, 1)

    def img(self) -> str:
        """An HTML image that shrinks to fit: JupyterLab crops a plain SVG output instead."""
        title = self.get_suptitle().replace("\n", " ") or str(self.axes[0].get_label())
        return image_html(self.svg(), title)

    def _rendered(self, format: str, **options: Any) -> bytes:
        buffer = io.BytesIO()
        with plot_style():
            self.savefig(buffer, format=format, **options)
        return buffer.getvalue()

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        # The PNG is for wherever HTML is not shown, such as a notebook exported to PDF.
        png = base64.b64encode(self._rendered("png", dpi=96)).decode("ascii")
        return {"text/html": self.img(), "image/png": png}
