"""Initializers: functions from a shape and a dtype to a variable's first value."""

import math
from collections.abc import Callable, Sequence

from minigraph.core import dtypes
from minigraph.core.dtypes import DTypeLike
from minigraph.core.tensor import Tensor
from minigraph.ops import creation, random
from minigraph.ops.convert import Value

Initializer = Callable[..., Tensor]


def _initializer(
    make: Callable[[Sequence[int], DTypeLike], Tensor], default: DTypeLike
) -> Initializer:
    return lambda shape, dtype=None, partition_info=None: make(shape, dtype or default)


def zeros_initializer(dtype: DTypeLike = dtypes.float32) -> Initializer:
    return _initializer(creation.zeros, dtype)


def ones_initializer(dtype: DTypeLike = dtypes.float32) -> Initializer:
    return _initializer(creation.ones, dtype)


def constant_initializer(value: Value = 0, dtype: DTypeLike = dtypes.float32) -> Initializer:
    return _initializer(lambda shape, dtype: creation.constant(value, dtype, shape), dtype)


def _drawing(
    draw: Callable[..., Tensor], a: float, b: float | None, seed: int | None, dtype: DTypeLike
) -> Initializer:
    return _initializer(lambda shape, dtype: draw(shape, a, b, dtype, seed), dtype)


def random_normal_initializer(
    mean: float = 0.0,
    stddev: float = 1.0,
    seed: int | None = None,
    dtype: DTypeLike = dtypes.float32,
) -> Initializer:
    return _drawing(random.random_normal, mean, stddev, seed, dtype)


def truncated_normal_initializer(
    mean: float = 0.0,
    stddev: float = 1.0,
    seed: int | None = None,
    dtype: DTypeLike = dtypes.float32,
) -> Initializer:
    return _drawing(random.truncated_normal, mean, stddev, seed, dtype)


def random_uniform_initializer(
    minval: float = 0,
    maxval: float | None = None,
    seed: int | None = None,
    dtype: DTypeLike = dtypes.float32,
) -> Initializer:
    return _drawing(random.random_uniform, minval, maxval, seed, dtype)


def glorot_uniform_initializer(
    seed: int | None = None, dtype: DTypeLike = dtypes.float32
) -> Initializer:
    """Uniform values, scaled so that a layer neither amplifies nor damps its signal."""

    def make(shape: Sequence[int], dtype: DTypeLike) -> Tensor:
        sizes = [int(size) for size in shape] or [1]
        inputs, outputs = sizes[-2:] if len(sizes) > 1 else sizes * 2
        fan_in_and_out = (inputs + outputs) * math.prod(sizes[:-2])
        limit = math.sqrt(6 / max(fan_in_and_out, 2))
        return random.random_uniform(shape, -limit, limit, dtype, seed)

    return _initializer(make, dtype)
