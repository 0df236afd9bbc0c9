"""What it takes to define an operation. One definition serves graphs, eager calls and gradients."""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from minigraph.core import dtypes
from minigraph.core.context import defaults
from minigraph.core.dtypes import DType
from minigraph.core.errors import InvalidArgumentError, ShapeError
from minigraph.core.graph import Graph
from minigraph.core.operation import OpDef
from minigraph.core.tensor import Tensor
from minigraph.ops.convert import Value, captured, graph_for, shared_dtype, to_tensor
from minigraph.ops.eager import EagerTensor
from minigraph.ops.literals import NO_CONVERSION
from minigraph.ops.rules import Spec
from minigraph.support.locations import quote_location, user_location

FLOATS = (dtypes.float16, dtypes.float32, dtypes.float64)
SIGNED = (*FLOATS, dtypes.int8, dtypes.int16, dtypes.int32, dtypes.int64)
NUMBERS = (*SIGNED, dtypes.uint8, dtypes.uint16)
INTEGERS = tuple(dtype for dtype in NUMBERS if dtype.is_integer)
BOOLS = (dtypes.bool_,)
ANYTHING: tuple[DType, ...] = ()  # an empty list of dtypes sets no limit

# What a gradient function returns: one for each input, or None for an input that gets none.
Gradients = Sequence[Tensor | None]

# What stateful operations keep between eager calls, as a session does between runs.
eager_state: dict[Hashable, object] = {}


@dataclass(frozen=True)
class Input:
    """One input of an operation."""

    name: str
    # The dtypes it may have. With None, it shares one dtype with the other such inputs.
    dtypes: Collection[DType] | None = None
    repeated: bool = False  # the last input may be given any number of times
    is_variable: bool = False  # the kernel gets the variable's Cell, not its value
    passes_variable: bool = False  # it may be a variable's handle, which is then not read


class EagerCall(NamedTuple):
    """An eager operation as a `GradientTape` remembers it. These fields match `Operation`'s."""

    definition: "Definition"
    inputs: Sequence[Tensor]
    outputs: list[Tensor]
    attrs: dict[str, Any]
    has_list_output: bool


