"""Notes for pictures, which say what derivative a gradient node computes, such as "∂loss/∂b"."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from minigraph.core.operation import Operation
from minigraph.core.tensor import Tensor

MAX_NAMES = 3

Pairs = Sequence[tuple[Tensor, Tensor]]  # tensors, each with a gradient


@dataclass
class Derivative:
    """What one node computes. An addition passes its gradient on as it is, so it can be several."""

    has_one_output: bool
    result: str = ""
    whole: list[str] = field(default_factory=list)  # it is the gradient of each of these
    part: list[str] = field(default_factory=list)  # it is one term of the gradient of these
    towards: str = ""  # it is a step towards the gradient of this

    def __str__(self) -> str:
        between = " = " if self.has_one_output else ", "
        texts = [between.join(self._written(self.whole))] if self.whole else []
        texts += [f"part of {text}" for text in self._written(self.part)]
        if not texts and self.towards:
            return f"for ∂{self.result}/∂{self.towards}"
        return ", ".join(texts)

    def _written(self, names: list[str]) -> list[str]:
        return [f"∂{self.result}/∂{name}" for name in dict.fromkeys(names)][:MAX_NAMES]


def note_derivatives(
    ops: Sequence[Operation],
    seeds: Pairs,
    sources: Sequence[Tensor],
    passed: Pairs,
    received: Mapping[int, Sequence[Tensor]],
) -> None:
    """Give a note to each node of the backward pass that was just built in the current scope.

    `passed` has every gradient that was passed to a tensor. `received` has their sum, by the
    tensor's id, if a source needed it.
    """
    if not seeds or type(seeds[0][1]) is not Tensor:  # eager gradients have no nodes
        return
    graph = seeds[0][1].graph
    if not graph.scope:
        return
    notes = _empty_notes(seeds, {_name(tensor) for tensor, _ in passed})
    terms = Counter(id(tensor) for tensor, _ in passed)
    uses = Counter(id(tensor) for op in ops for tensor in op.inputs)
    wanted = {id(source) for source in sources}

    for tensor, grad in sorted(passed, key=lambda pair: id(pair[0]) not in wanted):  # sources first
        # Of a gradient that no source needs, only some terms may have been built.
        is_only_term = terms[id(tensor)] == 1 and (id(tensor) in received or uses[id(tensor)] == 1)
        is_read = tensor.op.type == "ReadVariableOp" and id(tensor) not in wanted
        name = _name(tensor.op.inputs[0] if is_read else tensor)
        if not is_only_term:
            notes.get(grad.op, Derivative(True)).part.append(name)
        if is_read and id(tensor) in received:  # the total is passed on to its variable
            continue
        totals = [grad] if is_only_term else received.get(id(tensor), [])
        if len(totals) == 1 and totals[0].op in notes:
            note = notes[totals[0].op]
            (note.part if is_read else note.whole).append(name)

    for op, note in reversed(notes.items()):
        for tensor in op.inputs:
            if tensor.op in notes and not notes[tensor.op].towards:
                notes[tensor.op].towards = next(iter(note.whole + note.part), note.towards)
    graph.notes.update(notes)


def _empty_notes(seeds: Pairs, names: set[str]) -> dict[Operation, Derivative]:
    """One for each new node. Those in a branch or a loop have theirs from a pass of their own."""
    graph = seeds[0][1].graph
    result = _result_name(seeds, graph.scope)
    notes = {}
    for op in graph.get_operations():
        if op.name.startswith(graph.scope):
            inner = graph.notes.get(op)
            note = inner if isinstance(inner, Derivative) else Derivative(len(op.outputs) == 1)
            # That pass knew neither the loss, nor the uses of a tensor outside.
            note.result = result
            note.part += [name for name in note.whole if name in names]
            note.whole = [name for name in note.whole if name not in names]
            notes[op] = note
    return notes


def _result_name(seeds: Pairs, scope: str) -> str:
    """What is differentiated: "loss", or "(y + z)", or "(dy·y)" if `dy` was given as grad_ys."""
    terms = []
    for result, weight in seeds:
        is_one = weight.op.name.startswith(f"{scope}ones_like")
        terms.append(_name(result) if is_one else f"{_name(weight)}·{_name(result)}")
    if len(terms) > MAX_NAMES:
        terms[MAX_NAMES - 1 :] = ["…"]
    return f"({' + '.join(terms)})" if len(terms) > 1 or "·" in terms[0] else terms[0]


def _name(tensor: Tensor) -> str:
    """A gradient that is differentiated again goes by its note."""
    if type(tensor) is Tensor:
        note = tensor.graph.notes.get(tensor.op)
        if isinstance(note, Derivative) and note.whole and note.has_one_output:
            return f"(∂{note.result}/∂{note.whole[0]})"
    return tensor.name.removesuffix(":0")
