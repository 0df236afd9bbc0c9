"""Finds the use of functions that an exercise asks the learner to do without.

Reading the answer's code finds a function under any name, and NumPy's too. Watching its calls
finds what reading cannot: methods, and functions that are looked up while the answer runs.
"""

import builtins
import dis
import functools
import inspect
import pkgutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from types import CodeType, FrameType, FunctionType, ModuleType

from minigraph.classroom.blame import is_learners
from minigraph.classroom.errors import Mistake

FORBIDDEN = "forbidden"
_MODULES = {"tf": ["minigraph", "minigraph.compat.v1"], "np": ["numpy"]}


class Forbidden:
    """Functions and classes by name, such as "tf.gradients", "np.dot", "math.hypot" or "sum"."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self.things = [(name, thing) for name in names for thing in _resolve(name)]

    def __or__(self, other: "Forbidden") -> "Forbidden":
        both = Forbidden()
        both.things = self.things + other.things
        return both

    def read(self, answer: object) -> None:
        """Raise a `Mistake` if the answer, or a helper of the learner's, mentions one."""
        seen: dict[int, object] = {}
        to_visit = [answer] if self.things else []
        while to_visit:
            value = to_visit.pop()
            if id(value) not in seen:
                seen[id(value)] = value
                for name, thing in self.things:
                    if value is thing:
                        raise _mistake(name)
                to_visit += _mentioned_by(value)

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Raise a `Mistake` after the block if the learner's code called one in it."""
        # Functions with a closure share their code with others, so a frame cannot identify them.
        functions = [
            (name, getattr(_entry(thing), "__code__", None)) for name, thing in self.things
        ]
        names = {code: name for name, code in functions if code and not code.co_freevars}
        if not names:
            yield
            return
        called: list[str] = []

        def note(frame: FrameType, event: str, _: object) -> None:
            caller = frame.f_back if event == "call" and frame.f_code in names else None
            if caller and is_learners(caller.f_code, caller.f_globals):
                called.append(names[frame.f_code])

        before = sys.getprofile()
        sys.setprofile(note)
        try:
            yield
        finally:
            sys.setprofile(before if callable(before) else None)
        if called:
            raise _mistake(called[0])


def _mistake(name: str) -> Mistake:
    message = f"Your answer uses `{name}`. This exercise is to do that work yourself, without it."
    return Mistake(FORBIDDEN, message)


def _resolve(name: str) -> list[object]:
    """What a name stands for. A `tf.` name is looked up in both versions."""
    first, dot, rest = name.partition(".")
    paths = [f"{module}:{rest}" for module in _MODULES.get(first, [])]
    found = []
    for path in paths or [name if dot else f"builtins:{name}"]:
        with suppress(AttributeError, ImportError, ValueError):
            found.append(pkgutil.resolve_name(path))
    if not found or not all(map(callable, found)):
        raise ValueError(f'cannot forbid {name!r}: name a function or class, like "tf.gradients"')
    return found


def _entry(thing: object) -> object:
    return vars(thing).get("__init__") if isinstance(thing, type) else thing


def _mentioned_by(value: object) -> list[object]:
    """What a value holds or, if it is the learner's code, refers to."""
    if isinstance(value, list | tuple | set):
        return list(value)
    if isinstance(value, dict):
        return list(value.values())
    if isinstance(value, functools.partial):
        return [value.func, *value.args]
    if isinstance(value, type):
        return [*vars(value).values(), *value.__bases__]
    if isinstance(value, FunctionType) and is_learners(value.__code__, value.__globals__):
        scope = vars(builtins) | value.__globals__
        for name, cell in zip(value.__code__.co_freevars, value.__closure__ or (), strict=True):
            with suppress(ValueError):  # The variable has no value yet.
                scope[name] = cell.cell_contents
        return [value.__defaults__, value.__kwdefaults__, *_looked_up(value.__code__, scope)]
    return [inspect.getattr_static(value, "__wrapped__", None)] if callable(value) else []


def _looked_up(code: CodeType, scope: Mapping[str, object]) -> Iterator[object]:
    """The values of the outer names in the code, and of dotted names such as `tf.nn.relu`."""
    scope = {name: value for name, value in scope.items() if name not in code.co_cellvars}
    value: object = None
    module: object = None
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF"):
            value = scope.get(step.argval)
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and isinstance(value, ModuleType | type):
            value = getattr(value, step.argval, None)
        elif step.opname == "IMPORT_NAME":
            value = module = sys.modules.get(step.argval)
        elif step.opname == "IMPORT_FROM":
            value = getattr(module, step.argval, None)
        elif step.opname != "EXTENDED_ARG":
            value = None
        yield value
    for constant in code.co_consts:
        if isinstance(constant, CodeType):  # An inner function, lambda or comprehension.
            yield from _looked_up(constant, scope)
