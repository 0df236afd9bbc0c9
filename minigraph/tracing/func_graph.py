"""The graph that a traced function builds."""

from typing import Any, cast

from minigraph.core.errors import explain
from minigraph.core.graph import Graph
from minigraph.core.operation import OpDef, Operation
from minigraph.core.tensor import Handle, Tensor
from minigraph.ops.creation import PLACEHOLDER
from minigraph.support.locations import Location


class FuncGraph(Graph):
    """The graph of a trace. Tensors and variables from outside become extra placeholders."""

    is_function = True

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self.captures: dict[int, tuple[Any, Tensor]] = {}
        self.variables_made: list[Location] = []
        self.advice_on_if = (
            "AutoGraph is off here. Write `tf.cond(x > 0, lambda: when_true, lambda: when_false)` "
            "for an `if`, and tf.while_loop for a `while`."
        )

    def add(
        self, definition: OpDef, name: str, inputs: tuple[Tensor, ...], attrs: Any
    ) -> Operation:
        if self.finalized:
            raise self.out_of_scope(inputs[-1].op if inputs else None)
        return super().add(definition, name, inputs, attrs)

    def out_of_scope(self, op: Operation | None) -> TypeError:
        problem = f"A tensor is out of scope: it belongs to a finished trace of {self.name}."
        return TypeError(explain(problem, op, "Return it from the function, and use the result."))

    def capture(self, outside: Any) -> Tensor:
        if id(outside) not in self.captures:
            if type(outside) is Tensor and outside.graph.is_function and outside.graph.finalized:
                raise cast(FuncGraph, outside.graph).out_of_scope(outside.op)
            variable = getattr(outside, "variable", None)
            name = "capture" if variable is None else variable.name.partition(":")[0]
            with self.as_default(), self.using(body=None, control_inputs=[], scope=""):
                inside = PLACEHOLDER(name=name, dtype=outside.dtype, shape=outside.dims)
            if variable is not None:
                inside = inside.op.outputs[0] = Handle(inside.op, 0, inside.dtype, inside.dims)
                inside.variable = variable
            self.captures[id(outside)] = outside, inside
        return self.captures[id(outside)][1]

    def __str__(self) -> str:
        return f"FuncGraph(name={self.name}, id={id(self)})"
