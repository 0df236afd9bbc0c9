"""The examples in the package's docstrings and on the architecture page, run as they stand."""

import doctest
import importlib
from pathlib import Path

import pytest

import minigraph

PACKAGE = Path(minigraph.__file__).parent
WITH_EXAMPLES = sorted(
    ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for file in PACKAGE.rglob("*.py")
    if ">>> " in file.read_text(encoding="utf-8")
)


def examples_in(name):
    tests = doctest.DocTestFinder().find(importlib.import_module(name))
    return [test for test in tests if test.examples]


@pytest.mark.parametrize(
    "test", [test for name in WITH_EXAMPLES for test in examples_in(name)], ids=lambda t: t.name
)
def test_an_example_gives_what_it_shows(tf, test):
    """In an example, `tf` is `minigraph.compat.v1` in graph mode, with an empty graph."""
    tf.enable_v2_behavior()
    tf.disable_eager_execution()
    test.globs["tf"] = tf
    assert doctest.DocTestRunner().run(test).failed == 0


def test_the_architecture_page_gives_what_it_shows():
    page = Path(__file__).parents[2] / "docs" / "architecture.md"
    text = page.read_text(encoding="utf-8").replace("```", "\n")
    test = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    results = doctest.DocTestRunner().run(test)
    assert results.attempted > 10
    assert results.failed == 0
