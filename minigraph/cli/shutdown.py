"""A Jupyter server extension for `minigraph lab`: File ▸ Shut Down waits for the last save.

JupyterLab saves on a timer, and does not save when it shuts down. The server cannot ask it to.
But the timer goes on while the page waits for the server's reply, so the server replies late.
"""

import asyncio
import threading
import time
from contextlib import suppress
from pathlib import Path

from jupyter_server.auth.decorator import authorized
from jupyter_server.serverapp import ServerApp
from jupyter_server.services.shutdown import ShutdownHandler
from jupyter_server.utils import url_path_join
from tornado import web

from minigraph.classroom.progress import FILENAME

SHORTEST_WAIT = 4.5  # seconds: a little more than the interval between saves
# After a slow save JupyterLab lengthens its interval. `jupyter server stop` waits for 20 seconds.
LONGEST_WAIT = 15.0


def has_unsaved_check(folder: Path) -> bool:
    """Whether a check has noted its result since a notebook in the folder was last saved."""
    with suppress(OSError):
        checked = (folder / FILENAME).stat().st_mtime
        return all(path.stat().st_mtime < checked for path in folder.glob("*.ipynb"))
    return False


async def wait_for_saves(folder: Path) -> None:
    deadline = time.monotonic() + LONGEST_WAIT
    await asyncio.sleep(SHORTEST_WAIT)
    while has_unsaved_check(folder) and time.monotonic() < deadline:
        await asyncio.sleep(0.2)
    # More requests follow a save. If the server stops during one, Python waits for its thread
    # for ever, and the command never ends.
    await asyncio.sleep(1)
    while _is_serving_a_file() and time.monotonic() < deadline + 3:
        await asyncio.sleep(0.2)


def _is_serving_a_file() -> bool:
    return any(thread.name == "AnyIO worker thread" for thread in threading.enumerate())


class WaitingShutdownHandler(ShutdownHandler):
    @web.authenticated
    @authorized
    async def post(self) -> None:
        self.log.info("Waiting a few seconds for JupyterLab to save the open notebooks.")
        await wait_for_saves(Path(self.settings["server_root_dir"]).expanduser())
        await super().post()  # type: ignore[misc]  # Tornado's decorator hides that it is async.


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: ServerApp) -> None:
    # Handlers that are added later are tried before the server's own.
    address = url_path_join(server.base_url, "api/shutdown")
    server.web_app.add_handlers(".*$", [(address, WaitingShutdownHandler)])
