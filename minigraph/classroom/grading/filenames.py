"""Reads the names that Canvas and Moodle give to the files in a download of submissions."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

Platform = Literal["canvas", "moodle"]

# The group of those who are in no group has no number. A folder has no last part.
#   Student One_1234_assignsubmission_file_lesson.ipynb
#   Default group_assignsubmission_file_lesson.ipynb
_MOODLE = re.compile(
    r"(?P<prefix>(?P<name>.+?)(?:_(?P<number>\d+))?)_assignsubmission_[a-z]+_?(?P<file>.*)", re.S
)

# A Canvas name ends with the upload's number and own name, or with the page for a text or a link.
_CANVAS_END = r"_(?:(?P<upload>\d+)_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
#   LATE_anon_Xk3fQ_98701_lesson.ipynb
_CANVAS_ANONYMOUS = re.compile(
    rf"(?P<prefix>(?P<late>LATE_)?(?P<name>anon_[A-Za-z0-9]{{5}})){_CANVAS_END}", re.S
)
#   onestudent_LATE_1234_98765_lesson.ipynb
_CANVAS = re.compile(
    rf"(?P<prefix>(?P<name>.*?)_(?P<late>late_)?(?P<number>\d+)){_CANVAS_END}", re.I | re.S
)
#   team_2_1234_98765_lesson.ipynb
_CANVAS_NUMBERED_GROUP = re.compile(
    rf"(?P<prefix>(?P<name>.*?_(?P<group>\d+))_(?P<number>\d+)){_CANVAS_END}", re.I | re.S
)


@dataclass(frozen=True)
class Upload:
    """What a platform's name for a file or folder says."""

    platform: Platform
    name: str  # Of the student or the group.
    number: str  # Theirs on the platform. Anonymous students and Moodle's default group have none.
    filename: str  # As the student called the file. A folder has none.
    prefix: str  # The start of the name, by which the platform returns a feedback file to them.
    late: bool = False


def read_moodle_name(name: str) -> Upload | None:
    match = _MOODLE.fullmatch(name)
    if match is None:
        return None
    return Upload("moodle", match["name"], match["number"] or "", match["file"], match["prefix"])


def read_canvas_name(name: str, enrolled: Collection[str] = ()) -> Upload | None:
    """`enrolled` holds the students' numbers, if a gradebook has told them."""
    match = _CANVAS_ANONYMOUS.fullmatch(name) or _match_canvas(name, enrolled)
    if match is None:
        return None
    parts = match.groupdict()
    return Upload(
        "canvas",
        parts["name"],
        parts.get("number", ""),
        parts["file"] or parts["page"],
        # Canvas takes no feedback file for a text or a link.
        prefix=f"{parts['prefix']}_{parts['upload']}" if parts["upload"] else "",
        late=bool(parts.get("late")),
    )


def _match_canvas(name: str, enrolled: Collection[str]) -> re.Match[str] | None:
    """Of three numbers in a row, the first ends a group's name or the last starts the file's."""
    student, group = _CANVAS.fullmatch(name), _CANVAS_NUMBERED_GROUP.fullmatch(name)
    if student is None or group is None or group.end("group") != student.end("number"):
        return student
    if student["late"] or (group["upload"] or "").startswith("0"):
        return student
    if (student["number"] in enrolled) != (group["number"] in enrolled):
        return student if student["number"] in enrolled else group
    # People count groups from 1, and Canvas's numbers are long.
    numbers = [number for number in (group["number"], group["upload"]) if number]
    is_short = len(group["group"]) <= 2 and len(group["group"]) < min(map(len, numbers))
    return group if is_short else student
