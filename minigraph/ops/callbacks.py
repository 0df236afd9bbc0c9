"""Let AutoGraph reach a user's function that the engine calls, as `map_fn` does."""

from collections.abc import Callable
from typing import Any

from minigraph.core.context import defaults


def converted_here(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function` as AutoGraph rewrites it, if the current graph is being traced with AutoGraph."""
    autograph = getattr(defaults.graphs[-1], "autograph", None) if defaults.graphs else None
    return autograph(function) if autograph else function
