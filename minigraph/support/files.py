"""Write a file whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replace_whole(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a temporary path to write to. It becomes `path` only if the block ends normally.

    So a full disk or Ctrl-C leaves the old file as it was, and never half of a new one.
    """
    target = Path(path).resolve()  # a link stays a link
    # In the same folder, because renaming is atomic only within one file system.
    temporary = target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        yield temporary
        temporary.replace(target)
    except OSError as error:
        if error.errno is not None and error.filename in (None, str(temporary)):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        raise
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write `text` as UTF-8, with its line ends as they are."""
    with replace_whole(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="")
