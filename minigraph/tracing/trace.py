"""One trace of a Python function: its graph, and the ways to call it."""

import functools
import inspect
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any, cast

import numpy as np

from minigraph.core import hooks
from minigraph.core.context import defaults, executing_eagerly
from minigraph.core.errors import explain
from minigraph.core.executor import execute
from minigraph.core.graph import Graph, get_default_graph
from minigraph.core.hooks import Call
from minigraph.core.operation import OpDef, Operation
from minigraph.core.plan import Plan
from minigraph.core.tensor import Handle, Tensor
from minigraph.ops.bodies import as_tensors, has_effect
from minigraph.ops.convert import convert_to_tensor, op_scope
from minigraph.ops.creation import PLACEHOLDER, identity
from minigraph.ops.eager import EagerTensor
from minigraph.ops.effects import control_dependencies
from minigraph.ops.replay import replay
from minigraph.support import nest
from minigraph.support.locations import Location
from minigraph.tracing.spec import TensorSpec


class FuncGraph(Graph):
    """The graph of a trace. Tensors and variables from outside become extra placeholders."""

    is_function = True
    advice_on_if = (
        "TensorFlow would use AutoGraph to rewrite this `if` or `while`; minigraph has none. Write "
        "`tf.cond(x > 0, lambda: when_true, lambda: when_false)` or `tf.while_loop` yourself."
    )

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self.captures: dict[int, tuple[Any, Tensor]] = {}
        self.variables_made: list[Location] = []

    def add(
        self, definition: OpDef, name: str, inputs: tuple[Tensor, ...], attrs: Any
    ) -> Operation:
        if self.finalized:
            raise self._out_of_scope(inputs[-1].op if inputs else None)
        return super().add(definition, name, inputs, attrs)

    def _out_of_scope(self, op: Operation | None) -> TypeError:
        problem = f"A tensor is out of scope: it belongs to a finished trace of {self.name}."
        return TypeError(explain(problem, op, "Return it from the function, and use the result."))

    def capture(self, outside: Any) -> Tensor:
        if id(outside) not in self.captures:
            if type(outside) is Tensor and outside.graph.is_function and outside.graph.finalized:
                raise cast(FuncGraph, outside.graph)._out_of_scope(outside.op)
            variable = getattr(outside, "variable", None)
            name = "capture" if variable is None else variable.name.partition(":")[0]
            with self.as_default(), self.using(body=None, control_inputs=[], scope=""):
                inside = PLACEHOLDER(name=name, dtype=outside.dtype, shape=outside.dims)
            if variable is not None:
                inside = inside.op.outputs[0] = Handle(inside.op, 0, inside.dtype, inside.dims)
                inside.variable = variable
            self.captures[id(outside)] = outside, inside
        return self.captures[id(outside)][1]


