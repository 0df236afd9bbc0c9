import numpy as np

import minigraph.compat.v1 as tf


def divide_rule(upstream, out, a, b):
    return [upstream / b, -upstream * out / b]


def numeric_gradient(f, x):
    slopes = np.zeros(x.shape)
    for index in np.ndindex(x.shape):
        nudge = np.zeros(x.shape)
        nudge[index] = 1e-6
        slopes[index] = (f(x + nudge) - f(x - nudge)) / 2e-6
    return slopes


def unbroadcast(gradient, shape):
    while gradient.ndim > len(shape):
        gradient = gradient.sum(axis=0)
    for axis, size in enumerate(shape):
        if size == 1:
            gradient = gradient.sum(axis=axis, keepdims=True)
    return gradient


def backward(sess, loss, feeds, rules):
    # 1. Find the operations that the loss needs, each after its inputs.
    needed = set()
    to_visit = [loss.op]
    while to_visit:
        op = to_visit.pop()
        if op not in needed:
            needed.add(op)
            to_visit += [tensor.op for tensor in op.inputs]
    ops = [op for op in loss.graph.get_operations() if op in needed]

    # 2. The forward pass. The rules will need these values, so keep them all.
    tensors = [op.outputs[0] for op in ops]
    values = dict(zip(tensors, sess.run(tensors, feeds), strict=True))

    # 3. The backward pass. All uses of an output come later, so its gradient is complete.
    gradients = {loss: 1.0}
    for op in reversed(ops):
        out = op.outputs[0]
        if not op.inputs or out not in gradients:
            continue
        inputs = [values[tensor] for tensor in op.inputs]
        terms = rules[op.type](gradients[out], values[out], *inputs)
        for tensor, term in zip(op.inputs, terms, strict=True):
            if term is not None:
                gradients[tensor] = gradients.get(tensor, 0) + term
    return gradients


def safe_lengths(points):
    return tf.sqrt(tf.reduce_sum(tf.square(points), axis=1) + 1e-12)
