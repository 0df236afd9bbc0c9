nodes_that_run = 3


def my_folding(draft):
    for op in draft.ops:
        if op.type == "Const" or not draft.is_pure(op):
            continue
        values = [draft.constant(tensor) for tensor in draft.inputs(op)]
        if any(value is None for value in values):
            continue
        try:
            outputs = draft.evaluate(op, values)
        except Exception:
            continue  # the run will raise it, and name the node
        draft.fold(op, outputs)


def my_merging(draft):
    first = {}
    for op in draft.ops:
        if not draft.is_pure(op):
            continue
        key = op.type, tuple(draft.inputs(op)), draft.settings(op)
        if key in first:
            draft.merge(op, first[key])
        else:
            first[key] = op


def drop_times_one(draft):
    for op in draft.ops:
        if op.type != "Mul" or not draft.is_pure(op):
            continue
        left, right = draft.inputs(op)
        for kept, other in [(left, right), (right, left)]:
            value = draft.constant(other)
            if value is not None and value.ndim == 0 and value == 1:
                draft.remove(op, kept)
                break
