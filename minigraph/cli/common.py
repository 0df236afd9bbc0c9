"""What the classroom commands share: the course option, and errors in one line."""

import argparse
import functools
import sys
from collections.abc import Callable
from pathlib import Path

Handler = Callable[[argparse.Namespace], int]


def add_course_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--course", type=Path, metavar="FOLDER", help="your own course (default: the built-in one)"
    )


def say(text: str) -> None:
    """Print progress or an error. Students' names may hold characters that terminals obey."""
    print("".join(c if c.isprintable() or c == "\n" else "?" for c in text), file=sys.stderr)


def reporting_errors(handler: Handler) -> Handler:
    @functools.wraps(handler)
    def wrapped(arguments: argparse.Namespace) -> int:
        from minigraph.classroom import ClassroomError

        try:
            return handler(arguments)
        except ClassroomError as error:
            say(f"minigraph: {error}")
        except OSError as error:
            cause = f"cannot use {error.filename}: {error.strerror}" if error.filename else error
            say(f"minigraph: {cause}")
        except KeyboardInterrupt:
            say("minigraph: interrupted")
            return 130
        return 1

    return wrapped
