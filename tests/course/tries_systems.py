"""Tries at lessons 14 to 16."""

from collections import Counter

import numpy as np

import minigraph.compat.v1 as tf
from minigraph.observe import plan_run, record
from minigraph.optimise import fold_constants, remove_identities
from tests.course.tries import EXPLAINED, RIGHT, tried

EXPLAINED["14"] = [
    "plain: 21 nodes ran\noptimising: 12 nodes ran\nSame results: True",
    "x * 0 is [ 0. nan]",
    "1 / (x + 0) is inf, and 1 / x is -inf",
    "not fed: 6.0\nfed: 30.0",
    "fused",
]
EXPLAINED["15"] = ["peak: 8,000 bytes", "with views: 4,000 bytes", "training needs 4,608,"]
EXPLAINED["16"] = ["session: pruned", "torch.fx: dead", "jaxpr: dead"]

tried("nodes_that_run", RIGHT)(3.0)
tried("nodes_that_run", "nothing-optimised")(5)
tried("nodes_that_run", "merged-the-draws")(2)


def folding(known=None, may_fold=None, catches=Exception):
    def answer(draft):
        for op in list(draft.ops):
            values = [(known or type(draft).constant)(draft, tensor) for tensor in op.inputs]
            is_known = all(value is not None for value in values)
            if is_known and (may_fold or type(draft).is_pure)(draft, op):
                try:
                    draft.fold(op, draft.evaluate(op, values))
                except catches:
                    continue

    return answer


def as_written(draft, tensor):
    return tensor.op.get_attr("value") if tensor.op.type == "Const" else None


def even_if_fed(draft, tensor):
    return as_written(draft, tensor) if tensor in draft.fed else draft.constant(tensor)


tried("my_folding", RIGHT)(folding())
tried("my_folding", RIGHT)(folding(may_fold=lambda draft, op: op.inputs and draft.is_pure(op)))
tried("my_folding", "nothing-folded")(lambda draft: None)
tried("my_folding", "missed-a-fold")(folding(as_written, lambda draft, op: op.inputs))
tried("my_folding", "folded-a-feed")(folding(even_if_fed))
tried("my_folding", "folded-a-draw")(folding(may_fold=lambda _, op: op.type != "VariableV2"))
tried("my_folding", "folded-a-draw")(folding(may_fold=lambda draft, op: True))
tried("my_folding", "error-in-the-pass")(folding(catches=()))
tried("my_folding", "forbidden")(lambda draft: fold_constants(draft))


def merging(key, may_merge=lambda draft, op: draft.is_pure(op)):
    def answer(draft):
        for position, op in enumerate(ops := [op for op in draft.ops if may_merge(draft, op)]):
            twins = [other for other in ops[:position] if key(draft, other) == key(draft, op)]
            if twins:
                draft.merge(op, twins[0])

    return answer


def whole_key(draft, op):
    return op.type, draft.inputs(op), draft.settings(op)


tried("my_merging", RIGHT)(merging(whole_key))
tried("my_merging", "nothing-merged")(lambda draft: None)
tried("my_merging", "missed-a-twin")(merging(lambda d, op: (op.type, op.inputs, d.settings(op))))
tried("my_merging", "ignored-the-settings")(merging(lambda d, op: whole_key(d, op)[:2]))
tried("my_merging", "ignored-the-order")(
    merging(lambda d, op: (op.type, Counter(d.inputs(op)), d.settings(op)))
)
tried("my_merging", "merged-draws")(merging(whole_key, lambda draft, op: True))


def dropping(is_one, sides=(0, 1)):
    def answer(draft):
        for op in draft.ops:
            for side in sides if op.type == "Mul" else ():
                value = draft.constant(op.inputs[side])
                if value is not None and is_one(value):
                    draft.remove(op, op.inputs[1 - side])
                    break

    return answer


tried("drop_times_one", RIGHT)(dropping(lambda value: np.array_equal(value, 1)))
tried("drop_times_one", "one-side-only")(dropping(lambda v: np.array_equal(v, 1), sides=[1]))
tried("drop_times_one", "broadcasting")(dropping(lambda value: np.all(value == 1)))
tried("drop_times_one", "broadcasting")(dropping(lambda v: v.size == 1 and np.all(v == 1)))
tried("drop_times_one", "wrong-result")(dropping(lambda value: True))
tried("drop_times_one", "forbidden")(lambda draft: remove_identities(draft))

