"""Making each optimizer one group, with its training step and its own variables inside."""

from minigraph.draw.groups import Group, nodes_in
from minigraph.draw.links import Links


def gather_optimizers(root: Group, links: Links) -> None:
    gradients = {n for g in root.descendants() if g.kind == "gradients" for n in nodes_in(g)}
    for optimizer in _find(root, links, gradients):
        _take_variables(root, optimizer, set(nodes_in(optimizer)), links)


def _find(parent: Group, links: Links, gradients: set[int]) -> list[Group]:
    """Mark and return the outermost scopes that apply gradients and do not compute them."""
    found = []
    for group in parent.subgroups():
        numbers = nodes_in(group)
        if group.kind == "scope" and _applies_gradients(numbers, links, gradients):
            group.kind = "optimizer"
            step = links.number.get(group.name)
            if step is not None and step in parent.members:
                parent.members.remove(step)
                group.members.append(step)
            group.head = step if step in group.members else None
            found.append(group)
        elif group.kind in ("scope", "body"):
            found += _find(group, links, gradients)
    return found


def _applies_gradients(numbers: list[int], links: Links, gradients: set[int]) -> bool:
    if not gradients.isdisjoint(numbers):
        return False
    updates = [links.nodes[n] for n in numbers if links.nodes[n].role == "update"]
    if any(update.kind == "train" for update in updates):
        return True
    return bool(updates) and not gradients.isdisjoint(links.sources_outside(numbers))


def _take_variables(parent: Group, optimizer: Group, inside: set[int], links: Links) -> None:
    for group in parent.subgroups():
        if group is optimizer or group.kind == "optimizer":
            continue
        if group.kind == "variable" and _is_own(group, inside, links):
            parent.members.remove(group)
            optimizer.members.insert(0, group)
            continue
        _take_variables(group, optimizer, inside, links)
        if not group.members:
            parent.members.remove(group)


def _is_own(variable: Group, optimizer: set[int], links: Links) -> bool:
    """Whether only the optimizer computes with it. Others may initialize, save or restore it."""
    consumers = links.consumers_outside(nodes_in(variable))
    others = [links.nodes[number] for number in consumers - optimizer]
    is_unused_elsewhere = all(not node.outputs or node.kind == "restore" for node in others)
    return is_unused_elsewhere and not consumers.isdisjoint(optimizer)
