"""The session: flatten the fetches, find the plan, execute it, rebuild the structure."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from typing import Any, Self

import numpy as np

from minigraph.core import context, hooks
from minigraph.core.errors import explain
from minigraph.core.factories import SessionOptions, new_session
from minigraph.core.graph import Graph, get_default_graph
from minigraph.core.hooks import Call, emit, listeners
from minigraph.core.operation import Operation
from minigraph.core.plan import Fetch
from minigraph.core.tensor import Handle, Tensor
from minigraph.core.values import fed_value, result_value
from minigraph.support import nest
from minigraph.support.locations import quote_location, user_location
from minigraph.support.settings import ConfigProto


class Session:
    """Runs parts of one graph, and holds the values of its variables between runs."""

    def __init__(
        self, target: str = "", graph: Graph | None = None, config: ConfigProto | None = None
    ) -> None:
        _check_argument("target", target, str)
        _check_argument("graph", graph, Graph)
        _check_argument("config", config, ConfigProto)
        self.graph = graph or get_default_graph()
        self.backend = new_session(SessionOptions(target or "", config))
        self.closed = False
        self._with_block = ExitStack()
        emit(listeners.on_session_created, self)

    def run(
        self, fetches: Any, feed_dict: Any = None, options: Any = None, run_metadata: Any = None
    ) -> Any:
        """Compute `fetches`, taking the tensors in `feed_dict` as given.

        A fetch is a tensor, an operation, a variable or the name of one, or any nest of lists,
        tuples and dicts of these. The result has the same structure, with None for an operation.
        """
        if hooks.active:
            with Call(self, self.graph, fetches) as call:
                call.result = self._run(fetches, feed_dict, call)
            return call.result
        return self._run(fetches, feed_dict, None)

    @np.errstate(all="ignore")  # as in TensorFlow, 1.0 / 0.0 is inf and no reason for a warning
    def _run(self, fetches: Any, feed_dict: Any, call: Call | None) -> Any:
        if self.closed:
            raise self._closed_error(fetches)
        graph = self.graph
        alone = type(fetches) is Tensor
        if alone:
            wanted: tuple[Fetch, ...] = (resolve(graph, fetches),)
        else:
            wanted = tuple([resolve(graph, fetch) for fetch in nest.flatten(fetches)])
        given = resolve_feeds(graph, feed_dict) if feed_dict is not None else {}

        plan = self.backend.plan_for(wanted, frozenset(given))
        if call:
            call.use(plan)
        plan.used = True
        feeds = call.feeds if call else {}
        for tensor, value in given.items():
            feeds[tensor] = fed_value(tensor, value)
        values = self.backend.run(plan, feeds)

        results: list[Any] = []
        for fetch in wanted:
            if isinstance(fetch, Operation):
                results.append(None)
            elif fetch in given:
                results.append(np.asarray(given[fetch], fetch.dtype.numpy))
            else:
                results.append(result_value(fetch, values[plan.slots[fetch]]))
        return results[0] if alone else nest.pack(fetches, results)

    def make_callable(
        self, fetches: Any, feed_list: Sequence[Any] | None = None, accept_options: bool = False
    ) -> Callable[..., Any]:
        """A function that runs `fetches` with its arguments fed to `feed_list`."""
        fetches = nest.map_leaves(lambda fetch: resolve(self.graph, fetch), fetches)
        fed = [resolve(self.graph, key) for key in feed_list or ()]

        def run(*values: Any, options: Any = None, run_metadata: Any = None) -> Any:
            if len(values) != len(fed):
                raise TypeError(f"Expected {len(fed)} values to feed, but got {len(values)}.")
            return self.run(fetches, dict(zip(fed, values, strict=True)))

        return run

    @property
    def graph_def(self) -> Any:
        return self.graph.as_graph_def()

    def close(self) -> None:
        """Let go of the variables' values and the plans."""
        if not self.closed:
            self.closed = True
            self.backend.close()
            emit(listeners.on_session_closed, self)

    def _closed_error(self, fetches: Any) -> RuntimeError:
        ops = [getattr(fetch, "op", fetch) for fetch in nest.flatten(fetches)]
        op = next((op for op in ops if isinstance(op, Operation)), None)
        advice = "`with` closes a session at its end: run inside, or use `sess = tf.Session()`."
        return RuntimeError(explain("Attempted to use a closed Session.", op, advice))

    def as_default(self) -> AbstractContextManager[Self]:
        return context.pushed(context.defaults.sessions, self)

    def __enter__(self) -> Self:
        self._with_block.enter_context(self.graph.as_default())
        return self._with_block.enter_context(self.as_default())

    def __exit__(self, *_: object) -> None:
        self._with_block.close()
        self.close()


def _check_argument(name: str, value: Any, kind: type) -> None:
    if value is not None and not isinstance(value, kind):
        raise TypeError(f"Argument `{name}` must be a {kind.__name__}, but got {value!r}.")


def resolve(graph: Graph, fetch: Any) -> Fetch:
    """The tensor or operation of `graph` that a fetch stands for."""
    if type(fetch) is Tensor and fetch.op.graph is graph and fetch.op.body is None:
        return fetch
    if not graph.version:
        raise RuntimeError(
            "The Session graph is empty. Add operations to the graph before calling run(). "
            "If they were computed eagerly, call tf.compat.v1.disable_eager_execution() first."
        )
    try:
        fetch = graph.as_graph_element(fetch)
    except KeyError as error:
        raise ValueError(f"{error.args[0]} See graph.get_operations() for names.") from None
    if type(fetch) not in (Tensor, Handle, Operation):
        raise TypeError(
            f'Argument `fetch` = {fetch!r} has invalid type "{type(fetch).__name__}": it must be '
            "a tensor or operation of the graph."
            f"\n  The call is at {quote_location(user_location())}"
            "\n  Check that no result replaced it, as `step = sess.run(step)` does."
        )
    op = getattr(fetch, "op", fetch)
    if op.graph is not graph:
        advice = "Open the session on its graph, or build it again in the session's graph."
        raise ValueError(explain(f"{fetch!r} is not an element of this graph.", op, advice))
    if op.body:
        problem = f"Operation '{op.name}' has been marked as not fetchable."
        raise ValueError(
            explain(problem, op, "Return it from its branch or loop, and use the result.")
        )
    return fetch


def resolve_feeds(graph: Graph, feed_dict: Any) -> dict[Tensor, Any]:
    """`feed_dict` with one tensor for each key. A key may also be a name or a tuple of keys."""
    if not hasattr(feed_dict, "items"):
        raise TypeError(f"`feed_dict` must be a dict like {{x: 1.0}}, not {feed_dict!r}.")
    feeds: dict[Tensor, Any] = {}
    for key, value in feed_dict.items():
        if type(key) is tuple:
            feeds |= resolve_feeds(graph, dict(zip(key, value, strict=True)))
            continue
        try:
            tensor = resolve(graph, key)
        except (TypeError, ValueError) as error:
            raise TypeError(f"Cannot interpret feed_dict key as Tensor: {error}") from None
        if isinstance(tensor, Operation):
            problem = "Cannot interpret feed_dict key as Tensor: it is an Operation."
            raise TypeError(explain(problem, tensor, f"Feed its output, '{tensor.name}:0'."))
        feeds[tensor] = value
    return feeds
