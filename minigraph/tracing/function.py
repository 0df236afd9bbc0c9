"""`tf.function`: find the trace that fits a call, or make one."""

import functools
import inspect
import threading
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from minigraph.core.hooks import emit, listeners
from minigraph.core.tensor import Tensor
from minigraph.ops.convert import convert_to_tensor
from minigraph.ops.variables import Variable
from minigraph.support import nest
from minigraph.support.locations import quote_location
from minigraph.tracing.spec import TensorSpec
from minigraph.tracing.trace import ConcreteFunction


def _signature_of(value: Any, tensors: list[Any]) -> Any:
    """What two calls must share to share a trace. The tensors found are added to `tensors`."""
    if isinstance(value, Tensor | TensorSpec):
        tensors.append(value)
        return value.dtype, value.dims if isinstance(value, Tensor) else value.shape.sizes
    if isinstance(value, dict):
        return dict, *((key, _signature_of(part, tensors)) for key, part in value.items())
    if isinstance(value, list | tuple):
        return type(value), *(_signature_of(part, tensors) for part in value)
    # A Python value is built into the graph as it is, so each new one needs a new trace.
    hashable = isinstance(value, Hashable) and not isinstance(value, Variable)
    return type(value), value if hashable else id(value)


def _normalised(value: Any) -> Any:
    """An argument with tensors for its arrays, and its dicts in one order."""
    if type(value) is dict:
        return {key: _normalised(value[key]) for key in sorted(value, key=str)}
    if type(value) in (list, tuple):
        return type(value)(map(_normalised, value))
    return convert_to_tensor(value) if isinstance(value, np.ndarray | np.generic) else value


class Function:
    """A Python function together with its traces, one for each signature seen so far."""

    def __init__(self, python_function: Callable[..., Any], input_signature: Any = None) -> None:
        functools.update_wrapper(self, python_function)
        self.python_function, self.input_signature = python_function, input_signature
        self._parameters = inspect.signature(python_function)
        self._traces: dict[Any, ConcreteFunction] = {}
        self._tracing = threading.RLock()

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self.input_signature is not None:
            return self.get_concrete_function()(*args, **kwargs)
        trace, tensors = self._trace_for(args, kwargs)
        return trace.call_with(tensors)

    def get_concrete_function(self, *args: Any, **kwargs: Any) -> ConcreteFunction:
        """The trace for arguments like these, which may be TensorSpecs. It has the `graph`."""
        if self.input_signature is not None:
            args, kwargs = tuple(self.input_signature), {}
        return self._trace_for(args, kwargs)[0]

    def _trace_for(
        self, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> tuple[ConcreteFunction, list[Any]]:
        arguments = self._parameters.bind(*args, **kwargs)
        arguments.apply_defaults()
        for name, value in arguments.arguments.items():
            arguments.arguments[name] = _normalised(value)
        tensors: list[Any] = []
        key = _signature_of(arguments.arguments, tensors)
        with self._tracing:
            if key not in self._traces:
                self._traces[key] = self._new_trace(arguments)
        return self._traces[key], tensors

    def _new_trace(self, arguments: inspect.BoundArguments) -> ConcreteFunction:
        for (
            name,
            value,
        ) in arguments.arguments.items():  # the trace should not keep big values alive
            arguments.arguments[name] = nest.map_leaves(_as_spec, value)
        trace = ConcreteFunction(self.python_function, arguments)
        if trace.graph.variables_made and not self._traces:
            # As TensorFlow does, trace again: a function may make variables on its first call.
            trace = ConcreteFunction(self.python_function, arguments)
        if trace.graph.variables_made:
            raise ValueError(
                "tf.function only supports singleton tf.Variables created on the first call."
                f"\n  A new one was made at {quote_location(trace.graph.variables_made[0])}"
                "\n  Make the variable once, outside the function."
            )
        emit(listeners.on_trace, self, trace.graph)
        return trace

    def experimental_get_tracing_count(self) -> int:
        return len(self._traces)

    def __get__(self, instance: Any, owner: Any = None) -> "Function":
        """As a method, each instance gets its own traces."""
        if instance is None:
            return self
        methods = vars(instance).setdefault("_traced_methods", {})
        if self not in methods:
            methods[self] = Function(self.python_function.__get__(instance), self.input_signature)
        return methods[self]


def _as_spec(leaf: Any) -> Any:
    return TensorSpec.from_tensor(leaf) if isinstance(leaf, Tensor) else leaf


def function(
    func: Callable[..., Any] | None = None,
    input_signature: Any = None,
    autograph: bool = True,
    jit_compile: bool | None = None,
    reduce_retracing: bool = False,
) -> Any:
    """Make `func` run as a graph: `@tf.function` or `@tf.function(input_signature=...)`."""
    if func is None:
        return functools.partial(Function, input_signature=input_signature)
    return Function(func, input_signature)
