"""The boxes of a picture as SVG elements."""

from minigraph.draw import text, values
from minigraph.draw.boxes import HEADING_HEIGHT, Box
from minigraph.draw.groups import Group
from minigraph.draw.highlight import Highlight, is_one_step
from minigraph.draw.layout import Layout
from minigraph.draw.scene import Scene
from minigraph.draw.states import LOOKS, SIDE_MARKS

CORNERS = {"const": 4, "placeholder": 16, "variable": 1, "cluster": 10}


def box_elements(scene: Scene, layout: Layout, highlight: Highlight, tooltips: bool) -> list[str]:
    slowest = max((highlight.seconds_in(box) for box in scene.boxes if not box.inside), default=0)
    elements = []
    for box in scene.boxes:
        left, top, width, height = (round(length) for length in layout.boxes[box.id])
        attributes = _attributes(box, highlight, slowest)
        attributes["transform"] = f"translate({left} {top})"
        start = " ".join(f'{name}="{text.xml(value)}"' for name, value in attributes.items())
        tooltip = _tooltip(box, highlight) if tooltips and not box.inside else ""
        drawing = (_cluster if box.inside else _node)(box, width, height, highlight)
        elements.append(f"<g {start}>{tooltip}{drawing}</g>")
    return elements


def badge(x: float, mark: str, radius: int = 7) -> str:
    return (
        f'<circle class="mg-badge" cx="{x}" cy="1" r="{radius}"/>'
        f'<text class="mg-mark" x="{x}" y="{1 + radius / 2}">{mark}</text>'
    )


def _attributes(box: Box, highlight: Highlight, slowest: float) -> dict[str, str]:
    classes = [f"mg-{box.kind}"] if box.inside else ["mg-node", f"mg-{box.kind}"]
    if highlight.is_current(box):
        classes.append("mg-current")
    attributes = {"class": " ".join(classes)}
    if isinstance(box.member, Group):
        attributes["data-group"] = box.member.name
    if box.head is not None and (box.kind != "folded" or is_one_step(box)):
        attributes["data-op"] = highlight.names[box.head]
    attributes |= {"data-state": highlight.state(box), "data-box": box.id}
    if highlight.is_fetched(box):
        attributes["data-fetched"] = ""
    if highlight.label(box) and not box.value_row:
        attributes["data-covered"] = ""
    if side := highlight.side(box):
        attributes["data-compare"] = side
    if seconds := highlight.seconds_in(box):
        attributes |= {"data-timed": "", "style": f"--mg-share: {seconds / slowest:.0%}"}
    return attributes


def _cluster(box: Box, width: int, height: int, highlight: Highlight) -> str:
    corner = CORNERS["cluster"]
    return (
        f'<rect class="mg-frame" width="{width}" height="{height}" rx="{corner}"/>'
        f'<rect class="mg-handle" width="{width}" height="{HEADING_HEIGHT}" rx="{corner}"/>'
        f"{_fold_icon(9, 7, 'M3 6h6')}"
        f'<text class="mg-heading" x="26" y="17">{text.xml(box.title)} '
        f'<tspan class="mg-subtitle" dx="4">{text.xml(highlight.subtitle(box))}</tspan></text>'
    )


def _node(box: Box, width: int, height: int, highlight: Highlight) -> str:
    corner = CORNERS.get(box.kind, 7)
    size, middle = f'width="{width}" height="{height}" rx="{corner}"', f'x="{width / 2:g}"'
    ring = f'x="-4" y="-4" width="{width + 8}" height="{height + 8}" rx="{corner + 4}"'
    parts = [f'<rect class="mg-ring" {ring}/>']
    if box.kind == "folded":
        parts.append(f'<rect class="mg-shape" x="3" y="3" {size}/>')
    parts.append(f'<rect class="mg-shape" {size}/>')
    parts.append(f'<text class="mg-title" {middle} y="15.5">{text.xml(box.title)}</text>')
    if box.kind != "const":
        subtitle = text.xml(highlight.subtitle(box))
        parts.append(f'<text class="mg-subtitle" {middle} y="29">{subtitle}</text>')
    if box.kind == "folded":
        parts.append(_fold_icon(-5, -5, "M3 6h6M6 3v6"))
    mark = SIDE_MARKS.get(highlight.side(box)) or LOOKS[highlight.state(box)].mark
    parts.append(badge(width, mark, 5) if box.kind == "const" else badge(width - 2, mark))
    if label := highlight.label(box):
        # It covers the box's last row, so that it is never in the way of an edge.
        parts.append(
            f'<g class="mg-value mg-value-{label.kind}" transform="translate(0 {height - 17})">'
            f'<rect x="3" width="{width - 6}" height="14" rx="{min(corner, 7)}"/>'
            f'<text {middle} y="11">{text.xml(values.fitting(label.texts, width))}</text></g>'
        )
    return "".join(parts)


def _fold_icon(x: int, y: int, sign: str) -> str:
    return f'<path class="mg-icon" transform="translate({x} {y})" d="M0 0h12v12H0z{sign}"/>'


def _tooltip(box: Box, highlight: Highlight) -> str:
    if isinstance(box.member, Group):
        lines = [box.member.name]
    else:
        node = highlight.grouping.nodes[box.member]
        lines = [f"{node.name} ({node.type}): {text.outputs(node)}"]
    return (
        "<title>"
        + "\n".join(map(text.xml, filter(None, [*lines, highlight.why(box)])))
        + "</title>"
    )
