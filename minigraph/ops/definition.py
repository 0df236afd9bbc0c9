"""What it takes to define an operation. One definition serves graphs, eager calls and gradients.

    MUL = Definition(
        "Mul", "x y", np.multiply, broadcast, NUMBERS,
        gradient=lambda grad, out, x, y: (grad * y, grad * x),
    )

`MUL(a, b)` then adds a node to the graph or, in eager mode, computes the product.
"""

from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from minigraph.core import dtypes
from minigraph.core.context import defaults
from minigraph.core.dtypes import DType
from minigraph.core.errors import InvalidArgumentError
from minigraph.core.graph import Graph
from minigraph.core.operation import OpDef
from minigraph.core.tensor import Tensor, builders
from minigraph.ops.convert import Value, captured, graph_for, shared_dtype, to_tensor
from minigraph.ops.eager import EagerTensor
from minigraph.ops.literals import NO_CONVERSION
from minigraph.support.locations import quote_location, user_location

FLOATS = (dtypes.float16, dtypes.float32, dtypes.float64)
SIGNED = (*FLOATS, dtypes.int8, dtypes.int16, dtypes.int32, dtypes.int64)
NUMBERS = (*SIGNED, dtypes.uint8, dtypes.uint16)
INTEGERS = tuple(dtype for dtype in NUMBERS if dtype.is_integer)
BOOLS = (dtypes.bool_,)
ANYTHING = (*NUMBERS, *BOOLS, dtypes.string, dtypes.resource)

# What stateful operations keep between eager calls, as a session does between runs.
eager_state: dict[Any, Any] = {}


class EagerCall(NamedTuple):
    """An eager operation as a `GradientTape` remembers it. These fields match `Operation`'s."""

    definition: "Definition"
    inputs: Sequence[Tensor]
    outputs: list[Tensor]
    attrs: dict[str, Any]
    has_list_output: bool


