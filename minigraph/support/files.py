"""Write a file whole or not at all."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from minigraph.support.blocks import Block


class replace_whole(Block):
    """Give a temporary path to write to. It becomes `path` only if the block ends normally.

    So a full disk or Ctrl-C leaves the old file as it was, and never half of a new one.
    A pipe or a device, such as /dev/stdout, must not be replaced, and is written to directly.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = path
        self._target = Path(path).resolve()  # a link stays a link
        # In the same folder, because renaming is atomic only within one file system.
        self._temporary = self._target.with_name(f".{os.urandom(8).hex()}.tmp")
        self._is_stream = Path(path).is_fifo() or Path(path).is_char_device()

    def __enter__(self) -> Path:
        super().__enter__()
        return Path(self._path) if self._is_stream else self._temporary

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if self._is_stream:
            return
        try:
            if error is None:
                self._copy_permissions()
                self._temporary.replace(self._target)
        except OSError as failure:
            self._name_the_target(failure)
            raise
        finally:
            self._temporary.unlink(missing_ok=True)
        if isinstance(error, OSError):
            self._name_the_target(error)

    def _copy_permissions(self) -> None:
        """A file that was made private, such as one of grades, must stay so."""
        with suppress(OSError):  # there is no old file, or its file system has no permissions
            self._temporary.chmod(stat.S_IMODE(self._target.stat().st_mode) | stat.S_IWUSR)

    def _name_the_target(self, error: OSError) -> None:
        """Raise the error with the path that the user gave, in place of the temporary one."""
        if error.errno is not None and error.filename in (None, str(self._temporary)):
            raise OSError(error.errno, error.strerror, os.fspath(self._path)) from None


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write `text` as UTF-8, with its line ends as they are."""
    with replace_whole(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="")
