"""`with` blocks that are always undone, even if Ctrl-C arrives as they begin or end.

Python can raise KeyboardInterrupt on the first line of `__exit__`, before anything is restored.
With an ordinary context manager, a graph would then stay inside a branch for good. So the engine
changes its state through `changed`, `pushed` and `@block`, which are all built on `Block`.
"""

import copy
import functools
import weakref
from collections.abc import Callable, Generator, Iterator
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar, cast

T = TypeVar("T")
R = TypeVar("R")
P = ParamSpec("P")


class Block:
    """A context manager whose `__exit__` is called again if it or `__enter__` was interrupted.

    A subclass calls `super().__enter__()` before it changes anything. Its `__exit__` must do no
    harm when it is called twice, or after only a part of `__enter__` has run.
    """

    _times_entered = 0

    def __init_subclass__(cls, **options: object) -> None:
        super().__init_subclass__(**options)
        if "__exit__" in vars(cls):
            cls.__exit__ = _RetriedExit(vars(cls)["__exit__"])  # type: ignore[method-assign, assignment]

    def __enter__(self) -> object:
        self._times_entered += 1
        return self

    if TYPE_CHECKING:  # each subclass has it

        def __exit__(self, kind: Any, error: Any, traceback: Any, /) -> None: ...


class _RetriedExit:
    """Stands in for the `__exit__` method of a `Block`.

    A `with` statement fetches `__exit__` before it calls `__enter__`, and lets go of it when the
    statement is over, however it ends. We hand out an object that nothing else holds, and watch
    it with a weak reference. If it is freed before its call has finished, we make that call.
    """

    def __init__(self, method: Callable[..., object]) -> None:
        self.method = method

    def __get__(self, block: Block | None, owner: type | None = None) -> Callable[..., object]:
        if block is None:
            return self.method
        times_entered = block._times_entered

        def call(*exception: object) -> object:
            try:
                result = self.method(block, *exception)
            except Exception:  # it has failed by itself, and would only fail again
                watchers.clear()
                raise
            watchers.clear()
            return result

        def retry(_: object) -> None:
            if block._times_entered != times_entered:  # `hasattr` also fetches it, and enters none
                self.method(block, KeyboardInterrupt, KeyboardInterrupt(), None)

        handed_out = functools.partial(call)  # unlike `call`, a partial is in no traceback
        watchers = [weakref.ref(handed_out, retry)]
        return handed_out


class DecoratorBlock(Block):
    """A block that also works as a decorator: each call of the function then runs inside it.

    Calls can overlap, by recursion or on threads, so each one enters a copy of the block. What a
    subclass needs for its `__exit__`, it therefore makes anew in `__enter__`.
    """

    def __call__(self, function: Callable[P, R]) -> Callable[P, R]:
        @functools.wraps(function)
        def inside_the_block(*args: P.args, **kwargs: P.kwargs) -> R:
            with copy.copy(self):
                return function(*args, **kwargs)

        return inside_the_block


class changed(DecoratorBlock):
    """Give attributes of `target` other values for the length of a block.

    >>> from types import SimpleNamespace
    >>> lamp = SimpleNamespace(on=False)
    >>> with changed(lamp, on=True):
    ...     lamp.on
    True
    >>> lamp.on
    False
    """

    def __init__(self, target: object, **values: object) -> None:
        self._target = target
        self._values = values
        self._before: dict[str, object] = {}

    def __enter__(self) -> None:
        self._before = {name: getattr(self._target, name) for name in self._values}
        super().__enter__()
        for name, value in self._values.items():
            setattr(self._target, name, value)

    def __exit__(self, *_: object) -> None:
        for name, value in self._before.items():
            setattr(self._target, name, value)


class pushed(DecoratorBlock, Generic[T]):
    """Keep `item` on `stack` for the length of a block, or from `push()` to `pop()`."""

    def __init__(self, stack: list[T], item: T) -> None:
        self._stack = stack
        self._item = item
        self._is_pushed = False

    # The stack and the flag change in one assignment, which Ctrl-C cannot split.

    def push(self) -> None:
        self._stack[len(self._stack) :], self._is_pushed = [self._item], True

    def pop(self) -> None:
        # It is not always the last: an InteractiveSession opened inside the block outlives it.
        index = len(self._stack) - 1
        while index >= 0 and self._stack[index] is not self._item:
            index -= 1
        if self._is_pushed and index >= 0:
            self._stack[index : index + 1], self._is_pushed = [], False

    def __enter__(self) -> T:
        super().__enter__()
        self.push()
        return self._item

    def __exit__(self, *_: object) -> None:
        self.pop()


class GeneratorBlock(DecoratorBlock, Generic[T]):
    """What a function decorated with `@block` returns."""

    def __init__(self, new_generator: Callable[[], Iterator[T]]) -> None:
        self._new_generator = new_generator

    def __enter__(self) -> T:
        self._generator = cast("Generator[T, None, None]", self._new_generator())
        super().__enter__()
        return next(self._generator)

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None:
            next(self._generator, None)
        else:
            self._generator.close()


def block(function: Callable[P, Iterator[T]]) -> Callable[P, GeneratorBlock[T]]:
    """Like `contextlib.contextmanager`, for a generator whose `yield` stands in other blocks.

    Those inner blocks always end. Plain code after the `yield` runs only if nothing was raised.
    """

    @functools.wraps(function)
    def begin(*args: P.args, **kwargs: P.kwargs) -> GeneratorBlock[T]:
        return GeneratorBlock(functools.partial(function, *args, **kwargs))

    return begin