class ConcreteFunction:
    """One trace: the graph that a function built for arguments of certain shapes and dtypes."""

    def __init__(self, function: Callable[..., Any], arguments: inspect.BoundArguments) -> None:
        self.name = getattr(function, "__name__", "function")
        self.graph = FuncGraph(self.name)
        self.inputs: list[Tensor] = []
        self._arguments = arguments
        tapes, defaults.tapes = defaults.tapes, []  # an outer tape sees the calls, not the tracing
        try:
            with self.graph.as_default():
                self.structured_outputs = self._trace(function, arguments)
        finally:
            defaults.tapes = tapes
            self.graph.finalize()
        self.outputs = [each for each in nest.flatten(self.structured_outputs) if each is not None]
        self.captured_inputs = [outside for outside, _ in self.graph.captures.values()]
        self._fed = self.inputs + [inside for _, inside in self.graph.captures.values()]
        # Whatever has an effect runs, used or not, and in the order in which it was written.
        effects = [op for op in self.graph.get_operations() if not op.body and has_effect(op)]
        self._plan = Plan({}, [*self.outputs, *effects], frozenset(self._fed))

    def _trace(self, function: Callable[..., Any], arguments: inspect.BoundArguments) -> Any:
        def stand_in(name: str, leaf: Any) -> Any:
            if not isinstance(leaf, Tensor | TensorSpec):
                return leaf
            self.inputs.append(PLACEHOLDER(name=name, dtype=leaf.dtype, shape=leaf.shape.sizes))
            return self.inputs[-1]

        traced = arguments.signature.bind_partial()
        for name, value in arguments.arguments.items():
            traced.arguments[name] = nest.map_leaves(functools.partial(stand_in, name), value)
        return nest.map_leaves(
            lambda leaf: (
                None if leaf is None or isinstance(leaf, Operation) else as_tensors([leaf])[0]
            ),
            function(*traced.args, **traced.kwargs),
        )

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        given = self._arguments.signature.bind_partial(*args, **kwargs).arguments
        tensors = []
        for name, model in self._arguments.arguments.items():
            leaves = nest.flatten_like(model, given.get(name, model))
            for traced, leaf in zip(nest.flatten(model), leaves, strict=True):
                if isinstance(traced, Tensor | TensorSpec):
                    tensors.append(_fitted(leaf, traced))
        return self.call_with(tensors)

    def call_with(self, tensors: Sequence[Any]) -> Any:
        """Call the trace with one tensor for each of its `inputs`."""
        inputs = [*tensors, *self.captured_inputs]
        if executing_eagerly() and not defaults.tapes:
            results = self._run([tensor.value for tensor in inputs])
        else:
            results = self._inline(inputs)
        remaining = iter(results)
        return nest.map_leaves(
            lambda leaf: leaf if leaf is None else next(remaining), self.structured_outputs
        )

    def _run(self, values: Sequence[Any]) -> list[Tensor]:
        with Call(None, self.graph, self.outputs) if hooks.active else nullcontext() as call:
            if call:
                call.feeds = dict(zip(self._fed, values, strict=True))
                call.use(self._plan)
            results = self.compute(values)
            if call:
                call.result = results
        return [
            EagerTensor(value, out.dtype) for value, out in zip(results, self.outputs, strict=True)
        ]

    @np.errstate(all="ignore")
    def compute(self, values: Sequence[Any]) -> list[Any]:
        """Arrays for `outputs`, from arrays for `inputs` and then `captured_inputs`."""
        plan = self._plan
        plan.used = True
        computed = execute(plan, dict(zip(self._fed, values, strict=True)))
        return [computed[plan.slots[output]] for output in self.outputs]

    def _inline(self, inputs: Sequence[Any]) -> list[Tensor]:
        """Repeat the operations one by one, for the graph being built or the tape recording."""
        with op_scope(self.name.strip("<>")):
            known = dict(zip(self._fed, inputs, strict=True))
            if executing_eagerly() or (defaults.graphs and defaults.graphs[-1].is_function):
                known = replay(self._plan.ops, known)
                return [known[output] for output in self.outputs]
            return self._inline_in_order(known)

    def _inline_in_order(self, known: dict[Tensor, Any]) -> list[Tensor]:
        """An ordinary graph knows no program order, so control dependencies must spell it out."""
        graph = get_default_graph()
        last: list[Operation] = []
        for op in self._plan.ops:
            touches_state = has_effect(op) or any(type(tensor) is Handle for tensor in op.inputs)
            with control_dependencies(last if touches_state else []):
                replay([op], known)
            last = graph.get_operations()[-1:] if touches_state else last
        with control_dependencies(last):
            return [identity(known[output]) for output in self.outputs]


def _fitted(value: Any, wanted: Any) -> Tensor:
    spec = TensorSpec.from_tensor(wanted)
    if isinstance(value, TensorSpec):
        raise TypeError(f"Binding inputs to tf.function failed: an argument for {spec} is missing.")
    tensor = convert_to_tensor(value, dtype_hint=spec.dtype)
    if not spec.is_compatible_with(tensor):
        found = TensorSpec.from_tensor(tensor)
        raise TypeError(f"Binding inputs to tf.function failed: can not cast {found} to {spec}.")
    return tensor
