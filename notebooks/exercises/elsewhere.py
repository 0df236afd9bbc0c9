"""Checks for "The same ideas elsewhere"."""

from minigraph.classroom import Attempt, exercise
from minigraph.observe import plan_run
from minigraph.records.graph import GraphRecord, Node, Output

from .shared import expect_count, whole_number

_THE_KITS_WALK = ["minigraph.observe.plan_run", "minigraph.records.plan.plan_for"]


def _random_record(attempt: Attempt) -> GraphRecord:
    """Nodes with two outputs each, and two at the end that `result` does not need."""
    outputs = (Output("float32", ()),) * 2
    nodes = [Node(f"input_{number}", "input", "input", outputs=outputs) for number in range(3)]
    for number in range(attempt.size(6, 30)):
        earlier = [nodes[-1], nodes[whole_number(attempt, 1, len(nodes) - 1)]]
        inputs = tuple(f"{node.name}:{whole_number(attempt, 0, 1)}" for node in earlier)
        nodes.append(Node(f"node_{number}", "add", inputs=inputs, outputs=outputs))
    last = (f"{nodes[-1].name}:1",)
    nodes.append(Node("aside", "sin", inputs=("input_0:0", *last), outputs=outputs))
    nodes.append(Node("result", "sin", inputs=last, outputs=outputs))
    nodes.append(Node("after", "sin", inputs=("result:0",), outputs=outputs))
    return GraphRecord("jax", nodes=nodes)


@exercise(
    hints=[
        "It is the walk of lesson 11, over names: a list to visit, and a set of those seen.",
        "`graph[name]` takes the name of a node or of an output. Its `.name` has no colon.",
    ],
    points=2,
    forbid=_THE_KITS_WALK,
)
def dead_nodes(attempt: Attempt) -> None:
    graph = _random_record(attempt)
    plan = plan_run(graph, "result")
    found = attempt.call(graph, "result")
    attempt.require(
        isinstance(found, set | frozenset | list | tuple) and all(type(n) is str for n in found),
        "not-names",
        "Return a set of the nodes' names.",
    )
    attempt.require(
        set(found) != set(plan.planned), "the-live-nodes", "Those are the nodes that it needs."
    )
    for name in sorted(set(found) - set(plan.pruned)):
        reason = plan.why(name) if name in plan.states else f"`{name}` is not the name of a node."
        attempt.fail("a-needed-node", f"`{name}` is not dead. {reason}")
    for name in sorted(set(plan.pruned) - set(found)):
        attempt.fail("missed-a-dead-node", f"You left out `{name}`. {plan.why(name)}")


@exercise(
    hints=[
        "For each call, write down the shape and the dtype of each argument.",
        "`jax.jit` turns a Python number into a traced value, so its value does not matter.",
    ]
)
def jax_traces(attempt: Attempt) -> None:
    expect_count(
        attempt,
        2,
        {
            "as-tf-function": (4, "That is what tf.function would make. JAX traces numbers too."),
            "every-call-traces": (5, "Some of these calls can use a trace that is there."),
        },
    )
