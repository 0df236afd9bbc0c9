"""A laid-out scene as SVG. All of its look is in web/picture.css."""

import math
import textwrap

from minigraph.draw import text
from minigraph.draw.assets import picture_css
from minigraph.draw.captions import step_caption
from minigraph.draw.highlight import Highlight
from minigraph.draw.layout import MARGIN, Layout, Point
from minigraph.draw.scene import Edge, Scene
from minigraph.draw.states import LOOKS, SIDE_MARKS
from minigraph.draw.svg_boxes import badge, box_elements

MIN_LEGEND_WIDTH = 320  # Under a narrower picture, the legend sticks out before it wraps.
_LINE_HEIGHT = 22


def bare(scene: Scene, layout: Layout) -> str:
    """For the viewer, which brings the style sheet, the states and the legend."""
    parts = _edges(scene, layout, Highlight(scene.grouping))
    parts += box_elements(scene, layout, Highlight(scene.grouping), tooltips=False)
    return _document(parts, layout.width, layout.height)


def standalone(scene: Scene, layout: Layout, highlight: Highlight) -> str:
    """With its style sheet, tooltips and, for a run, a legend."""
    parts = _edges(scene, layout, highlight) + box_elements(scene, layout, highlight, tooltips=True)
    width, height = layout.width, layout.height
    if highlight.run is not None:
        legend, right, height = _legend(highlight, max(width, MIN_LEGEND_WIDTH), height + 22)
        parts += legend
        width = max(width, right)
        if highlight.step is not None:
            letters = int(max(width, MIN_LEGEND_WIDTH) / 7)
            for line in textwrap.wrap(step_caption(highlight.run, highlight.step), letters):
                height += 18
                width = max(width, text.width(line, 11))
                parts.append(f'<text class="mg-words" y="{height:.0f}">{text.xml(line)}</text>')
    return _document(parts, width, height, styled=True)


def message(words: str) -> str:
    """A picture that only says something."""
    lines = textwrap.wrap(words, 80)
    parts = [f'<text y="{12 + 20 * i}">{text.xml(line)}</text>' for i, line in enumerate(lines)]
    return _document(parts, max(text.width(line, 13) for line in lines), 20 * len(lines), True)


def _document(parts: list[str], width: float, height: float, styled: bool = False) -> str:
    width, height = math.ceil(width) + 2 * MARGIN, math.ceil(height) + 2 * MARGIN
    size = f'width="{width}" height="{height}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" class="mg-graph" {size} '
            f'viewBox="{-MARGIN} {-MARGIN} {width} {height}">',
            f"<style>{picture_css()}</style>" if styled else "",
            f'<rect class="mg-paper" x="{-MARGIN}" y="{-MARGIN}" {size} rx="6"/>',
            *parts,
            "</svg>",
        ]
    )


def _edges(scene: Scene, layout: Layout, highlight: Highlight) -> list[str]:
    paths, labels = [], []
    for edge in scene.edges:
        ends = edge.source, edge.target
        if ends in layout.edges:
            paths.append(_edge(edge, layout.edges[ends], highlight))
        if ends in layout.labels:
            x, y = layout.labels[ends]
            place = f'x="{x:.0f}" y="{y + 3:.0f}"'
            labels.append(f'<text class="mg-edge-shape" {place}>{text.xml(edge.label)}</text>')
    return paths + labels


def _edge(edge: Edge, points: list[Point], highlight: Highlight) -> str:
    """One path with an open arrowhead: a third of the elements to restyle at each click."""
    *spline, (tip_x, tip_y) = points
    x, y = spline[-1]
    across_x, across_y = (tip_y - y) * 0.5, (x - tip_x) * 0.5
    head = [(x + across_x, y + across_y), (tip_x, tip_y), (x - across_x, y - across_y)]
    start, *curve, left, tip, right = (f"{x:.1f} {y:.1f}" for x, y in spline + head)
    classes = "mg-edge" + " mg-control" * edge.control + " mg-minor" * edge.minor
    if highlight.run is not None:
        classes += " mg-active" if highlight.is_active(edge) else " mg-unused"
    pairs = " ".join(map("-".join, edge.pairs))
    path = f"M{start}C{' '.join(curve)}L{tip}M{tip}L{left}M{tip}L{right}"
    return f'<path class="{classes}" data-edge="{pairs}" d="{path}"/>'


def _legend(highlight: Highlight, width: float, top: float) -> tuple[list[str], float, float]:
    """Its elements, its right edge and its bottom."""
    parts, left, right = [], 0.0, 0.0
    for look, mark, words in _keys(highlight):
        length = 42 + text.width(words, 11)
        if left and left + length > width:
            left, top = 0, top + _LINE_HEIGHT
        parts.append(
            f'<g class="mg-key mg-key-{look}" transform="translate({left:.0f} {top:.0f})">'
            '<rect class="mg-ring" x="-3" y="-3" width="26" height="19" rx="6"/>'
            f'<rect class="mg-shape" width="20" height="13" rx="3"/>{badge(20, mark)}'
            f'<text class="mg-words" x="32" y="11">{words}</text></g>'
        )
        left += length
        right = max(right, left)
    return parts, right, top + 14


def _keys(highlight: Highlight) -> list[tuple[str, str, str]]:
    states = [state for state in LOOKS if state in highlight.states]
    keys = [(state, LOOKS[state].mark, highlight.legend(state)) for state in states]
    if highlight.run and highlight.other:
        first, second = (f"only in run {run.index:,}" for run in (highlight.run, highlight.other))
        words = {"first": first, "second": second, "both": "in both"}
        sides = [(side, SIDE_MARKS[side], words[side]) for side in words]
        keys = sides + [key for key in keys if key[0] != "executed"]
    if highlight.seconds:
        keys = [("slowest", "", "slowest")] + [key for key in keys if key[0] != "executed"]
    if highlight.held:
        keys.append(("memory", "", "held at the peak" if highlight.step is None else "held now"))
    return keys + ([("fetched", "", "fetched")] if highlight.fetched else [])
