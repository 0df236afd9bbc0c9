"""Every test starts as a new program does: eager, with an empty default graph and no hook."""

import pytest

import minigraph.compat.v1 as v1
from minigraph.core.context import defaults
from minigraph.observe import suspended


@pytest.fixture(autouse=True)
def new_program():
    with suspended():
        yield
    defaults.graphs, defaults.sessions = [], []  # an InteractiveSession may have been left open
    v1.enable_v2_behavior()
    v1.set_random_seed(None)
    v1.reset_default_graph()


@pytest.fixture
def tf():
    """TensorFlow 1's names, in graph mode."""
    v1.disable_v2_behavior()
    return v1


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "browser":
            item.add_marker(pytest.mark.browser)
