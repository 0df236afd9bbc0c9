"""The pieces of neural networks: softmax, cross-entropies, dropout and normalisation."""

import numpy as np

from minigraph.core.shapes import merge
from minigraph.core.tensor import Tensor
from minigraph.ops import arithmetic, creation, elementwise, linalg, logic, random, shaping
from minigraph.ops.convert import Value, convert_to_tensor, op_scope, operands_in
from minigraph.ops.definition import FLOATS, INTEGERS, Definition, Gradients, Input
from minigraph.ops.reductions import count_nonzero, reduce_all, reduce_any, reduce_mean, reduce_sum
from minigraph.ops.rules import Spec, broadcast_dims, like_first, require_rank, with_size
from minigraph.ops.static import Integers


def _log_softmax(logits: np.ndarray, axis: int) -> np.ndarray:
    shifted = logits - logits.max(axis, keepdims=True)  # the same result, and exp cannot overflow
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


def _softmax(logits: np.ndarray, axis: int) -> np.ndarray:
    weights = np.exp(logits - logits.max(axis, keepdims=True))
    return weights / weights.sum(axis, keepdims=True)


def _softmax_rule(logits: Tensor, axis: int) -> Spec:
    require_rank(logits, 1)
    return like_first(logits)


SOFTMAX = Definition(
    "Softmax",
    inputs=["logits"],
    accepts=FLOATS,
    kernel=_softmax,
    rule=_softmax_rule,
    gradient=lambda grad, out, x, axis: [(grad - reduce_sum(grad * out, axis, True)) * out],
)
LOG_SOFTMAX = Definition(
    "LogSoftmax",
    inputs=["logits"],
    accepts=FLOATS,
    kernel=_log_softmax,
    rule=_softmax_rule,
    gradient=lambda grad, out, x, axis: [
        grad - reduce_sum(grad, axis, True) * elementwise.exp(out)
    ],
)


def _class_axis(axis: int | None, dim: int | None) -> int:
    return next(choice for choice in (axis, dim, -1) if choice is not None)


def softmax(
    logits: Value, axis: int | None = None, name: str | None = None, dim: int | None = None
) -> Tensor:
    """Scores as probabilities that add up to 1 along `axis`, the last by default."""
    return SOFTMAX(logits, name=name, axis=_class_axis(axis, dim))


def log_softmax(
    logits: Value, axis: int | None = None, name: str | None = None, dim: int | None = None
) -> Tensor:
    """The logarithm of `softmax`, in a form that stays finite."""
    return LOG_SOFTMAX(logits, name=name, axis=_class_axis(axis, dim))


def _cross_entropy_rule(logits: Tensor, labels: Tensor, axis: int) -> Spec:
    dims = broadcast_dims(logits.dims, labels.dims)
    dims = logits.dims if dims is None else dims
    return logits.dtype, None if dims is None else with_size(dims, axis)


def _cross_entropy_gradient(
    grad: Tensor, out: Tensor, logits: Tensor, labels: Tensor, axis: int
) -> Gradients:
    grad = shaping.expand_dims(grad, axis)
    return grad * (softmax(logits, axis) - labels), -grad * log_softmax(logits, axis)


CROSS_ENTROPY = Definition(
    "SoftmaxCrossEntropyWithLogits",
    inputs=["logits", "labels"],
    accepts=FLOATS,
    kernel=lambda logits, labels, axis: -(labels * _log_softmax(logits, axis)).sum(axis),
    rule=_cross_entropy_rule,
    gradient=_cross_entropy_gradient,
)


def softmax_cross_entropy_with_logits_v2(
    labels: Value,
    logits: Value,
    axis: int | None = None,
    name: str | None = None,
    dim: int | None = None,
) -> Tensor:
    """For each row, how badly softmax(logits) predicts the probabilities in `labels`."""
    with op_scope(name, "softmax_cross_entropy_with_logits", [logits, labels]) as scope:
        logits = convert_to_tensor(logits)
        labels = arithmetic.cast(labels, logits.dtype)
        return CROSS_ENTROPY(logits, labels, name=scope, axis=_class_axis(axis, dim))


