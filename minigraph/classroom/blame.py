"""Tells the learner's lines from the check's, in a traceback and in the engine's messages."""

import os
import re
import sys
import sysconfig
import traceback
from collections.abc import Mapping
from types import CodeType, FrameType, ModuleType

from minigraph.classroom.attempt import Attempt
from minigraph.support.locations import (
    Location,
    describe_location,
    quote_location,
    source_at,
    user_location,
)

CHECKS_PACKAGE = "_minigraph_course_"  # How the names of a course's modules begin.
_LIBRARIES = (*(sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib")), "<frozen")
_PLACE = re.compile(r"(was made|The call is) at ((.+?), line (\d+).*)")


def is_learners(code: CodeType, names: Mapping[str, object]) -> bool:
    """Whether code with these global names is neither a library's, nor ours, nor a check's."""
    ours = str(names.get("__name__")).startswith(("minigraph.", CHECKS_PACKAGE))
    return not ours and not code.co_filename.startswith(_LIBRARIES)


def learner_steps(error: BaseException) -> list[Location]:
    """The steps of a traceback that are in the learner's code, outermost first."""
    return [
        (frame.f_code.co_filename, lineno)
        for frame, lineno in traceback.walk_tb(error.__traceback__)
        if is_learners(frame.f_code, frame.f_globals)
    ]


def learner_lines(error: BaseException) -> list[tuple[str, str]]:
    """The last of those steps, as (where, source)."""
    last = list(dict.fromkeys(reversed(learner_steps(error))))[:3]  # A recursion repeats its lines.
    return [(describe_location(*step), source_at(*step)) for step in last[::-1]]


def check_line(error: BaseException) -> str:
    """Where the check was when the error ended it."""
    steps = [
        (frame.f_code.co_filename, lineno)
        for frame, lineno in traceback.walk_tb(error.__traceback__)
        if _module(frame).startswith(CHECKS_PACKAGE)
    ]
    return in_full(steps[-1]) if steps else ""


def in_full(location: Location) -> str:
    """For the teacher, whose exercises and answers may be in files of the same name."""
    return f"{location[0]}, line {location[1]}: {source_at(*location)}"


def is_the_checks_fault(error: BaseException) -> bool:
    """Whether no answer could have caused the error: the check names something that is not."""
    if learner_steps(error):
        return False
    if isinstance(error, AttributeError):
        return isinstance(error.obj, ModuleType | Attempt)
    return isinstance(error, NameError | ImportError)


def credit_the_check(message: str) -> str:
    """Say "by the check" where the engine quotes a line that the learner did not write."""
    # The engine skips minigraph's own files, so it may quote the line that asked for the check.
    caller = quote_location(user_location())

    def place(match: re.Match[str]) -> str:
        lines = (quote_location((path, int(match[4]))) for path in _check_files(match[3]))
        if match[2] != caller and match[2] not in lines:
            return match[0]
        return "was made by the check." if match[1] == "was made" else "The check made the call."

    return _PLACE.sub(place, message)


def _check_files(basename: str) -> list[str]:
    modules = (each for name, each in list(sys.modules.items()) if name.startswith(CHECKS_PACKAGE))
    paths = (getattr(module, "__file__", None) or "" for module in modules)
    return [path for path in paths if os.path.basename(path) == basename]


def _module(frame: FrameType) -> str:
    return frame.f_globals.get("__name__", "")
