"""A kernel process for one notebook, with limits on time and memory."""

import logging
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import nbformat
import psutil
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError

from minigraph.classroom.course import GRADING
from minigraph.support.threads import with_one_blas_thread

STARTUP_SECONDS = 120  # For the kernel and the course's imports, which are not the student's doing.
_GRACE_SECONDS = 3  # From the interrupt to the kill.
_QUIET = logging.Logger("minigraph.grading", logging.CRITICAL)
# Loading the debugger is a large part of a kernel's start, and ipykernel does without it.
_LAUNCH = (
    "import runpy, sys; sys.modules['debugpy'] = None; "
    "runpy.run_module('ipykernel_launcher', run_name='__main__')"
)
_ENVIRONMENT = {GRADING: "1", "MPLBACKEND": "agg"}


@dataclass
class Limits:
    seconds: float = 10  # for each cell
    megabytes: float = 2000  # for the kernel and its child processes
    cancelled: threading.Event = field(default_factory=threading.Event)


@dataclass
class Failure:
    mistake: str
    message: str
    fatal: bool = False  # The kernel is gone.


class _Client(NotebookClient):
    """Keeps a cell's reply and none of its output, of which there may be no end."""

    reply: dict[str, Any]

    def process_message(
        self, msg: dict[str, Any], cell: nbformat.NotebookNode, cell_index: int
    ) -> None:
        if msg["msg_type"] == "status":
            super().process_message(msg, cell, cell_index)


class Kernel:
    """Runs cells in `folder`, with this Python whatever kernel the notebook asks for."""

    def __init__(self, folder: Path, private: Path, limits: Limits) -> None:
        self._folder, self._private, self._limits = folder, private, limits
        self._deadline = float("inf")
        self._killed_for: Failure | None = None
        self._closed = threading.Event()
        self.timed_out = False  # Whether the last cell was interrupted, even if it caught that.
        self._manager = AsyncKernelManager(
            kernel_name="python3",
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            connection_file=str(private / "k.json"),
            log=_QUIET,
        )
        assert self._manager.kernel_spec
        self._manager.kernel_spec.argv = [sys.executable, "-c", _LAUNCH, "-f", "{connection_file}"]
        # Kernels that start together can race for a port. A socket's path is at most 104 bytes.
        if os.name == "posix" and len(os.fsencode(private)) < 95:
            self._manager.transport, self._manager.ip = "ipc", str(private / "k")
        self._client = _Client(
            nbformat.v4.new_notebook(),
            km=self._manager,
            allow_errors=True,
            interrupt_on_timeout=True,
            startup_timeout=STARTUP_SECONDS,
            record_timing=False,
            log=_QUIET,
        )
        self._client.on_cell_executed = self._keep_reply

    def __enter__(self) -> Self:
        scratch = dict.fromkeys(["IPYTHONDIR", "TMPDIR"], str(self._private))
        try:
            self._client.start_new_kernel(
                cwd=str(self._folder),
                env=with_one_blas_thread(os.environ) | _ENVIRONMENT | scratch,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            self._process = psutil.Process(self._manager.provisioner.pid)  # type: ignore[union-attr]
            threading.Thread(target=self._watch, daemon=True).start()
            self._client.start_new_kernel_client()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        if self._client.kc is not None:
            self._client.kc.stop_channels()
        if self._manager.has_kernel:
            self._kill()
            run_sync(self._manager.shutdown_kernel)(now=True)

    @property
    def execution_count(self) -> int:
        """The number in `In[…]` of the cell that ran last."""
        return self._client.reply.get("execution_count", 0)

    def run(self, source: str, seconds: float) -> Failure | None:
        cell = nbformat.v4.new_code_cell(source)
        self._client.nb.cells = [cell]
        self._client.reply = {"status": "ok"}  # An empty cell gets no reply.
        self._client.timeout_func = lambda _: seconds  # type: ignore[assignment]
        started, self.timed_out = time.monotonic(), False
        self._deadline = started + seconds + _GRACE_SECONDS
        try:
            self._client.execute_cell(cell, 0)
        except DeadKernelError:
            return self._killed_for or Failure("kernel-died", "It ended the kernel.", fatal=True)
        finally:
            self._deadline = float("inf")
        reply = self._client.reply
        self.timed_out = time.monotonic() - started >= seconds
        if reply["status"] == "ok":
            return None
        if self.timed_out:
            return Failure("timeout", f"It was interrupted after {seconds:g} s.")
        if reply.get("ename") == "StdinNotImplementedError":
            return Failure("waits-for-input", "It asks for input, which nobody is there to type.")
        # Python 3.13 has a private subclass of SyntaxError for code that ends too early.
        name = reply.get("ename", "Error").replace("_IncompleteInputError", "SyntaxError")
        return Failure(name, f"{name}: {reply.get('evalue', '')}")

    def _keep_reply(self, execute_reply: dict[str, Any], **_: object) -> None:
        self._client.reply = execute_reply["content"]

    def _watch(self) -> None:
        """Kill the kernel when it outgrows its memory or ignores the interrupt."""
        processes, polls = [self._process], 0
        while not self._killed_for and not self._closed.wait(0.05):
            if (polls := polls + 1) % 10 == 0:  # Finding children means reading every process.
                processes = self._processes()
            if sum(map(_megabytes, processes)) > self._limits.megabytes:
                message = f"It used more than {self._limits.megabytes:,g} MB of memory."
                self._killed_for = Failure("out-of-memory", message, fatal=True)
            elif time.monotonic() > self._deadline or self._limits.cancelled.is_set():
                self._killed_for = Failure("timeout", "It would not stop in time.", fatal=True)
        if self._killed_for:
            self._kill()

    def _processes(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            return [self._process, *self._process.children(recursive=True)]
        return []

    def _kill(self) -> None:
        for process in self._processes():
            with suppress(psutil.Error):
                process.kill()


def _megabytes(process: psutil.Process) -> float:
    with suppress(psutil.Error):
        return process.memory_info().rss / 1e6
    return 0
