"""Where new operations go: into the default graph, or nowhere, to be computed at once."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class _Defaults(threading.local):
    """The class holds what all threads share. Each thread has its own `with` blocks."""

    eager = True
    graph: Any = None
    size_class: Any = None  # TensorFlow 1 wraps each size of a shape in a Dimension

    def __init__(self) -> None:
        self.graphs: list[Any] = []  # innermost last
        self.sessions: list[Any] = []
        self.tapes: list[Any] = []

    def change(self, name: str, value: Any) -> None:
        """Change a shared default, or this thread's own copy if `fresh_defaults` made one."""
        setattr(self if name in vars(self) else _Defaults, name, value)


defaults = _Defaults()


def executing_eagerly() -> bool:
    """Do operations compute their value at once, instead of adding a node to a graph?"""
    return defaults.eager and not defaults.graphs


def get_default_session() -> Any:
    """The session that `tensor.eval()` and `operation.run()` use, or None."""
    return defaults.sessions[-1] if defaults.sessions else None


def run_in_default_session(fetch: Any, feed_dict: Any, session: Any) -> Any:
    session = session or get_default_session()
    if session is None:
        raise ValueError(
            f"Cannot evaluate '{fetch.name}': No default session is registered. "
            "Use `with tf.Session():`, or pass `session=sess`."
        )
    return session.run(fetch, feed_dict)


@contextmanager
def pushed(stack: list[Any], item: Any) -> Iterator[Any]:
    """Keep `item` on `stack` for the length of a `with` block."""
    stack.append(item)
    try:
        yield item
    finally:
        # Not always the last: an InteractiveSession opened inside the block outlives it.
        del stack[max(index for index, each in enumerate(stack) if each is item)]
