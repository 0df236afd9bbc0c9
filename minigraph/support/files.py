"""Write a file whole or not at all."""

import os
from pathlib import Path

from minigraph.support.blocks import Block


class replace_whole(Block):
    """Give a temporary path to write to. It becomes `path` only if the block ends normally.

    So a full disk or Ctrl-C leaves the old file as it was, and never half of a new one.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = path
        self._target = Path(path).resolve()  # a link stays a link
        # In the same folder, because renaming is atomic only within one file system.
        self._temporary = self._target.with_name(f".{os.urandom(8).hex()}.tmp")

    def __enter__(self) -> Path:
        super().__enter__()
        return self._temporary

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        try:
            if error is None:
                self._temporary.replace(self._target)
        except OSError as failure:
            self._name_the_target(failure)
            raise
        finally:
            self._temporary.unlink(missing_ok=True)
        if isinstance(error, OSError):
            self._name_the_target(error)

    def _name_the_target(self, error: OSError) -> None:
        """The user has never heard of the temporary file."""
        if error.errno is not None and error.filename in (None, str(self._temporary)):
            raise OSError(error.errno, error.strerror, os.fspath(self._path)) from None


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write `text` as UTF-8, with its line ends as they are."""
    with replace_whole(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="")
