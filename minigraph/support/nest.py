"""Lists, tuples and dicts nested in any way: take the leaves out, and put others back."""

import copy
from collections.abc import Callable, Iterable
from typing import Any


def flatten(structure: Any) -> list[Any]:
    """The leaves, left to right."""
    if isinstance(structure, dict):
        structure = list(structure.values())
    if isinstance(structure, list | tuple):
        return [leaf for part in structure for leaf in flatten(part)]
    return [structure]


def map_leaves(function: Callable[[Any], Any], structure: Any) -> Any:
    """The same structure, made of the same classes, with `function` applied to each leaf."""
    if isinstance(structure, dict):
        mapped = copy.copy(structure)
        for key, part in structure.items():
            mapped[key] = map_leaves(function, part)
        return mapped
    if isinstance(structure, list | tuple):
        parts = [map_leaves(function, part) for part in structure]
        return getattr(structure, "_make", type(structure))(parts)  # a namedtuple has _make
    return function(structure)


def pack(structure: Any, leaves: Iterable[Any]) -> Any:
    """The reverse of `flatten`."""
    remaining = iter(leaves)
    return map_leaves(lambda _: next(remaining), structure)


def flatten_like(model: Any, structure: Any) -> list[Any]:
    """The parts of `structure` that stand where `model` has its leaves."""
    if not isinstance(model, dict | list | tuple):
        return [structure]
    if isinstance(model, dict) and isinstance(structure, dict) and model.keys() == structure.keys():
        return [leaf for key in model for leaf in flatten_like(model[key], structure[key])]
    sequences = isinstance(model, list | tuple) and isinstance(structure, list | tuple)
    if sequences and len(model) == len(structure):
        return [leaf for pair in zip(model, structure, strict=True) for leaf in flatten_like(*pair)]
    raise ValueError(
        f"The two structures don't have the same nested structure: {model} and {structure}."
    )
