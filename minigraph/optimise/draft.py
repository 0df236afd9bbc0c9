"""A plan while passes rewrite it. The graph itself never changes."""

from collections.abc import Collection, Hashable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from minigraph.core.operation import Operation
from minigraph.core.plan import Fetch, make_step, prune
from minigraph.core.tensor import Handle, Tensor


class Change(NamedTuple):
    """What became of an operation, and which one stands in for it."""

    how: Literal["folded", "merged", "removed"]
    by: Operation | None


class Draft:
    """What a pass gets. It asks about each of `ops`, and calls `fold`, `merge` or `remove`.

    >>> x = tf.placeholder(tf.float32, name="x")
    >>> same = tf.identity(x, name="same")
    >>> y = tf.square(same, name="y")
    >>> draft = Draft([y], fed={x})
    >>> draft.remove(same.op, x)
    >>> [op.name for op in draft.ops], draft.inputs(y.op)[0].name
    (['y'], 'x:0')
    """

    def __init__(self, fetches: Sequence[Fetch], fed: Collection[Tensor] = ()) -> None:
        self.fetches = fetches
        self.fed = frozenset(fed)
        self.written = prune(fetches, self.fed)  # what a plain session would run
        self.changes: dict[Operation, Change] = {}
        self.folded: dict[Tensor, np.ndarray] = {}
        self._stand_ins: dict[Tensor, Tensor] = {}
        self._positions = {op: position for position, op in enumerate(self.written)}

    @property
    def ops(self) -> list[Operation]:
        """Those that are still to run, in order. It is a new list, so a loop may rewrite them."""
        return [op for op in self.written if op not in self.changes]

    def inputs(self, op: Operation) -> list[Tensor]:
        """What `op` reads now. `op.inputs` is what it was written with."""
        return [self.stand_in(tensor) for tensor in op.inputs]

    def stand_in(self, tensor: Tensor) -> Tensor:
        """The tensor that now gives the value of this one, which may be this one."""
        while tensor in self._stand_ins:
            tensor = self._stand_ins[tensor]
        return tensor

    def constant(self, tensor: Tensor) -> np.ndarray | None:
        """The tensor's value if that is known before the run, and otherwise None."""
        tensor = self.stand_in(tensor)
        if tensor in self.fed:  # even a tf.constant can be fed
            return None
        if tensor.op.type == "Const":
            return np.asarray(tensor.op.attrs["value"])
        return self.folded.get(tensor)

    def is_pure(self, op: Operation) -> bool:
        """Do its outputs follow from its inputs alone, with nothing else to wait for or to do?"""
        has_state = op.definition.stateful or op.definition.new_state is not None
        uses_a_variable = any(isinstance(tensor, Handle) for tensor in op.inputs)
        takes_a_feed = op.type == "Placeholder" or not self.fed.isdisjoint(op.outputs)
        return bool(op.outputs) and not (
            has_state or uses_a_variable or takes_a_feed or op.control_inputs
        )

    def settings(self, op: Operation) -> Hashable:
        """Its attributes, such as an axis or a constant's value, in a form that `==` compares."""
        return _comparable(sorted(op.attrs.items()))

    def evaluate(self, op: Operation, inputs: Sequence[np.ndarray]) -> list[np.ndarray]:
        """The outputs of `op` for these values of its inputs, computed now."""
        with np.errstate(all="ignore"):
            result = make_step(op, {}).kernel(*inputs)
        return [np.asarray(value) for value in (result if op.has_list_output else [result])]

    def fold(self, op: Operation, outputs: Sequence[np.ndarray]) -> None:
        """Use these values, one for each output, in place of running `op`."""
        if not isinstance(outputs, list | tuple) or len(outputs) != len(op.outputs):
            raise ValueError(
                f"fold needs a list of {len(op.outputs)} for '{op.name}', with a value for each "
                "output, as evaluate returns."
            )
        if any(isinstance(tensor, Handle) for tensor in op.outputs):
            raise ValueError(f"'{op.name}' is a variable, so it cannot be folded. Ask is_pure.")
        # Convert first: if that raises, and the pass goes on, the draft must be as it was.
        pairs = zip(op.outputs, outputs, strict=True)
        values = {tensor: np.asarray(value, tensor.dtype.numpy) for tensor, value in pairs}
        self._note(op, Change("folded", op))
        self.folded.update(values)

    def merge(self, op: Operation, twin: Operation) -> None:
        """Use the outputs of `twin`, which runs earlier, in place of running `op`."""
        if not isinstance(twin, Operation) or len(twin.outputs) != len(op.outputs):
            raise ValueError(f"merge needs an operation with the outputs of '{op.name}': {twin!r}")
        self._replace(op, twin.outputs, Change("merged", twin))

    def remove(self, op: Operation, tensor: Tensor) -> None:
        """Use `tensor` in place of running `op`, whose one output would equal it."""
        if not isinstance(tensor, Tensor) or len(op.outputs) != 1:
            raise ValueError(f"remove needs the tensor that takes the place of '{op.name}'.")
        self._replace(op, [tensor], Change("removed", tensor.op))

    def _replace(self, op: Operation, tensors: Sequence[Tensor], change: Change) -> None:
        for tensor in tensors:
            is_earlier = self._positions.get(tensor.op, np.inf) < self._positions.get(op, np.inf)
            if not (is_earlier or tensor in self.fed):
                raise ValueError(
                    f"'{tensor.name}' cannot stand in for '{op.name}': it is not computed before "
                    "it. Keep the earlier of the two."
                )
        self._note(op, change)
        for output, tensor in zip(op.outputs, tensors, strict=True):
            if output not in self.fed:
                self._stand_ins[output] = tensor

    def _note(self, op: Operation, change: Change) -> None:
        if op not in self._positions or op in self.changes:
            raise ValueError(f"{op!r} is not among the operations that are still to run.")
        self.changes[op] = change

    def drop_unused(self) -> None:
        """Take out what only the rewritten operations needed, such as the 1 of `x * 1`."""
        used = {
            self.stand_in(each).op if isinstance(each, Tensor) else each for each in self.fetches
        }
        # For each operation, the constant that its value went into.
        folded_into: dict[Operation, Operation | None] = {}
        for op in reversed(self.written):
            change = self.changes.get(op)
            is_folded = change is not None and change.how == "folded"
            if op not in used and (is_folded or (change is None and self.is_pure(op))):
                into = folded_into.get(op, op if is_folded else None)
                change = self.changes[op] = Change("folded" if into else "removed", into)
            used.update(op.control_inputs)
            for tensor in self.inputs(op):
                if change is None:
                    used.add(tensor.op)
                elif change.how == "folded":
                    folded_into.setdefault(tensor.op, change.by)
        self.folded = {tensor: value for tensor, value in self.folded.items() if tensor.op in used}


def _comparable(value: object) -> Hashable:
    if isinstance(value, np.ndarray | np.generic | float):
        array = np.asarray(value)
        # As bytes, nan equals nan, and 0.0 differs from -0.0.
        contents = tuple(array.flat) if array.dtype.hasobject else array.tobytes()
        return array.dtype, array.shape, contents
    if isinstance(value, slice):
        return slice, _comparable([value.start, value.stop, value.step])
    if isinstance(value, list | tuple):
        return tuple(map(_comparable, value))
    if value is None or isinstance(value, bool | int | str | bytes):
        return repr(value)  # since True == 1
    return id(value)  # a dtype or a function, say, which is the same only as itself
