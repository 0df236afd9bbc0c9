"""The learner's own functions as an experiment."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from types import ModuleType
from typing import Any

from minigraph.experiments.experiment import NUMPY, Experiment, Strategy
from minigraph.experiments.own_parts import Laps, parts
from minigraph.observe import suspended

Function = Callable[..., object]
_EXAMPLE = "as in compare(slow, fast) or compare({'slow': slow, 'fast': fast})"


class OwnFunctions(Experiment):
    name = "compare"
    idle_part = "python"

    def __init__(self, functions: Sequence[Any], numpy: Function | None, check: bool) -> None:
        self.functions = _named(functions)
        self.numpy = numpy
        self.checks_answers = check
        self._all = self.functions if numpy is None else self.functions | {"numpy=": numpy}
        if numpy is not None and NUMPY in self.functions:
            raise ValueError(f"The name {NUMPY!r} is taken by numpy=. Rename the other function.")
        takes_size = {_takes_size(name, function) for name, function in self._all.items()}
        if len(takes_size) > 1:
            raise TypeError("Either every function takes the size as its argument, or none does.")
        self.takes_size = takes_size.pop()
        self.unit = "items" if self.takes_size else "calls"

    def labels(self) -> dict[str, str]:
        return {name: name for name in self.functions}

    def conditions(self) -> str:
        return "" if self.checks_answers else "answers not compared"

    def try_functions(self, size: int) -> None:
        """Call each function once, so that one that expects data fails with a short traceback."""
        if not self.takes_size:
            return
        for name, function in self._all.items():
            try:
                with suspended():
                    function(size)
            except Exception as error:
                advice = (
                    f"compare() called {name}({size}): it passes a size, not data. For a function "
                    "f that takes data, pass lambda n: f(data[:n])."
                )
                if isinstance(error, TypeError | AttributeError) and "'int'" in str(error):
                    raise TypeError(f"{error}. {advice}") from None
                error.add_note(advice)
                raise

    @contextmanager
    def strategies(self, tf: ModuleType, size: int) -> Iterator[dict[str, Strategy]]:
        runs = {name: self._at_size(function, size) for name, function in self.functions.items()}
        strategies = {name: self._strategy(tf, run, size) for name, run in runs.items()}
        if self.numpy is not None:
            strategies[NUMPY] = Strategy(self._at_size(self.numpy, size))
        yield strategies

    def _at_size(self, function: Function, size: int) -> Callable[[], object]:
        if self.takes_size:
            return partial(function, size)

        def repeatedly() -> object:
            for _ in range(size - 1):
                function()
            return function()

        return repeatedly

    def _strategy(self, tf: ModuleType, run: Callable[[], object], size: int) -> Strategy:
        run()  # What happens only the first time, such as a trace, does not count below.
        laps = Laps(run, 1)
        if not laps.runs:  # Eager code, NumPy or real TensorFlow: the hooks see none of it.
            return Strategy(run)
        # The cost model is about runs that each take some of the items, and nothing else.
        only_runs = not laps.seconds.keys() & {"building", "session"}
        is_batching = self.takes_size and only_runs and laps.runs <= size
        return Strategy(run, partial(parts, tf, run), laps.runs if is_batching else None)


def _named(functions: Sequence[Any]) -> dict[str, Function]:
    if len(functions) == 1 and isinstance(functions[0], list | tuple):
        functions = functions[0]
    if len(functions) == 1 and isinstance(functions[0], Mapping):
        named = {str(name): function for name, function in functions[0].items()}
    else:
        names = [getattr(function, "__name__", "function").strip("<>") for function in functions]
        if len(set(names)) < len(names):
            names = [f"{name} {number}" for number, name in enumerate(names, 1)]
        named = dict(zip(names, functions, strict=True))
    if not 2 <= len(named) <= 6:
        raise ValueError(f"compare() takes two to six functions, {_EXAMPLE}; it got {len(named)}.")
    return named


def _takes_size(name: str, function: object) -> bool:
    if not callable(function):
        raise TypeError(
            f"{function!r:.60} is not a function. Pass functions uncalled, {_EXAMPLE}, "
            "and sizes as sizes=[10, 100]."
        )
    try:
        signature = inspect.signature(function)
    except ValueError:  # Some built-in functions have none.
        return True
    for arguments in ([1], []):  # The size, or else nothing.
        try:
            signature.bind(*arguments)
        except TypeError:
            continue
        return bool(arguments)
    raise TypeError(f"{name}{signature} must take one argument, the size, or none.")
