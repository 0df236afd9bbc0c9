"""One Chromium and one JupyterLab for all the browser tests."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.browser import driver

expect.set_options(timeout=driver.PATIENCE_MS)


@pytest.fixture(scope="package")
def browser():
    if driver.find_chromium() is None:
        pytest.skip("browser tests need Chromium on PATH")
    with driver.chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def lab(browser):
    with driver.jupyter_lab(browser) as lab:
        yield lab


@pytest.fixture
def run_notebook(lab):
    """Call with a notebook's path or a list of code cells: opens it and runs every cell."""
    with ExitStack() as stack:

        def run(source):
            notebook = stack.enter_context(lab.open(source))
            notebook.run_all()
            return notebook

        yield run


@pytest.fixture
def open_page(browser, tmp_path):
    """Call with HTML: opens it from a file, offline. A JavaScript error fails the test."""
    context = browser.new_context(viewport={"width": 1366, "height": 768}, offline=True)
    errors = []

    def open_html(html):
        path = tmp_path / "page.html"
        path.write_text(html, encoding="utf-8")
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.goto(path.as_uri())
        return page

    yield open_html
    context.close()
    assert not errors
