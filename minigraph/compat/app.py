"""`tf.app` and `tf.flags`: the command line of a version 1 script, over argparse."""

import argparse
import sys
from collections.abc import Callable
from typing import Any, NoReturn


class FlagValues:
    """The flags that were defined, as attributes. The command line is read when one is needed."""

    def __init__(self) -> None:
        parser = argparse.ArgumentParser(allow_abbrev=False, conflict_handler="resolve")
        vars(self)["_parser"] = parser

    def __call__(self, argv: list[str]) -> list[str]:
        """Read the flags from `argv`, and return what is left of it."""
        values, rest = self._parser.parse_known_args(argv[1:])
        vars(self).update(vars(values) | vars(self))
        return argv[:1] + rest

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_"):
            self(sys.argv)
        if name not in vars(self):
            raise AttributeError(f"No flag called {name} has been defined.")
        return vars(self)[name]


FLAGS = FlagValues()


def _define(
    name: str, kind: Callable[[str], object], default: object, help: str, **options: Any
) -> None:
    vars(FLAGS).pop(name, None)  # a notebook cell may define it again
    help = help and help.replace("%", "%%")
    FLAGS._parser.add_argument(f"--{name}", type=kind, default=default, help=help, **options)


def DEFINE_string(name: str, default: str | None, help: str = "") -> None:
    _define(name, str, default, help)


def DEFINE_integer(name: str, default: int | None, help: str = "") -> None:
    _define(name, int, default, help)


def DEFINE_float(name: str, default: float | None, help: str = "") -> None:
    _define(name, float, default, help)


def DEFINE_boolean(name: str, default: bool | None, help: str = "") -> None:
    """A flag that is set with --name or --name=true, and cleared with --noname or --name=false."""
    _define(name, _boolean, default, help, nargs="?", const=True)
    FLAGS._parser.add_argument(f"--no{name}", dest=name, action="store_false")


def _boolean(text: str) -> bool:
    if text.lower() not in ("true", "t", "1", "false", "f", "0"):
        raise ValueError(text)  # argparse reports it
    return text.lower() in ("true", "t", "1")


def run(main: Callable[[list[str]], Any] | None = None, argv: list[str] | None = None) -> NoReturn:
    """Call the script's `main` with the arguments that are not flags, and exit with its result."""
    sys.exit((main or sys.modules["__main__"].main)(FLAGS(argv or sys.argv)))
