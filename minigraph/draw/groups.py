"""The tree that the names and the bodies of a graph's nodes describe."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from minigraph.records.graph import BodyId, Node

GroupKind = Literal[
    "scope",
    "variable",
    "body",  # a branch, or a part of a loop
    "gradients",
    "optimizer",
    "range",  # part of a scope that is too crowded to lay out
    "section",  # neighbours that were folded together, so that the picture fits
]


@dataclass(eq=False)
class Group:
    """Nodes that fold into one box. Members are groups and node numbers."""

    name: str
    label: str
    kind: GroupKind
    members: list[Group | int] = field(default_factory=list)
    head: int | None = None  # the node that the box stands for: a variable, or a training step

    def subgroups(self) -> list[Group]:
        return [member for member in self.members if isinstance(member, Group)]

    def descendants(self) -> list[Group]:
        """The groups inside it at any depth, each before those inside that."""
        return [each for inner in self.subgroups() for each in (inner, *inner.descendants())]


Member = Group | int


def nodes_in(member: Member) -> list[int]:
    """The numbers of all the nodes that a member stands for, at any depth."""
    if not isinstance(member, Group):
        return [member]
    return [number for inner in member.members for number in nodes_in(inner)]


def is_training(member: Member) -> bool:
    return isinstance(member, Group) and member.kind in ("gradients", "optimizer")


def _body_label(owner: Node, label: str) -> str:
    if owner.role == "other":  # It calls a function, and the label is that function's name.
        return label
    *scopes, name = owner.name.split("/")
    if scopes and owner.bodies[0].is_wired:  # Its owner is a mere part, such as "cond/Merge".
        name = scopes[-1]
    return f"{name}: {label}"


def nest(nodes: list[Node]) -> Group:
    """One group for each body, and for each scope in the names of a body's nodes."""
    root = Group("", "", "scope")
    owners = {node.name: node for node in nodes if node.bodies}
    found: dict[tuple[BodyId | None, str], Group] = {(None, ""): root}
    taken: set[str] = set()

    def group_for(body: BodyId | None, scope: str) -> Group:
        if body and body.owner not in owners:  # An error ended its building.
            body = None
        if body and f"{body.owner}/{body.label}/".startswith(f"{scope}/"):
            scope = ""
        if (body, scope) not in found:
            if body and not scope:
                outer = body.owner.rpartition("/")[0]
                label = _body_label(owners[body.owner], body.label)
                group = Group(f"{body.owner} ({body.label})", label, "body")
                parent = group_for(owners[body.owner].body, outer)
            else:
                outer, _, label = scope.rpartition("/")
                # A scope can be entered again inside a branch, and names must differ.
                name = f"{scope} ({len(found)})" if scope in taken else scope
                group = Group(name, label, "scope")
                parent = group_for(body, outer)
            taken.add(group.name)
            parent.members.append(group)
            found[body, scope] = group
        return found[body, scope]

    scopes = {n.name[:i] for n in nodes for i, letter in enumerate(n.name) if letter == "/"}
    for number, node in enumerate(nodes):
        # A tensor named like a scope is its result.
        is_result = node.name in scopes and node.outputs and not node.bodies
        scope = node.name if is_result else node.name.rpartition("/")[0]
        group_for(node.body, scope).members.append(number)
    return root