tried("arrays_at_the_peak", RIGHT)(np.int64(3))
tried("arrays_at_the_peak", "nothing-freed")(4)
tried("arrays_at_the_peak", "forgot-the-skip")(2)


def uses(ops, fetches=()):
    return {tensor: op for op in ops for tensor in op.inputs if tensor not in fetches}


tried("last_uses", RIGHT)(uses)
tried("last_uses", "freed-a-fetch")(lambda ops, fetches: uses(ops))
tried("last_uses", "freed-too-early")(lambda ops, fetches: uses(ops[::-1], fetches))
tried("last_uses", "not-a-dict")(lambda ops, fetches: list(uses(ops, fetches)))


def peak_by_sets(size=lambda tensor: 4 * tensor.shape.num_elements(), knows_views=True):
    def owner(tensor):
        is_view = knows_views and tensor.op.type == "Transpose"
        return owner(tensor.op.inputs[0]) if is_view else tensor

    def answer(ops, fetches):
        totals = []
        for step, op in enumerate(ops):
            made = {owner(earlier.outputs[0]) for earlier in ops[: step + 1]}
            needed = [*fetches, *op.outputs, *(t for later in ops[step:] for t in later.inputs)]
            totals.append(sum(map(size, made & set(map(owner, needed)))))
        return max(totals)

    return answer


@tried("predict_peak", "too-many-runs")
def measures(ops, fetches):
    x = ops[0].inputs[0]
    with record() as recording:
        tf.Session().run(fetches, {x: np.ones(x.shape.as_list(), np.float32)})
    return recording.runs[0].peak_bytes


tried("predict_peak", RIGHT)(peak_by_sets())
tried("predict_peak", "wrong-peak")(peak_by_sets(knows_views=False))
tried("predict_peak", "wrong-peak")(lambda ops, fetches: peak_by_sets()(ops, []))
tried("predict_peak", "counted-elements")(peak_by_sets(lambda tensor: tensor.shape.num_elements()))
tried("predict_peak", "nothing-freed")(
    lambda ops, fetches: sum(4 * op.outputs[0].shape.num_elements() for op in ops)
)


def applied(layer, h, times):
    for _ in range(times):
        h = layer(h)
    return h


@tried("recomputed_gradient", RIGHT)
def with_a_whole_forward_pass(layer, x, depth, every):
    kept = [x]
    while len(kept) <= depth // every:
        kept.append(applied(layer, kept[-1], every))
    grad = tf.ones_like(kept.pop())
    while kept:
        with tf.control_dependencies([grad]):
            start = tf.identity(kept.pop())
        grad = tf.gradients(applied(layer, start, every), [start], [grad])[0]
    return grad


@tried("recomputed_gradient", "too-much-recomputed")
def always_from_x(layer, x, depth, every):
    grad = None
    for done in range(depth - every, -1, -every):
        start = applied(layer, x, done)
        [grad] = tf.gradients(applied(layer, start, every), start, grad)
    return grad


tried("recomputed_gradient", "no-memory-saved")(
    lambda layer, x, depth, every: tf.gradients(applied(layer, x, depth), x)[0]
)
tried("recomputed_gradient", "not-a-tensor")(
    lambda layer, x, depth, every: tf.gradients(applied(layer, x, depth), x)
)


def live_nodes(graph, output):
    live = {output}
    for node in reversed(graph.nodes):
        if node.name in live:
            live.update(name.partition(":")[0] for name in node.inputs)
    return live


tried("dead_nodes", RIGHT)(
    lambda g, out: [n.name for n in g.nodes if n.name not in live_nodes(g, out)]
)
tried("dead_nodes", "the-live-nodes")(live_nodes)
tried("dead_nodes", "missed-a-dead-node")(lambda graph, output: {"after"})
tried("dead_nodes", "forbidden")(lambda graph, output: plan_run(graph, output).pruned)

tried("jax_traces", RIGHT)(2.0)
tried("jax_traces", "as-tf-function")(4)
tried("jax_traces", "every-call-traces")(5)
