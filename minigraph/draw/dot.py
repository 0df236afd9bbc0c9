"""A scene in Graphviz's DOT language: styled for people, or bare for the layout."""

from __future__ import annotations

import shutil
from collections.abc import Callable

import graphviz

from minigraph.draw import text
from minigraph.draw.assets import colours
from minigraph.draw.boxes import Box
from minigraph.draw.groups import Group
from minigraph.draw.highlight import Highlight
from minigraph.draw.layout_cost import MAX_QUICK_COST
from minigraph.draw.scene import Edge, Scene
from minigraph.draw.states import LOOKS

Attributes = dict[str, str]
POINTS_PER_INCH = 72
# In a costly layout, straight edges and more crossings are better than minutes of waiting.
ROUGH = {"splines": "line", "nslimit": "0.2", "nslimit1": "1", "mclimit": "0.05", "remincross": "0"}


class Digraph(graphviz.Digraph):
    """In a notebook it shows its source where there is no `dot` to draw it, instead of failing."""

    def _repr_mimebundle_(self, **options: object) -> object:
        if shutil.which("dot"):
            return super()._repr_mimebundle_(**options)
        return {"text/plain": self.source}


def styled(scene: Scene, highlight: Highlight) -> graphviz.Digraph:
    """With labels, and with colours and line styles for the states of a run."""

    def box_attributes(box: Box) -> Attributes:
        state = highlight.state(box)
        name = box.member.name if isinstance(box.member, Group) else highlight.names[box.member]
        lines = filter(None, [box.title, highlight.subtitle(box)])
        label = r"\n".join(_escape(line) for line in lines)
        common = {"label": graphviz.nohtml(label), "tooltip": graphviz.nohtml(_escape(name))}
        if box.inside:
            return {**common, "style": "rounded", "color": colours()["grey"], "labeljust": "l"}
        return {
            **common,
            **state_attributes(state),
            "shape": {"folded": "folder", "placeholder": "ellipse"}.get(box.kind, "box"),
            **({"fontsize": "9", "height": "0.25", "width": "0.3"} if box.kind == "const" else {}),
            **({"peripheries": "2"} if highlight.is_fetched(box) else {}),
        }

    def edge_attributes(edge: Edge) -> Attributes:
        colour = colours()["ink" if highlight.is_active(edge) else "grey"]
        style = {"style": "dotted"} if edge.control else {}
        label = {"label": graphviz.nohtml(edge.label), "fontsize": "9"} if edge.label else {}
        return {"color": colour, **style, **label}

    font = {"fontname": "Helvetica", "fontsize": "11"}
    dot = Digraph(graph_attr=font, node_attr=font, edge_attr={"arrowsize": "0.7"})
    return _write(dot, scene, box_attributes, edge_attributes)


def state_attributes(state: str) -> Attributes:
    look = LOOKS[state]
    return {
        "class": state,
        "style": f"rounded,filled,{look.line}",
        "color": colours()[look.colour],
        "fillcolor": colours()["paper" if look.colour == "grey" else f"{look.colour}-fill"],
        **({"xlabel": look.mark} if look.mark else {}),
    }


def bare(scene: Scene) -> str:
    """Only sizes and connections, so that one layout serves every run and every name."""

    def box_attributes(box: Box) -> Attributes:
        width, height = box.size
        if box.inside:  # The label only reserves room for the heading.
            return {"label": "n" * round((width - 16) / 7.6), "margin": "9"}
        inches = (f"{length / POINTS_PER_INCH:.3f}" for length in (width, height))
        return dict(zip(("width", "height"), inches, strict=True))

    def edge_attributes(edge: Edge) -> Attributes:
        """The model's own edges get most weight, so Graphviz keeps them short and straight."""
        weight = {} if edge.minor or edge.control else {"weight": "8"}
        letters = round(text.width(edge.label, 10) / 5) + 1
        return weight | ({"label": "n" * letters, "fontsize": "10"} if edge.label else {})

    between_rows = "0.12" if scene.shapes else "0.3"  # Labels get rows of their own.
    spacing = {"ranksep": between_rows, "nodesep": "0.2", "newrank": "true"}
    spacing["fontname"] = "Helvetica"
    dot = graphviz.Digraph(
        graph_attr={
            **spacing,
            "fontsize": "12.5",
            **(ROUGH if scene.cost > MAX_QUICK_COST else {}),
        },
        node_attr={"shape": "box", "fixedsize": "true", "label": ""},
        edge_attr={"arrowsize": "0.6"},
    )
    return _write(dot, scene, box_attributes, edge_attributes).source


def _write(
    dot: graphviz.Digraph,
    scene: Scene,
    box_attributes: Callable[[Box], Attributes],
    edge_attributes: Callable[[Edge], Attributes],
) -> graphviz.Digraph:
    def add(parent: graphviz.Digraph, boxes: list[Box]) -> None:
        for box in boxes:
            if box.inside:
                cluster = type(dot)(f"cluster_{box.id}", graph_attr=box_attributes(box))
                add(cluster, box.inside)
                parent.subgraph(cluster)
            else:
                parent.node(box.id, **box_attributes(box))

    dot.attr(compound="true", rankdir=scene.direction)
    add(dot, scene.top)
    for edge in scene.edges:
        start = {"ltail": f"cluster_{edge.cluster}"} if edge.cluster else {}
        dot.edge(edge.source, edge.target, **start, **edge_attributes(edge))
    return dot


def _escape(line: str) -> str:
    return str(graphviz.escape(text.printable(line).replace("&", "&amp;")))
