"""Pictures that stand still."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import graphviz

from minigraph.draw import dot, svg, text
from minigraph.draw.embed import image_html
from minigraph.draw.grouping import Grouping
from minigraph.draw.layout import LayoutError, lay_out
from minigraph.draw.scene import Scene
from minigraph.draw.states import Highlight

if TYPE_CHECKING:
    from minigraph.core.graph import Graph
    from minigraph.observe import Run


def to_dot(
    graph: Graph, run: Run | None = None, *, unfolded: Iterable[str] | None = None
) -> graphviz.Digraph:
    """The graph in DOT, with the states of `run` if one is given.

    `unfolded` names the groups to show the inside of, or is "all". By default a small graph
    has nothing folded, and a large one is folded to a few dozen boxes.
    """
    scene = Scene(Grouping(graph), unfolded)
    return dot.dressed(scene, Highlight(scene, run))


def to_svg(graph: Graph, run: Run | None = None, *, unfolded: Iterable[str] | None = None) -> str:
    """The graph as an SVG document; the arguments are those of `to_dot`.

    If the picture is too large to lay out, the document says so, and how to narrow it.
    """
    return svg_of(Scene(Grouping(graph), unfolded), run)


def mime_bundle(graph: Graph) -> dict[str, str]:
    """What a notebook shows for a graph."""
    size = text.plural(len(graph.get_operations()), "operation")
    picture = to_svg(graph)
    return {
        "text/html": image_html(picture, f"A graph with {size}"),
        "image/svg+xml": picture,
        "text/plain": f"<Graph with {size}>",
    }


def svg_of(scene: Scene, run: Run | None) -> str:
    highlight = Highlight(scene, run)
    try:
        return svg.standalone(scene, lay_out(scene), highlight)
    except LayoutError as error:
        return svg.message(str(error))


def run_svg(run: Run) -> str:
    """The graph as it was at the time of the run."""
    return svg_of(Scene(Grouping(run.graph, run.graph_size)), run)