class Definition(OpDef):
    """A type of operation. Calling it adds a node to the graph or, in eager mode, computes it.

    >>> CUBE = Definition(
    ...     "Cube",
    ...     inputs=["x"],
    ...     accepts=FLOATS,
    ...     kernel=lambda x: x**3,
    ...     rule=lambda x: (x.dtype, x.dims),
    ...     gradient=lambda grad, out, x: [grad * 3 * x * x],
    ... )
    >>> x = tf.constant(2.0)
    >>> tf.Session().run([CUBE(x), tf.gradients(CUBE(x), x)])
    [np.float32(8.0), [np.float32(12.0)]]

    `inputs` are names, or `Input`s where more must be said. They share one dtype out of `accepts`.
    Keyword arguments of the call become the node's `attrs`. `OpDef` describes `kernel`, `rule` and
    the flags.

    `gradient(grad, out, *inputs, **attrs)` turns the gradient of the output into one for each
    input, and may leave out those at the end that have none. For an operation with several
    outputs, `grad` and `out` are lists. With no `gradient`, none flows through.
    """

    def __init__(
        self,
        type: str,
        inputs: Sequence[str | Input],
        kernel: Callable[..., object],
        rule: Callable[..., Spec | list[Spec]],
        accepts: Collection[DType] = ANYTHING,
        gradient: Callable[..., Gradients] | None = None,
        *,
        stateful: bool = False,
        updates: bool = False,
        fresh: bool = False,
        new_state: Callable[..., object] | None = None,
    ) -> None:
        fresh = fresh or isinstance(kernel, np.ufunc)
        super().__init__(type, kernel, rule, stateful, updates, fresh, new_state)
        self.inputs = [Input(each) if isinstance(each, str) else each for each in inputs]
        self.accepts = dict.fromkeys(accepts)  # quick to search, and in order for messages
        self.gradient = gradient

    def __call__(self, *values: Value, name: str | None = None, **attrs: Any) -> Any:
        """The output tensor, a list if there are several, or the operation if there is none."""
        graph = graph_for(values)
        if graph is None:
            return self._compute(self._as_tensors(values, None, self.type), attrs)
        name = graph.unique_name(name or self.type)
        op = graph.add(self, name, self._as_tensors(values, graph, name), attrs)
        for tape in defaults.tapes:
            tape.record(op)
        if op.has_list_output:
            return list(op.outputs) or op
        return op.outputs[0]

    @np.errstate(all="ignore")
    def _compute(self, inputs: Sequence[Any], attrs: dict[str, Any]) -> Any:
        """Run the kernel now, on eager tensors."""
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
            problem = f"{str(error).rstrip('.')}: {shapes} [Op:{self.type}]"
            if isinstance(error, ShapeError):
                problem += f"\n  {error.advice}"
            raise InvalidArgumentError(None, None, problem) from None
        several = type(predicted) is list
        pairs = zip(result or (), predicted, strict=True) if several else [(result, predicted)]
        outputs: list[Tensor] = [EagerTensor(value, dtype) for value, (dtype, _) in pairs]
        for tape in defaults.tapes:
            tape.record(EagerCall(self, inputs, outputs, attrs, several))
        return (outputs or None) if several else outputs[0]

    def _as_tensors(
        self, values: Sequence[Value], graph: Graph | None, name: str
    ) -> tuple[Tensor, ...]:
        """The inputs as tensors of the right dtypes. Plain values become constants "name/input"."""
        inputs = self.inputs
        if inputs and inputs[-1].repeated:
            inputs = _written_out(inputs, len(values))
        dtype = None  # the shared one, as soon as an input has settled it
        tensors: list[Tensor] = []
        try:
            for position, value in enumerate(values):
                input = inputs[position]
                if input.is_variable:
                    value = _handle_of(value, graph)
                    dtype = dtype or value.dtype
                elif input.dtypes is not None:
                    value = _with_own_dtype(value, input, graph, name)
                else:
                    if type(value) is not Tensor or value.op.graph is not graph:
                        wanted = dtype or _dtype_to_share(values, inputs)
                        value = to_tensor(value, wanted, graph, f"{name}/{input.name}/", values)
                    if dtype is None and (value.dtype in self.accepts or not self.accepts):
                        dtype = value.dtype
                    elif value.dtype is not dtype:
                        problem = self._dtype_problem(input, value.dtype, dtype)
                        if graph is None:
                            raise InvalidArgumentError(None, None, problem)
                        raise TypeError(problem)
                tensors.append(value)
        except (TypeError, ValueError) as error:
            problem, _, advice = str(error).partition("\n")
            place = f"Node '{name}' ({self.type}) was made at {quote_location(user_location())}"
            raise type(error)(f"{problem}\n  {place}\n{advice}".rstrip()) from None
        return tuple(tensors)

    def _dtype_problem(self, input: Input, found: DType, shared: DType | None) -> str:
        if shared:
            first = next(each for each in self.inputs if each.dtypes is None)
            return (
                f"Input '{input.name}' of '{self.type}' Op has type {found.name} that does not "
                f"match type {shared.name} of argument '{first.name}'.\n  {NO_CONVERSION}"
            )
        return (
            f"Value passed to parameter '{input.name}' has DataType {found.name} not in list of "
            f"allowed values: {', '.join(dtype.name for dtype in self.accepts)}\n  {NO_CONVERSION}"
        )


def _written_out(inputs: Sequence[Input], count: int) -> list[Input]:
    """`count` inputs, with the repeated one as "values_0", "values_1" and so on."""
    *fixed, last = inputs
    return fixed + [replace(last, name=f"{last.name}_{i}") for i in range(count - len(fixed))]


def _dtype_to_share(values: Sequence[Value], inputs: Sequence[Input]) -> DType | None:
    """The dtype that a plain value takes on, such as the 2 in `2 * x`."""
    pairs = zip(values, inputs, strict=True)
    return shared_dtype([v for v, input in pairs if input.dtypes is None and not input.is_variable])


def _handle_of(value: Value, graph: Graph | None) -> Tensor:
    handle = getattr(value, "handle", value)
    if getattr(handle, "variable", None) is None:
        raise TypeError(f"Only a tf.Variable can be assigned to, and {value!r} is none.")
    return captured(handle, graph)


def _with_own_dtype(value: Value, input: Input, graph: Graph | None, name: str) -> Tensor:
    """An input such as a condition or an index, whose dtype is not that of the others."""
    if input.passes_variable and getattr(value, "variable", None) is not None:
        return captured(value, graph)
    hint = None
    if input.dtypes is BOOLS:
        hint = dtypes.bool_
    elif input.dtypes is INTEGERS and isinstance(value, list | tuple) and not value:
        hint = dtypes.int32  # the shape of a scalar
    tensor = to_tensor(value, hint, graph, f"{name}/{input.name}/")
    if input.dtypes and not any(tensor.dtype is each for each in input.dtypes):
        names = "int" if input.dtypes is INTEGERS else " or ".join(d.name for d in input.dtypes)
        raise TypeError(
            f"'{input.name}' must be of type {names}, but has type {tensor.dtype.name}."
        )
    return tensor
