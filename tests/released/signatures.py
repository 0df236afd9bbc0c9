"""Public names with their parameters, as lines of text.

python tests/released/signatures.py minigraph.observe:record minigraph.observe:Recording.save
"""

import importlib
import inspect
import operator
import sys

Parameter = inspect.Parameter


def find(name):
    """`module:attribute.path`"""
    module, _, path = name.partition(":")
    return operator.attrgetter(path)(importlib.import_module(module))


def parameters(function):
    """Each name, with `=` after it if it has a default, and `*` before what is keyword-only."""
    words = []
    for each in inspect.signature(function).parameters.values():
        if each.kind is Parameter.KEYWORD_ONLY and not any(word[0] == "*" for word in words):
            words.append("*")
        prefix = {Parameter.VAR_POSITIONAL: "*", Parameter.VAR_KEYWORD: "**"}.get(each.kind, "")
        words.append(prefix + each.name + ("" if each.default is Parameter.empty else "="))
    return words


def line_for(name):
    found = find(name)
    try:
        return f"{name}({', '.join(parameters(found))})"
    except (TypeError, ValueError):  # it cannot be called, or is written in C
        return name


if __name__ == "__main__":
    print("\n".join(map(line_for, sys.argv[1:])))
