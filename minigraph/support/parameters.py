"""Second names for parameters."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., object])


def _with_features(x: object = None, name: str | None = None, *, features: object = None) -> None:
    """The signature that `x_or_features` gives a function."""


_SIGNATURE = inspect.signature(_with_features)


def x_or_features(function: F) -> F:
    """Let a function of `x` and `name` take `x` as `features` too, as activation functions do."""

    @functools.wraps(function)
    def accepting(*args: object, **kwargs: Any) -> object:
        if "features" in kwargs:
            kwargs["x"] = kwargs.pop("features")
        return function(*args, **kwargs)

    accepting.__signature__ = _SIGNATURE  # type: ignore[attr-defined]
    return cast(F, accepting)
