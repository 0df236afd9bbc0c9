import minigraph.compat.v1 as tf

arrays_at_the_peak = 3


def last_uses(ops, fetches):
    last = {}
    for op in ops:
        for tensor in op.inputs:
            if tensor not in fetches:
                last[tensor] = op
    return last


def predict_peak(ops, fetches):
    owner = {}  # for each tensor that the run makes, the tensor whose memory it uses
    last = {}
    for op in ops:
        for tensor in op.inputs:
            if tensor in owner:
                last[owner[tensor]] = op
        if op.type != "Transpose":
            owner[op.outputs[0]] = op.outputs[0]
        elif op.inputs[0] in owner:
            owner[op.outputs[0]] = owner[op.inputs[0]]
    kept = {owner.get(fetch) for fetch in fetches}

    def size(tensor):
        return tensor.shape.num_elements() * tensor.dtype.size

    alive = peak = 0
    for op in ops:
        if op.type != "Transpose":
            alive += size(op.outputs[0])
        peak = max(peak, alive)
        for tensor, user in last.items():
            if user is op and tensor not in kept:
                alive -= size(tensor)
    return peak


def recomputed_gradient(layer, x, depth, every):
    def stretch(h):
        for _ in range(every):
            h = layer(h)
        return h

    kept = [x]
    for _ in range(depth // every - 1):
        kept.append(stretch(kept[-1]))
    grad = None
    for start in reversed(kept):
        [grad] = tf.gradients(stretch(start), start, grad_ys=grad)
    return grad
