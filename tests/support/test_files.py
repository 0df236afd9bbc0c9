import os

import pytest

from minigraph.support.files import replace_whole, write_text


def test_a_file_is_replaced_and_nothing_else_is_left(tmp_path):
    write_text(tmp_path / "a.txt", "old")
    write_text(tmp_path / "a.txt", "né\r\n")
    assert (tmp_path / "a.txt").read_bytes() == "né\r\n".encode()
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]


def test_an_interrupted_write_keeps_the_old_file(tmp_path):
    write_text(tmp_path / "a.txt", "old")
    with pytest.raises(KeyboardInterrupt), replace_whole(tmp_path / "a.txt") as temporary:
        temporary.write_text("half of the n")
        raise KeyboardInterrupt
    assert (tmp_path / "a.txt").read_text() == "old"
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]


def test_an_error_names_the_file_that_was_asked_for(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"a\.txt"):
        write_text(tmp_path / "missing" / "a.txt", "text")


@pytest.mark.skipif(os.name != "posix", reason="needs Unix permissions")
def test_a_private_file_stays_private(tmp_path):
    write_text(tmp_path / "grades.csv", "old")
    (tmp_path / "grades.csv").chmod(0o600)
    write_text(tmp_path / "grades.csv", "new")
    assert (tmp_path / "grades.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.skipif(os.name != "posix", reason="needs a named pipe")
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_text(tmp_path / "pipe", "text")
        assert reader.read() == b"text"
    assert (tmp_path / "pipe").is_fifo()
