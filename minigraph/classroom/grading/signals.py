"""Lets grading clean up when it is told to stop, and finish replacing its files first."""

import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from types import FrameType

# Windows has no SIGHUP, which a closed terminal sends.
_TERMINATING = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def exiting_cleanly() -> AbstractContextManager[None]:
    """Turn SIGTERM into SystemExit, so that `with` blocks stop their kernels and remove folders."""

    def stop(number: int, _: FrameType | None) -> None:
        signal.signal(number, signal.SIG_IGN)  # A second one must not interrupt the cleaning up.
        raise SystemExit(128 + number)

    return _handling(_TERMINATING, stop)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Put off Ctrl-C and SIGTERM until the block has ended."""
    received: list[int] = []
    with _handling([signal.SIGINT, *_TERMINATING], lambda number, _: received.append(number)):
        yield
    if received:
        signal.raise_signal(received[0])


@contextmanager
def _handling(
    numbers: Sequence[int], handler: Callable[[int, FrameType | None], None]
) -> Iterator[None]:
    before = {}
    if threading.current_thread() is threading.main_thread():  # No other thread gets signals.
        for number in numbers:
            if signal.getsignal(number) not in (signal.SIG_IGN, None):  # `nohup` ignores SIGHUP.
                before[number] = signal.signal(number, handler)
    try:
        yield
    finally:
        for number, previous in before.items():
            signal.signal(number, previous)
