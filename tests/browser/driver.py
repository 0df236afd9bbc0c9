"""Drive real JupyterLab in Chromium, for the browser tests and for looking at a notebook.

python -m tests.browser.driver NOTEBOOK OUT_DIR    # screenshots of it, run, light and dark
"""

import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import nbformat
from playwright.sync_api import sync_playwright

BROWSERS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"]
PATIENCE_MS = 60_000
LAPTOP = {"width": 1366, "height": 768}
PANEL = "window.jupyterapp.shell.currentWidget"
# anywidget says this on a busy machine, and draw/web/reconnect.js then mends the widget.
LOADED_LATE = "[anywidget] Failed to initialize model"

# JupyterLab's defaults hide cells that are out of view and ask about news.
SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}


def find_chromium():
    """The path of a Chromium on PATH, or None."""
    return next(filter(None, map(shutil.which, BROWSERS)), None)


@contextmanager
def chromium():
    """A headless playwright Browser."""
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=find_chromium(), args=["--no-sandbox"] if is_root else []
        )
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def jupyter_lab(browser):
    """A JupyterLab server on a free local port, with scratch settings and an empty folder."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        home = Path(scratch)
        (home / "files").mkdir()
        for name, values in SETTINGS.items():
            path = home / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
            path.parent.mkdir(parents=True)
            path.write_text(json.dumps(values), encoding="utf-8")
        token = secrets.token_hex(16)
        environment = {
            **os.environ,
            "JUPYTER_TOKEN": token,
            "JUPYTER_CONFIG_DIR": str(home / "config"),
            "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
            "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
            "JUPYTERLAB_WORKSPACES_DIR": str(home / "workspaces"),
            "IPYTHONDIR": str(home / "ipython"),
        }
        command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"]
        command += ["--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"]
        with open(home / "log", "wb") as log:
            server = subprocess.Popen(
                command, cwd=home / "files", env=environment, stdout=log, stderr=log
            )
            try:
                yield Lab(browser, home / "files", _wait_for_url(server, home), token)
            finally:
                server.terminate()
                server.wait(60)


def _wait_for_url(server, home):
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while server.poll() is None and time.monotonic() < deadline:
        for path in (home / "runtime").glob("jpserver-*.json"):
            text = path.read_text(encoding="utf-8")
            if text.endswith("}"):
                return json.loads(text)["url"]
        time.sleep(0.1)
    raise RuntimeError("JupyterLab did not start:\n" + (home / "log").read_text(encoding="utf-8"))


class Lab:
    """A running JupyterLab that serves the folder `root`."""

    def __init__(self, browser, root, url, token):
        self.browser, self.root, self.url, self.token = browser, root, url, token

    @contextmanager
    def open(self, source, width=1280, height=1000, scale=1):
        """Open a copy of a notebook (a path), or a new one (a list of code cells), unrun."""
        name = secrets.token_hex(4)
        if isinstance(source, list):
            path = self.root / name / "notebook.ipynb"
            path.parent.mkdir()
            kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
            cells = [nbformat.v4.new_code_cell(code.strip()) for code in source]
            nbformat.write(
                nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path
            )
        else:
            (self.root / name).mkdir()
            path = Path(shutil.copy(source, self.root / name))
        page = self.browser.new_page(
            viewport={"width": width, "height": height}, device_scale_factor=scale
        )
        page.set_default_timeout(PATIENCE_MS)
        try:
            page.goto(f"{self.url}lab/workspaces/{name}/tree/{name}/{path.name}?token={self.token}")
            notebook = Notebook(page)
            yield notebook
            page.evaluate(f"{PANEL}.sessionContext.shutdown()")
        finally:
            page.close()


class Notebook:
    """One open notebook with an idle kernel; `page` is its playwright Page."""

    def __init__(self, page):
        self.page = page
        self.script_errors = []
        page.on("pageerror", self._note_error)
        self.wait_until_idle()
        page.locator("#jupyterlab-splash").wait_for(state="detached")
        page.evaluate("window.jupyterapp.shell.collapseLeft()")
        self.set_theme("light")

    def _note_error(self, error):
        if LOADED_LATE not in str(error):
            self.script_errors.append(str(error))

    def wait_until_idle(self):
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        self.page.wait_for_function(f"{kernel}?.status === 'idle'")

    def command(self, name, **arguments):
        """Execute a JupyterLab command and wait for it."""
        self.page.evaluate(
            "async ([name, args]) => { await window.jupyterapp.commands.execute(name, args) }",
            [name, arguments],
        )

    def run_all(self):
        """Run every cell; an exception in one is an AssertionError here."""
        self.command("notebook:run-all-cells")
        self.wait_until_idle()
        errors = self.page.evaluate(
            f"""{PANEL}.model.toJSON().cells.flatMap(cell => cell.outputs ?? [])
                .filter(output => output.output_type === 'error')
                .map(output => output.traceback.join('\\n'))"""
        )
        assert not errors, errors[0]

    def python(self, code):
        """Execute code in the notebook's kernel, outside any cell, and return what it prints."""
        printed, reply = self.page.evaluate(
            f"""async code => {{
                const future = {PANEL}.sessionContext.session.kernel.requestExecute({{code}});
                let printed = '';
                future.onIOPub = message => {{ printed += message.content.text ?? '' }};
                const reply = await future.done;
                return [printed, reply.content];
            }}""",
            code,
        )
        assert reply["status"] == "ok", "\n".join(reply.get("traceback", []))
        return printed.strip()

    def show_file_browser(self):
        self.page.evaluate("window.jupyterapp.shell.expandLeft()")

    def restart_kernel(self):
        self.page.evaluate(f"{PANEL}.sessionContext.restartKernel()")
        self.wait_until_idle()

    def save(self):
        """Save the notebook, and return its path in the folder that JupyterLab serves."""
        self.command("docmanager:save")
        return self.page.evaluate(f"{PANEL}.context.path")

    def cell(self, index):
        """A Locator for a cell, counting Markdown cells too."""
        return self.page.locator(".jp-Notebook .jp-Cell").nth(index)

    def set_theme(self, theme):
        """Switch to "light" or "dark"."""
        name = f"JupyterLab {theme.title()}"
        if self.page.evaluate("document.body.dataset.jpThemeName") != name:
            self.command("apputils:change-theme", theme=name)
            self.page.wait_for_function(f"document.body.dataset.jpThemeName === '{name}'")
            self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def screenshots(self, folder, prefix):
        """Photograph the notebook from top to bottom, a screen at a time; return the paths."""
        scroller = self.page.locator(".jp-NotebookPanel .jp-WindowedPanel-outer")
        total, screen = scroller.evaluate("e => [e.firstChild.offsetHeight, e.clientHeight]")
        paths = []
        for number, top in enumerate(range(0, total, screen - 60), 1):
            scroller.evaluate("(e, top) => { e.scrollTop = top }", top)
            self.page.wait_for_timeout(200)
            paths.append(Path(folder) / f"{prefix}-{number:02}.png")
            scroller.screenshot(path=paths[-1])
        return paths


def main(source, folder):
    with chromium() as browser, jupyter_lab(browser) as lab, lab.open(source, height=1500) as book:
        book.run_all()
        book.page.wait_for_timeout(2000)  # Widgets draw themselves after their cell has finished.
        for theme in ("light", "dark"):
            book.set_theme(theme)
            print(*book.screenshots(folder, f"{Path(source).stem}-{theme}"), sep="\n")
        for error in book.script_errors:
            print("JavaScript error:", error)


if __name__ == "__main__":
    main(*sys.argv[1:])