def softmax_cross_entropy_with_logits(
    labels: Value, logits: Value, dim: int = -1, name: str | None = None, axis: int | None = None
) -> Tensor:
    """The version 1 form, through which no gradient reaches the labels."""
    return softmax_cross_entropy_with_logits_v2(
        creation.stop_gradient(labels), logits, axis, name, dim
    )


def _sparse_cross_entropy(logits: np.ndarray, labels: np.ndarray) -> np.ndarray:
    if labels.shape != logits.shape[:-1]:
        raise ValueError("logits and labels must have the same first dimension")
    if ((labels < 0) | (labels >= logits.shape[-1])).any():
        raise ValueError(
            f"Received a label value outside the valid range of [0, {logits.shape[-1]})"
        )
    return -np.take_along_axis(_log_softmax(logits, -1), labels[..., None], -1)[..., 0]


def _sparse_cross_entropy_rule(logits: Tensor, labels: Tensor) -> Spec:
    require_rank(logits, 1)
    return logits.dtype, merge(logits.dims and logits.dims[:-1], labels.dims)


def _sparse_cross_entropy_gradient(
    grad: Tensor, out: Tensor, logits: Tensor, labels: Tensor
) -> Gradients:
    wanted = creation.one_hot(labels, shaping.shape(logits)[-1], dtype=logits.dtype)
    return [grad[..., None] * (softmax(logits) - wanted)]


SPARSE_CROSS_ENTROPY = Definition(
    "SparseSoftmaxCrossEntropyWithLogits",
    inputs=["logits", Input("labels", INTEGERS)],
    accepts=FLOATS,
    kernel=_sparse_cross_entropy,
    rule=_sparse_cross_entropy_rule,
    gradient=_sparse_cross_entropy_gradient,
)


def sparse_softmax_cross_entropy_with_logits(
    labels: Value, logits: Value, name: str | None = None
) -> Tensor:
    """The cross-entropy for labels that are class numbers instead of rows of probabilities."""
    return SPARSE_CROSS_ENTROPY(logits, labels, name=name)


def sigmoid_cross_entropy_with_logits(
    labels: Value, logits: Value, name: str | None = None
) -> Tensor:
    """For each element, how badly sigmoid(logits) predicts `labels`."""
    return weighted_cross_entropy_with_logits(labels, logits, None, name or "logistic_loss")


def weighted_cross_entropy_with_logits(
    labels: Value = None,
    logits: Value = None,
    pos_weight: Value = None,
    name: str | None = None,
    targets: Value = None,
) -> Tensor:
    """The sigmoid cross-entropy, with mistakes on positive labels counted `pos_weight` times."""
    labels = targets if labels is None else labels
    with op_scope(name, "logistic_loss", [logits, labels]) as scope:
        logits = convert_to_tensor(logits)
        labels = convert_to_tensor(labels, dtype_hint=logits.dtype)
        if not logits.shape.is_compatible_with(labels.shape):
            raise ValueError(
                f"`logits` and `labels` must have the same shape, "
                f"received ({logits.shape} vs {labels.shape})."
            )
        positive = labels if pos_weight is None else labels * pos_weight
        # softplus(-x) is -log(sigmoid(x)), in a form that stays finite.
        on_positive = positive * elementwise.softplus(-logits)
        return arithmetic.add(on_positive, (1 - labels) * elementwise.softplus(logits), scope)


LEAKY_RELU = Definition(
    "LeakyRelu",
    inputs=["features"],
    accepts=FLOATS,
    kernel=lambda x, alpha: np.where(x > 0, x, x * alpha),
    rule=like_first,
    gradient=lambda grad, out, x, alpha: [logic.select(x > 0, grad, grad * alpha)],
)


def leaky_relu(features: Value, alpha: float = 0.2, name: str | None = None) -> Tensor:
    """`features` where it is positive, and `alpha` times that elsewhere."""
    return LEAKY_RELU(features, name=name, alpha=float(alpha))


L2_LOSS = Definition(
    "L2Loss",
    inputs=["t"],
    accepts=FLOATS,
    kernel=lambda x: np.square(x).sum() / 2,
    rule=lambda x: (x.dtype, ()),
    gradient=lambda grad, out, x: [grad * x],
)


def l2_loss(t: Value, name: str | None = None) -> Tensor:
    """Half the sum of the squares."""
    return L2_LOSS(t, name=name)


