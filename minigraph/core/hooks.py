"""Hooks: be told about everything that the engine does."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any, Self

from minigraph.support.locations import user_location


class Hook:
    """Override any `on_` method. It is called, on whichever thread, while the hook is active."""

    def on_graph_created(self, graph: Any) -> None: ...

    def on_op_created(self, op: Any) -> None: ...

    def on_session_created(self, session: Any) -> None: ...

    def on_session_closed(self, session: Any) -> None: ...

    def on_trace(self, function: Any, graph: Any) -> None:
        """A `tf.function` has been traced into `graph`."""

    def on_run_start(self, call: "Call") -> None: ...

    def on_plan(self, plan: Any, reused: bool) -> None: ...

    def on_op_start(self, op: Any) -> None: ...

    def on_op_end(self, op: Any, outputs: list[Any]) -> None: ...

    def on_plan_end(self, plan: Any, done: int) -> None:
        """The first `done` of `plan.ops` have run. Each pass through a body reports this too."""

    def on_run_end(self, call: "Call") -> None: ...

    @property
    def active(self) -> bool:
        return any(hook is self for hook in active)

    def start(self) -> Self:
        with _lock:
            _activate(active if self.active else (*active, self))
        return self

    def stop(self) -> None:
        with _lock:
            _activate(tuple(hook for hook in active if hook is not self))

    def __enter__(self) -> Self:
        return Hook.start(self)

    def __exit__(self, *_: object) -> None:
        self.stop()


_EVENTS = [name for name in vars(Hook) if name.startswith("on_")]
_lock = threading.RLock()
# Plain globals, not context variables, because a new thread must see them too.
active: tuple[Hook, ...] = ()
# For each event, the methods that were overridden. An event that nobody wants costs nothing.
listeners = SimpleNamespace(**dict.fromkeys(_EVENTS, ()))


def _activate(hooks: tuple[Hook, ...]) -> None:
    global active
    active = hooks
    for event in _EVENTS:
        methods = [getattr(hook, event) for hook in hooks]
        unused = getattr(Hook, event)
        setattr(listeners, event, [m for m in methods if getattr(m, "__func__", m) is not unused])


def emit(methods: list[Callable[..., None]], *arguments: Any) -> None:
    try:
        for method in methods:
            method(*arguments)
    except Exception as error:
        _activate(())  # a broken hook that stayed on would break every later cell
        error.raised_by_hook = True  # type: ignore[attr-defined]
        error.add_note("A hook raised this, so all hooks have been stopped.")
        raise


@contextmanager
def suspended() -> Iterator[None]:
    """Switch off the active hooks for a block. Hooks started inside it work as usual."""
    before = active
    _activate(())
    try:
        yield
    finally:
        _activate(before)


class Call:
    """One run as hooks see it. Its fields fill in as the run goes on."""

    def __init__(self, session: Any, graph: Any, fetches: Any) -> None:
        self.session, self.graph, self.fetches = session, graph, fetches
        self.location = user_location(ours=2)
        self.feeds: dict[Any, Any] = {}
        self.plan: Any = None
        self.result: Any = None
        self.error: BaseException | None = None

    def use(self, plan: Any) -> None:
        self.plan = plan
        emit(listeners.on_plan, plan, plan.used)

    def __enter__(self) -> Self:
        emit(listeners.on_run_start, self)
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self.error = error
        emit(listeners.on_run_end, self)
