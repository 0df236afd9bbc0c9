"""Values that JSON has no form for: previews, the nests that hold them, and exceptions."""

import math
from functools import cache
from typing import Any

from minigraph.records.preview import Element, Preview


class RecordedError(Exception):
    """The error of a run that was loaded: it has the first one's class name and message."""


def encode_error(error: BaseException | None) -> list[str] | None:
    return None if error is None else [type(error).__name__, str(error)]


def decode_error(item: list[str]) -> RecordedError:
    name, message = item
    return _error_class(name)(str(message))


@cache
def _error_class(name: str) -> type[RecordedError]:
    return type(name, (RecordedError,), {})


def encode_preview(value: Preview) -> list[object]:
    return [value.dtype, list(value.shape), [_encode_element(each) for each in value.head]]


def decode_preview(item: list[Any]) -> Preview:
    dtype, shape, head = item
    elements = tuple(_decode_element(each, dtype) for each in head)
    return Preview(str(dtype), tuple(map(int, shape)), elements)


def _encode_element(element: Element) -> object:
    if isinstance(element, bytes):
        return element.decode("latin-1")  # one character for each byte, whatever the bytes are
    if isinstance(element, complex) or not math.isfinite(element):
        return str(element)
    return element


def _decode_element(item: Any, dtype: str) -> Element:
    if not isinstance(item, str):
        return item
    if dtype == "string":
        return item.encode("latin-1")
    return complex(item) if dtype.startswith("complex") else float(item)


def encode(value: Any) -> object:
    """A nest of names or of previews. A named tuple becomes a plain one."""
    if isinstance(value, Preview):
        return {"preview": encode_preview(value)}
    if isinstance(value, dict):
        return {"dict": [[encode(key), encode(part)] for key, part in value.items()]}
    if isinstance(value, tuple):
        return {"tuple": [encode(part) for part in value]}
    if isinstance(value, list):
        return [encode(part) for part in value]
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    return repr(value)  # the key of a dict can be any object


def decode(item: Any) -> Any:
    match item:
        case {"preview": parts}:
            return decode_preview(parts)
        case {"dict": pairs}:
            return {decode(key): decode(part) for key, part in pairs}
        case {"tuple": parts}:
            return tuple(map(decode, parts))
        case list():
            return list(map(decode, item))
    return item
