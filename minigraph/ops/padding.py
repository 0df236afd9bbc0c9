"""Adding a border to a tensor: of one value, or of its own elements in a mirror."""

from typing import Literal

import numpy as np

from minigraph.core.tensor import Tensor
from minigraph.ops import static
from minigraph.ops.convert import Value
from minigraph.ops.definition import Definition
from minigraph.ops.indexing import added_at
from minigraph.ops.rules import Spec, like_second, require_rank

# For each axis, how many elements to add before and after.
Widths = tuple[tuple[int, int], ...]


def _padded_rule(x: Tensor, *_: Tensor, widths: Widths, mode: str = "") -> Spec:
    require_rank(x, len(widths), exactly=True)
    pairs = zip(x.dims or (None,) * len(widths), widths, strict=True)
    return x.dtype, tuple(None if size is None else size + sum(width) for size, width in pairs)


def _check_rank(x: np.ndarray, widths: Widths) -> None:
    if len(widths) != x.ndim:
        raise ValueError("The first dimension of paddings must be the rank of inputs")


def _pad(x: np.ndarray, fill: np.ndarray, widths: Widths) -> np.ndarray:
    _check_rank(x, widths)
    return np.pad(x, widths, constant_values=fill) if widths else x


PAD = Definition(
    "Pad",
    inputs=["input", "constant_values"],
    kernel=_pad,
    rule=_padded_rule,
    gradient=lambda grad, out, x, fill, widths: [
        grad[tuple(slice(before, -after or None) for before, after in widths)]
    ],
)


def _mirrored(
    x: np.ndarray, widths: Widths, mode: Literal["reflect", "symmetric"]
) -> tuple[np.ndarray, ...]:
    """The index into `x` that gives it with its border."""
    _check_rank(x, widths)
    positions = []
    for size, width in zip(x.shape, widths, strict=True):
        widest = max(size - 1, 0) if mode == "reflect" else size  # "reflect" leaves out the edge
        if max(width) > widest:
            raise ValueError(f"paddings {list(width)} must be at most {widest} in this mode")
        positions.append(np.pad(np.arange(size), width, mode))
    return np.ix_(*positions)


MIRROR_PAD: Definition = Definition(
    "MirrorPad",
    inputs=["input"],
    kernel=lambda x, **border: x[_mirrored(x, **border)],
    rule=_padded_rule,
    gradient=lambda grad, out, x, **border: [MIRROR_PAD_GRAD(grad, x, **border)],
)
MIRROR_PAD_GRAD: Definition = Definition(
    "MirrorPadGrad",
    inputs=["grad", "like"],
    kernel=lambda grad, like, **border: added_at(grad, like.shape, _mirrored(like, **border)),
    rule=like_second,
    gradient=lambda grad, out, x, like, **border: [MIRROR_PAD(grad, **border)],
)


def pad(
    tensor: Value,
    paddings: Value,
    mode: str = "CONSTANT",
    name: str | None = None,
    constant_values: Value = 0,
) -> Tensor:
    """Add `paddings[axis] = [before, after]` elements along each axis."""
    widths = static.integers(paddings, "paddings")
    if mode.upper() == "CONSTANT":
        fill = np.array(constant_values) if type(constant_values) is int else constant_values
        return PAD(tensor, fill, name=name, widths=widths)
    if mode.upper() not in ("REFLECT", "SYMMETRIC"):
        raise ValueError(f"Unknown padding mode: {mode}")
    return MIRROR_PAD(tensor, name=name, widths=widths, mode=mode.lower())