def in_top_k(predictions: Value, targets: Value, k: Value, name: str | None = None) -> Tensor:
    """For each row, is the target among the `k` highest predictions? Ties are all in."""
    with op_scope(name, "in_top_k", [predictions, targets]) as scope:
        predictions = convert_to_tensor(predictions)
        is_target = creation.one_hot(targets, shaping.shape(predictions)[1], True, False)
        wanted = reduce_sum(logic.select(is_target, predictions, 0), 1, True)
        usable = reduce_any(is_target, 1) & reduce_all(logic.is_finite(predictions), 1)
        better = count_nonzero(predictions > wanted, 1, dtype="int32")
        return logic.logical_and(usable, better < k, scope)


def bias_add(value: Value, bias: Value, name: str | None = None) -> Tensor:
    """`value + bias`."""
    return arithmetic.add(value, bias, name or "BiasAdd")


def xw_plus_b(x: Value, weights: Value, biases: Value, name: str | None = None) -> Tensor:
    """`x @ weights + biases`."""
    with op_scope(name, "xw_plus_b", [x, weights, biases]) as scope:
        return bias_add(linalg.matmul(x, weights), biases, scope)


def dropout(
    x: Value,
    rate: Value,
    noise_shape: Integers | None = None,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Zero each element with probability `rate`, and scale the rest to keep the mean."""
    if not operands_in(rate) and not 0 <= rate < 1:
        raise ValueError(
            f"`rate` must be in the range [0, 1), and keep_prob in (0, 1]: rate is {rate}."
        )
    with op_scope(name, "dropout", [x, rate]) as scope:
        x = convert_to_tensor(x)
        shape = shaping.shape(x) if noise_shape is None else noise_shape
        kept = random.random_uniform(shape, dtype=x.dtype, seed=seed) >= rate
        result = logic.select(kept, x / (1 - rate), 0, name=scope)
        result.set_shape(x.shape)
        return result


def dropout_v1(
    x: Value,
    keep_prob: Value = None,
    noise_shape: Integers | None = None,
    seed: int | None = None,
    name: str | None = None,
    rate: Value = None,
) -> Tensor:
    """`dropout`, given the probability to keep an element."""
    if (rate is None) == (keep_prob is None):
        raise ValueError("Give dropout either `keep_prob` or `rate`.")
    return dropout(x, 1 - keep_prob if rate is None else rate, noise_shape, seed, name)


def moments(
    x: Value,
    axes: Integers | None,
    shift: Value = None,
    name: str | None = None,
    keep_dims: bool | None = None,
    keepdims: bool | None = None,
) -> tuple[Tensor, Tensor]:
    """The mean and the variance along `axes`."""
    keep = keepdims or keep_dims
    with op_scope(name, "moments", [x]):
        mean = reduce_mean(x, axes, True, "mean")
        variance = reduce_mean(arithmetic.squared_difference(x, mean), axes, keep, "variance")
        return mean if keep else reduce_sum(mean, axes, name="Squeeze"), variance


def batch_normalization(
    x: Value,
    mean: Value,
    variance: Value,
    offset: Value,
    scale: Value,
    variance_epsilon: Value,
    name: str | None = None,
) -> Tensor:
    """`(x - mean) / sqrt(variance + variance_epsilon) * scale + offset`."""
    with op_scope(name, "batchnorm", [x, mean, variance]):
        centred = arithmetic.subtract(x, mean)
        variance = convert_to_tensor(variance, dtype_hint=centred.dtype)
        result = centred * elementwise.rsqrt(variance + variance_epsilon)
        result = result if scale is None else result * scale
        return result if offset is None else result + offset


def l2_normalize(
    x: Value,
    axis: Integers | None = None,
    epsilon: float = 1e-12,
    name: str | None = None,
    dim: Integers | None = None,
) -> Tensor:
    """`x` scaled to the length 1 along `axis`."""
    with op_scope(name, "l2_normalize", [x]) as scope:
        squares = reduce_sum(elementwise.square(x), dim if axis is None else axis, True)
        return arithmetic.multiply(
            x, elementwise.rsqrt(arithmetic.maximum(squares, epsilon)), scope
        )
