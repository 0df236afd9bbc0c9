"""What File ▸ Shut Down waits for. tests/browser tries it in JupyterLab."""

import os

from minigraph.classroom.progress import FILENAME
from minigraph.cli.shutdown import has_unsaved_check


def test_a_check_is_unsaved_until_a_notebook_is_written_after_it(tmp_path):
    def write(name, time):
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (time, time))

    write("1.ipynb", 100)
    write("2.ipynb", 100)
    assert not has_unsaved_check(tmp_path)
    write(FILENAME, 200)
    assert has_unsaved_check(tmp_path)
    write("2.ipynb", 300)
    assert not has_unsaved_check(tmp_path)
