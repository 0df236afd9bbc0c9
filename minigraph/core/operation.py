"""Operations: the nodes of the graph."""

from collections.abc import Callable
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from minigraph.core.context import run_in_default_session
from minigraph.core.errors import ShapeError, explain
from minigraph.core.tensor import Tensor
from minigraph.support.locations import Located, user_location

if TYPE_CHECKING:
    from minigraph.core.fetches import FeedDict
    from minigraph.core.graph import Graph
    from minigraph.core.session import Session


@dataclass(eq=False)
class OpDef:
    """What all operations of one type share."""

    type: str
    # kernel(*arrays, **attrs) computes the result: one array, or a list for several outputs.
    kernel: Callable[..., Any]
    # rule(*tensors, **attrs) predicts it: (dtype, dims), or a list of these.
    rule: Callable[..., Any]
    # Running it twice is not the same as running it once.
    stateful: bool = False
    # It changes the variable that is its first input.
    updates: bool = False
    # Its result is always a new array, never an input or a view of one.
    fresh: bool = False
    # new_state(**attrs) makes what a session keeps for the node. The kernel gets it first.
    new_state: Callable[..., object] | None = None


@dataclass(eq=False)
class Body:
    """The nodes of a branch or a loop, which run only when the node that owns them says so."""

    label: str
    parent: "Body | None"
    owner: Any = None  # the If or While operation, once the body is complete
    ops: list["Operation"] = field(default_factory=list)
    parameters: list[Tensor] = field(default_factory=list)
    outputs: list[Tensor] = field(default_factory=list)
    effects: list["Operation"] = field(default_factory=list)  # run too, though nothing uses them
    exported: dict[Tensor, Tensor] = field(default_factory=dict)  # extra outputs, for gradients

    @property
    def depth(self) -> int:
        """1 for a body that is inside no other."""
        depth, outer = 1, self.parent
        while outer:
            depth, outer = depth + 1, outer.parent
        return depth

    @property
    def fetches(self) -> list["Tensor | Operation"]:
        """The fetches of one pass through the body."""
        return [*self.outputs, *self.effects]


class Operation(Located):
    """One node: it takes the tensors `inputs` and makes the tensors `outputs`.

    >>> op = (tf.constant(3.0, name="three") * 2.0).op
    >>> op.type, [tensor.name for tensor in op.inputs], [tensor.name for tensor in op.outputs]
    ('Mul', ['three:0', 'mul/y:0'], ['mul:0'])
    """

    __slots__ = (
        "attrs",
        "body",
        "control_inputs",
        "definition",
        "device",
        "graph",
        "has_list_output",
        "index",
        "inputs",
        "is_update",
        "location",
        "name",
        "outputs",
        "type",
        "updates_before",
    )

    def __init__(
        self,
        graph: "Graph",
        definition: OpDef,
        name: str,
        inputs: tuple[Tensor, ...],
        attrs: dict[str, Any],
    ) -> None:
        self.graph = graph
        self.definition = definition
        self.type = definition.type
        self.name = name
        self.inputs = inputs
        self.attrs = attrs
        self.location = user_location(ours=2)
        self.control_inputs = graph.control_inputs  # these must run first, but hand nothing over
        self.device = graph.device_name
        self.body = graph.body
        self.is_update = definition.updates  # it changes a variable
        # The graph sets these two when it takes the node.
        self.index = 0  # its place in the order of creation
        self.updates_before = 0  # the most updates on a path to it; see `plan.in_running_order`
        try:
            predicted = definition.rule(*inputs, **attrs)
        except ValueError as error:
            shapes = ", ".join(str(tensor.shape) for tensor in inputs)
            advice = f"Its inputs have the shapes {shapes}: check them against what it expects."
            if isinstance(error, ShapeError):
                advice = error.advice
            raise ValueError(explain(str(error), self, advice)) from None
        self.has_list_output = isinstance(predicted, list)  # as tf.split has, or tf.group with []
        if self.has_list_output:
            self.outputs = [Tensor(self, index, *each) for index, each in enumerate(predicted)]
        else:
            self.outputs = [Tensor(self, 0, predicted[0], predicted[1])]

    @property
    def bodies(self) -> tuple[Body, ...]:
        return self.attrs.get("bodies", ())

    @property
    def node_def(self) -> SimpleNamespace:
        inputs = [tensor.name.removesuffix(":0") for tensor in self.inputs]
        inputs += [f"^{op.name}" for op in self.control_inputs]
        return SimpleNamespace(name=self.name, op=self.type, input=inputs, device=self.device)

    def values(self) -> tuple[Tensor, ...]:
        return tuple(self.outputs)

    def get_attr(self, name: str) -> Any:
        if name not in self.attrs:
            raise ValueError(f"Operation '{self.name}' has no attr named '{name}'.")
        return self.attrs[name]

    def run(self, feed_dict: "FeedDict | None" = None, session: "Session | None" = None) -> None:
        """Short for `session.run(self, feed_dict)`."""
        run_in_default_session(self, feed_dict, session)

    def __repr__(self) -> str:
        return f"<tf.Operation '{self.name}' type={self.type}>"