class Definition(OpDef):
    """An operation type that can be called.

    `inputs` names the inputs, which must share one dtype out of `accepts`. A suffix makes an
    exception: ":int" (indices, shapes), ":bool", ":any", or ":handle" (a variable itself, not its
    value). "*" after the last name allows any number of that input.

    `gradient(grad, out, *inputs, **attrs)` turns the gradient of the output into one for each
    input, and may leave out those at the end that have none. For an operation with several
    outputs, `grad` and `out` are lists. With no `gradient`, none flows through.
    """

    def __init__(
        self,
        type: str,
        inputs: str,
        kernel: Callable[..., Any],
        rule: Callable[..., Any],
        accepts: Collection[DType] | None = None,
        gradient: Callable[..., Any] | None = None,
        **options: Any,
    ) -> None:
        super().__init__(type, kernel, rule, **options)
        self.accepts = dict.fromkeys(accepts or ANYTHING)
        self.gradient = gradient
        self.fresh |= isinstance(kernel, np.ufunc)
        self.parameters = [text.partition(":")[::2] for text in inputs.replace("*", "").split()]
        self.is_variadic = "*" in inputs
        builders.setdefault(type, self)

    def __call__(self, *values: Value, name: str | None = None, **attrs: Any) -> Any:
        graph = graph_for(values)
        if graph is None:
            return self._compute(self._tensors(values, None, self.type), attrs)
        name = graph.unique_name(name or self.type)
        op = graph.add(self, name, self._tensors(values, graph, name), attrs)
        for tape in defaults.tapes:
            tape.record(op)
        return (list(op.outputs) or op) if op.has_list_output else op.outputs[0]

    @np.errstate(all="ignore")
    def _compute(self, inputs: Sequence[Any], attrs: dict[str, Any]) -> Any:
        arguments = [tensor.value for tensor in inputs]
        if self.new_state:
            key = (self, *attrs.values())
            if key not in eager_state:
                eager_state[key] = self.new_state(**attrs)
            arguments.insert(0, eager_state[key])
        try:
            predicted = self.rule(*inputs, **attrs)
            result = self.kernel(*arguments, **attrs)
        except (ValueError, IndexError) as error:
            shapes = " vs. ".join(str(list(tensor.dims)) for tensor in inputs)
            raise InvalidArgumentError(None, None, f"{error}: {shapes} [Op:{self.type}]") from None
        several = type(predicted) is list
        pairs = zip(result or (), predicted, strict=True) if several else [(result, predicted)]
        outputs: list[Tensor] = [EagerTensor(value, dtype) for value, (dtype, _) in pairs]
        for tape in defaults.tapes:
            tape.record(EagerCall(self, inputs, outputs, attrs, several))
        return (outputs or None) if several else outputs[0]

    def _tensors(
        self, values: Sequence[Value], graph: Graph | None, name: str
    ) -> tuple[Tensor, ...]:
        """The inputs as tensors of the right dtypes. Plain values become constants "name/input"."""
        parameters = self._parameters_for(len(values)) if self.is_variadic else self.parameters
        dtype = None
        tensors: list[Tensor] = []
        try:
            for position, value in enumerate(values):
                label, kind = parameters[position]
                if kind:
                    value = _special_input(value, kind, graph, f"{name}/{label}/")
                    dtype = dtype or (value.dtype if kind == "handle" else None)
                    tensors.append(value)
                    continue
                if type(value) is not Tensor or value.op.graph is not graph:
                    wanted = dtype or self._shared_dtype(values, parameters)
                    value = to_tensor(value, wanted, graph, f"{name}/{label}/", values)
                if dtype is None and value.dtype in self.accepts:
                    dtype = value.dtype
                elif value.dtype is not dtype:
                    problem = self._dtype_problem(label, value.dtype, dtype)
                    raise TypeError(problem) if graph else InvalidArgumentError(None, None, problem)
                tensors.append(value)
        except (TypeError, ValueError) as error:
            problem, _, advice = str(error).partition("\n")
            place = f"Node '{name}' ({self.type}) was made at {quote_location(user_location())}"
            raise type(error)(f"{problem}\n  {place}\n{advice}".rstrip()) from None
        return tuple(tensors)

    def _parameters_for(self, count: int) -> list[tuple[str, ...]]:
        *fixed, (label, kind) = self.parameters
        return [*fixed, *((f"{label}_{index}", kind) for index in range(count - len(fixed)))]

    def _shared_dtype(self, values: Sequence[Value], parameters: Sequence[Any]) -> DType | None:
        return shared_dtype(
            [v for v, (_, kind) in zip(values, parameters, strict=True) if not kind]
        )

    def _dtype_problem(self, label: str, found: DType, earlier: DType | None) -> str:
        if earlier:
            first = next(name for name, kind in self.parameters if kind in ("", "handle"))
            return (
                f"Input '{label}' of '{self.type}' Op has type {found.name} that does not match "
                f"type {earlier.name} of argument '{first}'.\n  {NO_CONVERSION}"
            )
        return (
            f"Value passed to parameter '{label}' has DataType {found.name} not in list of allowed "
            f"values: {', '.join(dtype.name for dtype in self.accepts)}\n  {NO_CONVERSION}"
        )


def _special_input(value: Value, kind: str, graph: Graph | None, name: str) -> Tensor:
    if kind == "handle":
        handle = getattr(value, "handle", value)
        if getattr(handle, "variable", None) is None:
            raise TypeError(f"Only a tf.Variable can be assigned to, and {value!r} is none.")
        return captured(handle, graph)
    hint = dtypes.bool_ if kind == "bool" else None
    if kind == "int" and isinstance(value, list | tuple) and not value:
        hint = dtypes.int32
    tensor = to_tensor(value, hint, graph, name)
    if (kind == "int" and not tensor.dtype.is_integer) or (hint and tensor.dtype is not hint):
        label = name.split("/")[-2]
        raise TypeError(f"'{label}' must be of type {kind}, but has type {tensor.dtype.name}.")
    return tensor
