"""A program written against a release keeps working. `names.txt` lists what is public."""

import re
from pathlib import Path

import pytest

from tests.released.signatures import find, parameters

LINES = Path(__file__).with_name("names.txt").read_text(encoding="utf-8").splitlines()


def split(words):
    """Those that can be given by position, and the rest."""
    end = next((n for n, word in enumerate(words) if word[0] == "*"), len(words))
    return words[:end], words[end:]


def problems(old, new):
    """How a call that fitted the parameters `old` could fail to fit `new`."""
    (old_positional, old_rest), (new_positional, _) = split(old), split(new)
    names = [word.rstrip("=") for word in new]
    if [word.rstrip("=") for word in old_positional] != names[: len(old_positional)]:
        yield "the order or the names have changed"
    if len(new_positional) > len(old_positional) and re.match(r"\*\w", " ".join(old_rest)):
        yield "a new parameter stands before the *arguments"
    for word in old_rest:
        kind = re.match(r"\*\*|\*(?=\w)", word)
        if kind and not any(re.match(rf"{re.escape(kind[0])}\w", each) for each in new):
            yield f"{word} is gone"
        if word[0] != "*" and word.rstrip("=") not in names:
            yield f"{word} is gone"
    for word in new:
        if word[0] != "*" and word[-1] != "=" and word not in old:
            yield f"{word} needs a default"


def test_every_public_name_is_there_and_takes_the_same_arguments():
    broken = []
    for line in LINES:
        name, is_callable, old = line.rstrip(")").partition("(")
        try:
            found = find(name)
        except (ImportError, AttributeError):
            broken.append(f"{name} is gone")
            continue
        if is_callable:
            new = parameters(found)
            broken += [
                f"{line}: {each} in {new}" for each in problems(old.replace(",", "").split(), new)
            ]
    assert broken == []


@pytest.mark.parametrize(
    ("old", "new", "is_kept"),
    [
        ("a b=", "a b= c=", True),
        ("a * b=", "a= b=", True),
        ("a b=", "a c= b=", False),
        ("a b=", "a b", False),
        ("a", "a b", False),
        ("a b=", "a * b=", False),
        ("a * b=", "a", False),
        ("*items", "first= *items", False),
        ("**options", "", False),
    ],
)
def test_the_comparison_knows_a_break(old, new, is_kept):
    assert (list(problems(old.split(), new.split())) == []) == is_kept
