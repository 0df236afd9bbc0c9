"""The examples in the documentation run, and its links lead somewhere."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


# The guide to writing a course shows files of a course folder. tests/classroom follows that one.
WITH_EXAMPLES = [page for page in PAGES if examples(page) and page.name != "exercises.md"]

AS_CELLS = """
import ast, sys
from IPython import InteractiveShell
shell = InteractiveShell.instance()
for cell in ast.literal_eval(sys.stdin.read()):
    shell.run_cell(cell, store_history=True).raise_error()
"""


@pytest.mark.slow
@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_a_pages_examples_run_in_order(page, tmp_path):
    done = subprocess.run(
        [sys.executable, "-X", "utf8", "-c", AS_CELLS],
        input=ascii(examples(page)),
        cwd=tmp_path,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stdout + done.stderr


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text(encoding="utf-8")):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
