"""The user's calls that led to the present moment."""

import itertools
import sys
from types import FrameType, ModuleType
from typing import NamedTuple

from minigraph.support.locations import NOT_THE_USERS, Location, location_of


def _user_frames(most: int) -> list[FrameType]:
    frames: list[FrameType] = []
    frame: FrameType | None = sys._getframe(2)
    while frame and len(frames) < most:
        if not frame.f_code.co_filename.startswith(NOT_THE_USERS):
            frames.append(frame)
        frame = frame.f_back
    return frames


def calling_lines(most: int) -> tuple[Location, ...]:
    """Innermost first. They are the same again only if the program has gone round a loop."""
    return tuple(map(location_of, _user_frames(most)))


class CallSite(NamedTuple):
    """A call in the source, known by where it ends: a line may hold several."""

    filename: str
    end: tuple[int | None, int | None]
    modules: frozenset[str]  # the names that stand for modules there


def call_sites(most: int) -> tuple[CallSite, ...]:
    return tuple(map(_call_site, _user_frames(most)))


def _call_site(frame: FrameType) -> CallSite:
    positions = itertools.islice(frame.f_code.co_positions(), frame.f_lasti // 2, None)
    _, line, _, column = next(positions)
    names = list(frame.f_globals.items())
    modules = frozenset(name for name, value in names if type(value) is ModuleType)
    return CallSite(frame.f_code.co_filename, (line, column), modules)
