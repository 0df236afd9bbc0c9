"""`minigraph lab` itself, with settings as a new user has them."""

import json
import os
import re
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect

from tests.browser.driver import PATIENCE_MS, Notebook

LESSON = "01-graphs-and-sessions.ipynb"


@pytest.fixture
def address(tmp_path):
    names = ["JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTERLAB_WORKSPACES_DIR", "IPYTHONDIR"]
    environment = os.environ | dict.fromkeys(names, str(tmp_path / "jupyter"))
    environment["JUPYTERLAB_SETTINGS_DIR"] = str(tmp_path / "settings")
    command = [sys.executable, "-m", "minigraph", "lab", "--no-browser", "--port=0"]
    command += ["--ip=127.0.0.1", "--expose-app-in-browser"]
    with (tmp_path / "log").open("wb") as log:
        server = subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=log, stderr=log)
    try:
        pattern = r"http://127\.0\.0\.1:[1-9]\d*/lab/tree/00-index\.ipynb\?token=\w+(?=\s)"
        yield eventually(lambda: re.search(pattern, (tmp_path / "log").read_text()))[0]
    finally:
        server.terminate()
        server.wait(60)


def eventually(look):
    """JupyterLab's own interval, 120 s, is longer than this waits."""
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while not (found := look()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return found


def test_an_answer_is_saved_unasked_and_shows_on_the_index(browser, address, tmp_path):
    with browser.new_page(viewport={"width": 1366, "height": 768}) as page:
        page.set_default_timeout(PATIENCE_MS)
        page.goto(address.replace("00-index.ipynb", LESSON))
        lesson = Notebook(page)
        page.evaluate(
            """async () => {
                const notebook = window.jupyterapp.shell.currentWidget.content;
                const sources = notebook.widgets.map(cell => cell.model.sharedModel);
                const answer = sources.findIndex(s => s.source.startsWith('nodes_built'));
                sources[answer].source = 'nodes_built = 6';
                for (const index of [1, answer, answer + 1]) {
                    notebook.activeCellIndex = index;
                    await window.jupyterapp.commands.execute('notebook:run-cell');
                }
            }"""
        )
        saved = tmp_path / "minigraph-lessons" / LESSON
        eventually(lambda: "nodes_built: correct" in saved.read_text(encoding="utf-8"))
        expect(page.get_by_text("official Jupyter news")).to_have_count(0)

        lesson.command("docmanager:open", path="00-index.ipynb")
        page.wait_for_function("window.jupyterapp.shell.currentWidget.title.label[1] === '0'")
        lesson.wait_until_idle()
        lesson.run_all()
        row = page.locator(".minigraph-progress tr").first
        row.scroll_into_view_if_needed()
        expect(row.locator("[title=passed]")).to_have_text("✓ nodes_built")
        row.get_by_role("link").click()
        page.wait_for_function(
            f"window.jupyterapp.shell.currentWidget.title.label === {json.dumps(LESSON)}"
        )
    written = [path.read_text() for path in (tmp_path / "settings").rglob("*-settings")]
    assert not any("autosave" in text or "fetchNews" in text for text in written)


def test_an_answer_is_kept_when_the_student_shuts_down_at_once(browser, address, tmp_path):
    with browser.new_page(viewport={"width": 1366, "height": 768}) as page:
        page.set_default_timeout(PATIENCE_MS)
        page.goto(address.replace("00-index.ipynb", LESSON))
        Notebook(page)
        page.get_by_role("menuitem", name="File", exact=True).click()
        page.locator("[data-command='filemenu:shutdown']").click()
        confirm = page.locator(".jp-Dialog button.jp-mod-accept")
        confirm.evaluate(
            """button => {
                const cell = window.jupyterapp.shell.currentWidget.content.widgets.at(-1);
                cell.model.sharedModel.source = 'my last words';
                button.click();
            }"""
        )
        eventually(lambda: "Shutting down on" in (tmp_path / "log").read_text())
    assert "my last words" in (tmp_path / "minigraph-lessons" / LESSON).read_text(encoding="utf-8")
