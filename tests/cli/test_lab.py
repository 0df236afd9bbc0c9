import contextlib
import io
import json
import os
import re
import subprocess
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path

import pytest
from jupyterlab.labapp import LabApp

from minigraph.cli import main
from minigraph.support.threads import THREAD_VARIABLES
from tests.classroom.small_course import write_course


@pytest.fixture
def launched(monkeypatch, tmp_path):
    """The arguments that JupyterLab would have been started with."""
    arguments = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.setattr(LabApp, "launch_instance", arguments.extend)
    return arguments


def test_lessons_are_copied_but_never_over_a_file(launched, tmp_path):
    assert main(["lab"]) == 0
    index, lesson, *_ = sorted((tmp_path / "minigraph-lessons").glob("*.ipynb"))
    original = lesson.read_bytes()
    index.write_text("my work")
    lesson.unlink()
    assert main(["lab"]) == 0
    assert (index.read_text(), lesson.read_bytes()) == ("my work", original)
    assert not (index.parent / "answers").exists()


@pytest.mark.parametrize("where", ["mine", "mine/notes"])
def test_from_inside_the_lessons_it_opens_them(launched, tmp_path, monkeypatch, where):
    assert main(["lab", "mine"]) == 0
    launched.clear()
    (tmp_path / where).mkdir(exist_ok=True)
    monkeypatch.chdir(tmp_path / where)
    assert main(["lab", "--port", "9000"]) == 0
    assert f"--ServerApp.root_dir={(tmp_path / 'mine').resolve()}" in launched
    assert not list(tmp_path.rglob("minigraph-lessons"))


def test_from_inside_a_teachers_course_it_opens_that(launched, tmp_path):
    before = set(write_course(tmp_path).iterdir())
    assert main(["lab"]) == 0
    assert "--LabApp.default_url=/lab/tree/1-graphs.ipynb" in launched
    assert set(tmp_path.iterdir()) == before


def test_a_copy_that_was_cut_short_is_made_again_and_other_damage_is_named(launched, capsys):
    assert main(["lab"]) == 0
    empty, short, worked_on, *_ = sorted(Path("minigraph-lessons").glob("*.ipynb"))
    originals = [empty.read_bytes(), short.read_bytes()]
    empty.write_bytes(b"")
    short.write_bytes(originals[1][:4096])
    worked_on.write_text('{"cells": ["my work')
    assert main(["lab"]) == 0
    assert [empty.read_bytes(), short.read_bytes()] == originals
    assert worked_on.read_text() == '{"cells": ["my work'
    assert f"{worked_on.name} is damaged" in capsys.readouterr().err


def test_a_full_disk_leaves_only_whole_files(launched):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
    try:
        with contextlib.redirect_stderr(io.StringIO()) as said:
            status = main(["lab"])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert status == 1 and "01-graphs-and-sessions.ipynb" in said.getvalue()
    assert [json.loads(path.read_bytes())["nbformat"] for path in Path().glob("*/*")] == [4]


def test_kernels_get_one_blas_thread(launched):
    for name in THREAD_VARIABLES:
        os.environ.pop(name, None)
    assert main(["lab"]) == 0
    assert os.environ["OPENBLAS_NUM_THREADS"] == "1"


@pytest.mark.parametrize(
    ("words", "folder", "passed"),
    [
        ("--port 9000", "minigraph-lessons", "--port 9000"),
        ("mine --port 9000 --ip=127.0.0.1", "mine", "--port 9000 --ip=127.0.0.1"),
        ("--no-browser mine", "mine", "--no-browser"),
        ("--port 9000 mine", "mine", "--port 9000"),
    ],
)
def test_other_options_go_to_jupyterlab(launched, tmp_path, words, folder, passed):
    assert main(["lab", *words.split()]) == 0
    assert f"--ServerApp.root_dir={(tmp_path / folder).resolve()}" in launched
    assert " ".join(launched).endswith(passed)
    assert sum(option.startswith("--ip") for option in launched) == 1


def when_listening(get, url):
    """Jupyter prints its address a moment before it listens there."""
    for _ in range(600):
        try:
            return get(url)
        except urllib.error.URLError as error:
            if not isinstance(error.reason, ConnectionRefusedError):
                raise
            time.sleep(0.1)
    pytest.fail(f"nothing listens at {url}")


@pytest.mark.slow
def test_it_starts_without_a_browser_and_prints_a_local_url_that_needs_its_token(tmp_path):
    settings = ["JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTERLAB_WORKSPACES_DIR"]
    environment = os.environ | dict.fromkeys(settings, str(tmp_path / "jupyter"))
    command = [sys.executable, "-m", "minigraph", "lab", "my lessons", "--no-browser", "--port=0"]
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            pattern = r"(http://localhost:[1-9]\d*)/lab/tree/00-index\.ipynb(\?token=\w+)"
            host, token = next(
                filter(None, (re.search(pattern, x) for x in server.stderr))
            ).groups()
            get = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
            assert when_listening(get, f"{host}/api/contents/00-index.ipynb{token}").status == 200
            with pytest.raises(urllib.error.HTTPError, match="403"):
                get(f"{host}/api/contents/00-index.ipynb")
        finally:
            server.terminate()
