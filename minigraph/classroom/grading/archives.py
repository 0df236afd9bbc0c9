"""Unpacks a zip from a learning platform or a student, and only into the folder given."""

import errno
import shutil
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

from minigraph.classroom.errors import ClassroomError

LARGEST_CLASS = 10_000_000_000  # bytes, unpacked
LARGEST_SUBMISSION = 500_000_000
_UTF8_FLAG = 0x800
_DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error)


def raise_if_disk_full(error: Exception) -> None:
    """That is no student's fault, so it stops the grading and does not become their zero."""
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        raise error


def unpack(archive: Path, folder: Path, largest: int) -> list[str]:
    """Returns what went wrong with single members. One damaged file spoils no other."""
    try:
        opened = zipfile.ZipFile(archive)
    except _DAMAGE as error:
        raise ClassroomError(f"{archive.name} is not a readable zip: {error}") from None
    problems = []
    with opened:
        if sum(member.file_size for member in opened.infolist()) > largest:
            raise ClassroomError(f"{archive.name} unpacks to more than {largest // 10**6:,} MB")
        for member in opened.infolist():
            parts = _name(member).replace("\\", "/").split("/")
            if ".." in parts or not parts[0] or parts[0].endswith(":"):
                problems.append(f"left out {member.filename!r}, which points outside the zip")
                continue
            target = folder.joinpath(*(part.replace(":", "_") for part in parts))
            try:
                (target.parent if parts[-1] else target).mkdir(parents=True, exist_ok=True)
                if parts[-1]:
                    with open(target, "wb") as file, opened.open(member) as content:
                        shutil.copyfileobj(content, file)
            except _DAMAGE as error:
                raise_if_disk_full(error)
                problems.append(f"could not unpack {member.filename!r}: {error}")
    return problems


def _name(member: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without setting the flag that says so."""
    if not member.flag_bits & _UTF8_FLAG:
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode("utf-8")
    return member.filename
