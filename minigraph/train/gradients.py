"""The two ways to ask for gradients: of a graph, and of operations recorded on a tape."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any, Self

from minigraph.core.context import defaults, executing_eagerly
from minigraph.core.graph import get_default_graph
from minigraph.core.plan import prune
from minigraph.core.tensor import Operand, Tensor
from minigraph.ops import creation
from minigraph.ops.backprop import backpropagate
from minigraph.ops.convert import Value, captured, convert_to_tensor, graph_for, op_scope
from minigraph.support import nest
from minigraph.support.blocks import Block, changed, pushed


def gradients(
    ys: Any,
    xs: Any,
    grad_ys: Any = None,
    name: str = "gradients",
    colocate_gradients_with_ops: bool = False,
    gate_gradients: bool = False,
    aggregation_method: object = None,
    stop_gradients: Any = None,
    unconnected_gradients: str = "none",
) -> list[Tensor | None]:
    """Add the nodes that compute d sum(ys) / dx, for each x in `xs`."""
    if executing_eagerly():
        raise RuntimeError(
            "tf.gradients is not supported when eager execution is enabled. "
            "Use tf.GradientTape instead."
        )
    ys, xs = nest.flatten(ys), nest.flatten(xs)
    with op_scope(name, "gradients", ys + xs):
        results, sources = [convert_to_tensor(y) for y in ys], _sources(xs)
        if any(source.graph is not results[0].graph for source in sources):
            raise ValueError("`ys` and `xs` must be from the same graph.")
        stops = _sources(nest.flatten(stop_gradients or []))
        ops = prune(results, body=get_default_graph().body)
        found = backpropagate(ops, _seeds(results, grad_ys), sources, stops)
        return _unconnected(found, xs, unconnected_gradients)


def _sources(values: Sequence[Any]) -> list[Tensor]:
    """A variable's gradient is the sum over all its reads, which meet at its handle."""
    for value in values:
        if not isinstance(value, Operand):
            raise TypeError(f"Gradients are taken of tensors and variables, not of {value!r}.")
    return [captured(getattr(value, "handle", value), graph_for([value])) for value in values]


def _seeds(results: Sequence[Tensor], weights: Any) -> list[tuple[Tensor, Tensor]]:
    if not isinstance(weights, list | tuple):
        weights = [weights] * len(results)
    if len(weights) != len(results):
        raise ValueError(f"Passed {len(weights)} grad_ys for {len(results)} ys.")
    return [
        (y, creation.ones_like(y) if weight is None else convert_to_tensor(weight, y.dtype))
        for y, weight in zip(results, weights, strict=True)
        if y.dtype.is_floating
    ]


def _unconnected(
    found: list[Tensor | None], xs: Sequence[Value], choice: str
) -> list[Tensor | None]:
    if choice not in ("none", "zero"):
        raise ValueError(f"unconnected_gradients must be 'none' or 'zero', not {choice!r}.")
    pairs = zip(found, xs, strict=True)
    return [
        creation.zeros_like(x) if grad is None and choice == "zero" else grad for grad, x in pairs
    ]


class GradientTape(Block):
    """Remembers the operations done on watched tensors, to walk them backwards afterwards."""

    def __init__(self, persistent: bool = False, watch_accessed_variables: bool = True) -> None:
        self.persistent, self.watches_variables = persistent, watch_accessed_variables
        self._recording: pushed[GradientTape] | None = None
        self.reset()

    def reset(self) -> None:
        self.operations: list[Any] | None = []
        self._watched: dict[int, Any] = {}  # holding the tensors keeps their ids from being reused

    def __enter__(self) -> Self:
        if any(tape is self for tape in defaults.tapes):
            raise ValueError(
                "Tape is still recording. Leave its `with` block before entering again."
            )
        super().__enter__()
        self._graph = graph_for([])
        self._body = self._graph and self._graph.body
        self._recording = pushed(defaults.tapes, self)
        self._recording.push()
        return self

    def __exit__(self, *_: object) -> None:
        if self._recording:
            self._recording.pop()

    def stop_recording(self) -> changed:
        """A `with` block whose operations this tape does not remember."""
        return changed(defaults, tapes=[tape for tape in defaults.tapes if tape is not self])

    def watch(self, tensor: Any) -> None:
        self._watched.update((id(each), each) for each in _sources(nest.flatten(tensor)))

    def watched_variables(self) -> tuple[Any, ...]:
        variables = [getattr(tensor, "variable", None) for tensor in self._watched.values()]
        return tuple(variable for variable in variables if variable is not None)

    def record(self, op: Any) -> None:
        """Called for each operation made inside the `with` block."""
        for tensor in op.inputs if self.watches_variables else ():
            if getattr(getattr(tensor, "variable", None), "trainable", False):
                self._watched[id(tensor)] = tensor
        if (
            self.operations is None
            or op.definition.updates
            or getattr(op, "body", None) is not self._body
        ):
            return
        if any(id(tensor) in self._watched for tensor in op.inputs):
            self.operations.append(op)
            self._watched.update((id(output), output) for output in op.outputs)

    def gradient(
        self,
        target: Any,
        sources: Any,
        output_gradients: Any = None,
        unconnected_gradients: str = "none",
    ) -> Any:
        """d sum(target) / d source, in the structure of `sources`."""
        if self.operations is None:
            raise RuntimeError(
                "A non-persistent GradientTape can only be used to compute one set of gradients. "
                "Use tf.GradientTape(persistent=True)."
            )
        ops, self.operations = list(self.operations), self.operations if self.persistent else None
        xs = nest.flatten(sources)
        with op_scope("gradient_tape") if self._graph else nullcontext():
            results = [convert_to_tensor(y) for y in nest.flatten(target)]
            handles = _sources(xs)
            found = backpropagate(ops, _seeds(results, output_gradients), handles)
            found = [
                g if id(x) in self._watched else None for g, x in zip(found, handles, strict=True)
            ]
            return nest.pack(sources, _unconnected(found, xs, unconnected_gradients))
