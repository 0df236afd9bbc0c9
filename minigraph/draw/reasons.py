"""The reason that a picture gives for a node or for a group."""

from minigraph.draw.grouping import Grouping
from minigraph.draw.groups import Group, Member, nodes_in
from minigraph.draw.states import LOOKS
from minigraph.records.run import Run

UNBUILT = "It had not been built yet at the time of this run."


def example_node(member: Member, run: Run, grouping: Grouping) -> str:
    """The node whose reason explains a group: its head, or the last one in the group's state."""
    names = [grouping.nodes[number].name for number in sorted(nodes_in(member))]
    if not isinstance(member, Group):
        return names[0]
    present = {run.states.get(name, "unbuilt") for name in names}
    state = next(state for state in LOOKS if state in present)
    alike = [name for name in names if run.states.get(name, "unbuilt") == state]
    if member.head is not None and grouping.nodes[member.head].name in alike:
        return grouping.nodes[member.head].name
    # One that a feed cut off has more to tell than one that nothing needs.
    return next((name for name in reversed(alike) if name in run.plan.links), alike[-1])


def why(member: Member, example: str, run: Run) -> str:
    if example not in run.states:
        return UNBUILT
    sentence = run.why(example)
    is_about_one_node = run.states[example] in ("failed", "fed", "optimised")
    if not isinstance(member, Group) or is_about_one_node or example in run.fetched:
        return sentence
    return member.name + sentence.removeprefix(example)
