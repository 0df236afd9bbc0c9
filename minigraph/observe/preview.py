"""A glimpse of a value, small enough to keep for every step of a run."""

import math
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from minigraph.core.values import Cell
from minigraph.support import nest

ELEMENTS_KEPT = 6
BYTES_KEPT = 60
_SMALL = 16


class Preview(NamedTuple):
    """The dtype, the shape and the first few elements of an array."""

    dtype: str
    shape: tuple[int, ...]
    head: tuple[Any, ...]

    def __str__(self) -> str:
        if self.dtype in ("uninitialized", "resource"):
            return self.dtype
        texts = [_text(element) for element in self.head]
        if math.prod(self.shape) > len(texts):
            return f"[{', '.join([*texts, '…'])}] shape {self.shape}"
        nested = np.array(texts, object).reshape(self.shape).tolist()
        return _bracketed(nested)


def _bracketed(nested: Any) -> str:
    return nested if isinstance(nested, str) else f"[{', '.join(map(_bracketed, nested))}]"


def _text(element: Any) -> str:
    if isinstance(element, bytes):
        return f'"{element.decode(errors="replace")}"'
    return repr(float(f"{element:.5g}")) if isinstance(element, float) else str(element)


def preview(value: Any) -> Preview | None:
    """The preview of what a run passes around: an array, a variable's cell, or None."""
    if type(value) is Cell:
        return Preview("uninitialized", (), ()) if value.value is None else preview(value.value)
    if value is None or type(value) is Preview:
        return value
    array = np.array(value, object) if isinstance(value, bytes) else value
    head = array.flat[:ELEMENTS_KEPT].tolist()
    if array.dtype.kind == "O":
        if not all(isinstance(text, bytes | str) for text in head):
            return Preview("resource", (), ())
        return Preview("string", array.shape, tuple(map(_shortened, head)))
    return Preview(_name_of(array.dtype), array.shape, tuple(head))


@cache  # asking a NumPy dtype for its name takes longer than a small run does
def _name_of(dtype: Any) -> str:
    return dtype.name


def hold(value: Any) -> Any:
    """What `previews` needs of a nest of values, safe from later changes to them.

    Most runs are never looked at, and this is several times quicker than a preview.
    """
    kind = type(value)
    if kind is np.ndarray and not value.dtype.hasobject:
        if value.size <= _SMALL:
            return value.copy()
        return partial(_preview_from_start, value.flat[:ELEMENTS_KEPT], value.shape)
    if value is None or isinstance(value, np.generic):
        return value
    if kind is list:
        return [hold(each) for each in value]
    if isinstance(value, list | tuple | dict):
        return nest.map_leaves(hold, value)
    return partial(preview, preview(value))  # a bare Preview is a tuple, and would pass for a nest


def _preview_from_start(start: np.ndarray, shape: tuple[int, ...]) -> Preview:
    return Preview(_name_of(start.dtype), shape, tuple(start.tolist()))


def previews(held: Any) -> Any:
    return nest.map_leaves(lambda leaf: leaf() if callable(leaf) else preview(leaf), held)


def _shortened(text: bytes | str) -> bytes:
    data = text.encode() if isinstance(text, str) else text
    if len(data) <= BYTES_KEPT:
        return data
    return (data[:BYTES_KEPT].decode(errors="ignore") + "…").encode()
