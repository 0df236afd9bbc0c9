"""The graph: operations in the order they were made, each under a name of its own."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from types import SimpleNamespace
from typing import Any, ClassVar

from minigraph.core.context import defaults, pushed
from minigraph.core.errors import explain
from minigraph.core.hooks import emit, listeners
from minigraph.core.operation import Body, OpDef, Operation
from minigraph.core.tensor import Tensor

_VALID_NAME = re.compile(r"[^\s:\x00-\x1f^][^\s:\x00-\x1f]*")


class Graph:
    """A program as data. Building one computes nothing."""

    is_function = False  # True for the trace of a tf.function, whose updates keep their order
    advice_on_if = "Write tf.cond for `if` and tf.while_loop for `while`, or sess.run it first."

    # The engine cannot draw. The top-level package hands it these two functions.
    display: ClassVar[Callable[["Graph"], object]]
    draw_svg: ClassVar[Callable[["Graph"], str]]

    def __init__(self) -> None:
        self._ops: dict[str, Operation] = {}
        self._name_counts: dict[str, int] = {}
        self._collections: dict[str, list[Any]] = {}
        self.finalized = False
        self.seed: int | None = None
        # What the enclosing `with` blocks pass on to each new node.
        self.scope = ""
        self.control_inputs: list[Operation] = []
        self.device_name = ""
        self.body: Body | None = None
        emit(listeners.on_graph_created, self)

    def add(
        self, definition: OpDef, name: str, inputs: tuple[Tensor, ...], attrs: dict[str, Any]
    ) -> Operation:
        """Make a node. Its inputs exist already, so a graph can never contain a cycle."""
        if name in self._ops:  # a name like "mul/y" is derived from another, not reserved
            name = f"{name}_{len(self._ops)}"
        op = Operation(self, definition, name, inputs, attrs)
        if self.finalized:
            advice = "Build it before calling finalize(), outside the loop that runs the graph."
            raise RuntimeError(explain("Graph is finalized and cannot be modified.", op, advice))
        for tensor in inputs:
            self._connect(tensor.op, op)
        for earlier in op.control_inputs:
            self._connect(earlier, op)
        if definition.updates and not self.is_function:
            op.stage += 1
        op.index = len(self._ops)
        self._ops[name] = op
        if self.body:
            self.body.ops.append(op)
        if listeners.on_op_created:
            emit(listeners.on_op_created, op)
        return op

    def _connect(self, earlier: Operation, op: Operation) -> None:
        if earlier.graph is not self:
            problem = f"'{earlier.name}' must be from the same graph as '{op.name}'."
            raise ValueError(explain(problem, earlier, "Build both under the same default graph."))
        body = self.body
        while earlier.body is not body:
            if body is None:
                problem = f"Cannot use '{earlier.name}' outside its branch or loop."
                raise ValueError(explain(problem, earlier, "Return it, and use the result."))
            body = body.parent
        # Updates get odd stages and all else even ones. A plan runs stage by stage, so whatever
        # does not wait for an update reads the variables before they change.
        if earlier.stage >= op.stage:
            op.stage = earlier.stage + earlier.stage % 2

    def unique_name(self, name: str) -> str:
        """`name` inside the current scope, with a suffix if it is taken. "a/b/" means just a/b."""
        if not name.isidentifier() and not _VALID_NAME.fullmatch(name):
            raise ValueError(f"{name!r} is not a valid node name. Leave out spaces and colons.")
        if name[-1] == "/":
            return name[:-1]
        unique = name = self.scope + name
        counts, key = self._name_counts, name.lower()
        while unique.lower() in counts:
            unique = f"{name}_{counts[key]}"
            counts[key] += 1
        counts[unique.lower()] = 1
        return unique

    @contextmanager
    def using(self, **settings: Any) -> Iterator[Any]:
        """Change what new nodes get inside a `with` block. Its `as` receives the name scope."""
        before = {name: getattr(self, name) for name in settings}
        vars(self).update(settings)
        try:
            yield self.scope
        finally:
            vars(self).update(before)

    def name_scope(self, name: str | None) -> AbstractContextManager[str]:
        return self.using(scope=self.unique_name(name) + "/" if name else "")

    def device(self, name: str | None) -> AbstractContextManager[str]:
        return self.using(device_name=str(name or ""))

    def control_dependencies(self, earlier: Iterable[Any] | None) -> AbstractContextManager[str]:
        """Nodes made in the block wait for `earlier`. None lifts the waits of outer blocks."""
        if earlier is None:
            return self.using(control_inputs=[])
        ops = [getattr(item, "op", item) for item in earlier]
        if not all(isinstance(op, Operation) for op in ops):
            raise TypeError(f"Control input must be Operation or Tensor, but got {ops}.")
        return self.using(control_inputs=list(dict.fromkeys(self.control_inputs + ops)))

    def as_default(self) -> AbstractContextManager["Graph"]:
        return pushed(defaults.graphs, self)

    def finalize(self) -> None:
        """Refuse new nodes from now on, which catches a graph that grows by accident."""
        self.finalized = True

    @property
    def version(self) -> int:
        """The number of operations. Nodes are never removed, so it tells a graph's age."""
        return len(self._ops)

    def get_operations(self) -> list[Operation]:
        return list(self._ops.values())

    def get_operation_by_name(self, name: str) -> Operation:
        if ":" in name:
            raise ValueError(f"The name '{name}' refers to a Tensor, not an Operation.")
        if name not in self._ops:
            raise KeyError(f"The name '{name}' refers to an Operation not in the graph.")
        return self._ops[name]

    def get_tensor_by_name(self, name: str) -> Tensor:
        op_name, _, index = name.partition(":")
        if not index.isdecimal():
            raise ValueError(f"The name '{name}' is no Tensor's. These look like '{op_name}:0'.")
        if op_name not in self._ops or int(index) >= len(self._ops[op_name].outputs):
            raise KeyError(f"The name '{name}' refers to a Tensor which does not exist.")
        return self._ops[op_name].outputs[int(index)]

    def as_graph_element(self, item: Any) -> Any:
        """The tensor or operation that a name or a variable stands for."""
        if isinstance(item, str):
            return (self.get_tensor_by_name if ":" in item else self.get_operation_by_name)(item)
        return getattr(item, "handle", item)

    def add_to_collection(self, name: str, value: Any) -> None:
        self.get_collection_ref(name).append(value)

    def get_collection_ref(self, name: str) -> list[Any]:
        return self._collections.setdefault(name, [])

    def get_collection(self, name: str, scope: str | None = None) -> list[Any]:
        items = self._collections.get(name, [])
        return [item for item in items if not scope or re.match(scope, getattr(item, "name", ""))]

    def as_graph_def(self, add_shapes: bool = False) -> SimpleNamespace:
        """In place of TensorFlow's protobuf: `node` lists the name, op and input of each node."""
        return SimpleNamespace(node=[op.node_def for op in self._ops.values()], graph=self)

    def _repr_mimebundle_(self, **_: object) -> object:
        """What a notebook shows for a graph."""
        return Graph.display(self)


def get_default_graph() -> Graph:
    """The graph that new operations join."""
    if defaults.graphs:
        return defaults.graphs[-1]
    if defaults.graph is None:
        defaults.change("graph", Graph())
    return defaults.graph


def reset_default_graph() -> None:
    """Start again with an empty default graph."""
    if defaults.graphs:
        raise AssertionError("Do not use tf.reset_default_graph() to clear nested graphs.")
    defaults.change("graph", None)
