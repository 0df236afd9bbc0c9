"""Values as text. A number is either exact, or marked as rounded with ≈."""

import math
from collections.abc import Sequence

from minigraph.draw import text
from minigraph.records.graph import Node
from minigraph.records.preview import Preview

LETTER_WIDTH = 6.7  # pixels, in the type of a value label
LABEL_PADDING = 12


def exact(value: Preview | None, nothing: str = "None") -> str:
    return nothing if value is None else text.printable(str(value))


def label_texts(values: Sequence[Preview | None]) -> list[str]:
    """The same thing said ever more briefly, for a label to take the first that fits.

    >>> label_texts([Preview("float64", (), (1 / 3,))])
    ['0.3333333333333333', '≈0.3333', '≈0.33']
    """
    if not values:
        return []
    texts = [", ".join(map(exact, values))]
    value = values[0]
    if len(values) > 1:
        return [*texts, f"{len(values)} values"]
    if value is not None:
        texts += _rounded(value)
        if value.shape:
            texts += [f"shape {value.shape}", _count(value)]
    return [each for at, each in enumerate(texts) if at == 0 or len(each) < len(texts[0])]


def fitting(texts: Sequence[str], width: float) -> str:
    """The first text that fits a box of this width. web/paint.js does the same."""
    letters = int((width - LABEL_PADDING) / LETTER_WIDTH)
    return next((each for each in texts if len(each) <= letters), texts[-1][: letters - 1] + "…")


def label_width(letters: int) -> int:
    return math.ceil(letters * LETTER_WIDTH + LABEL_PADDING)


def usual_letters(node: Node) -> int:
    """How long the node's value is likely to be, before there is one."""
    if not node.outputs:
        return 0
    dtype, shape = node.outputs[0]
    letters = 10 if dtype.startswith("float") else 12 if dtype == "string" else 6
    if shape is None or shape == ():
        return letters
    size = math.prod(length or 99 for length in shape)
    return 5 * size + 2 * len(shape) - 2 if 2 <= size <= 3 else 9


def constant(value: Preview) -> str:
    """A constant's value if that is short, or else its shape."""
    if value.dtype == "string" and value.shape == () and isinstance(value.head[0], bytes):
        return f"“{value.head[0].decode('utf-8', 'backslashreplace')}”"
    if value.size > len(value.head):
        return _count(value)
    if value.size == 0:
        return "[]"
    if value.dtype == "string" or not value.shape:
        return str(value)
    return next((each for each in [str(value), *_rounded(value)] if len(each) <= 24), _count(value))


def _count(value: Preview) -> str:
    return "×".join(map(str, value.shape)) + (" value" if value.shape == (1,) else " values")


def _rounded(value: Preview) -> list[str]:
    numbers = [each for each in value.head if isinstance(each, float)]
    if not numbers or value.size > len(numbers):
        return []
    heads = [tuple(float(f"{number:.{digits}g}") for number in numbers) for digits in (4, 2)]
    return [f"≈{Preview('float64', value.shape, head)}" for head in heads]
