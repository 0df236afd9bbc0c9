"""Where the results go. They replace those of an earlier run all together, or not at all."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from minigraph.classroom.errors import ClassroomError
from minigraph.classroom.grading.feedback import FIRST_LINE
from minigraph.classroom.grading.signals import uninterrupted
from minigraph.support.files import replace_whole

_OTHER_FORMATS = {
    *(".json", ".jsonl", ".yaml", ".yml", ".toml", ".xml", ".html", ".htm", ".md", ".pdf"),
    *(".tsv", ".xls", ".xlsx", ".ods", ".numbers", ".parquet", ".ipynb", ".py", ".zip", ".gz"),
}


class Outputs:
    """The CSV of grades, and what goes beside it."""

    def __init__(self, grades: Path) -> None:
        if grades.is_dir() or grades.suffix.lower() in _OTHER_FORMATS:
            raise ClassroomError(f"--out names the CSV file to write, such as grades.csv: {grades}")
        self.grades = grades
        self.mistakes = grades.with_name(f"{grades.stem}-mistakes.csv")
        self.gradebook = grades.with_name(f"{grades.stem}-gradebook.csv")
        self.feedback = grades.with_name(f"{grades.stem}-feedback")
        self.feedback_zip = grades.with_name(f"{grades.stem}-feedback.zip")
        self._files = [self.grades, self.mistakes, self.gradebook, self.feedback_zip]
        self.paths = [path.resolve() for path in (*self._files, self.feedback)]

    def prepare(self, warn: Callable[[str], None]) -> None:
        """Fail now, not after the grading, if a spreadsheet program has locked a file."""
        self.grades.parent.mkdir(parents=True, exist_ok=True)
        for path in filter(Path.exists, self._files):
            path.open("ab").close()
        if not self.feedback.is_dir():
            self.feedback.mkdir()
            self.feedback.rmdir()
        if self.grades.suffix.lower() != ".csv":
            warn(f"{self.grades} holds CSV, although its name does not end in .csv")

    def replace(self, files: Mapping[Path, bytes]) -> None:
        """Write every file under a temporary name, and only then give them their own names."""
        self.feedback.mkdir(exist_ok=True)
        try:
            with uninterrupted(), ExitStack() as written:
                for path, content in files.items():
                    written.enter_context(replace_whole(path)).write_bytes(content)
                for path in self._old_feedback():
                    if path not in files:
                        path.unlink()
        finally:
            with suppress(OSError):
                self.feedback.rmdir()  # It is empty only if a first run failed.

    def _old_feedback(self) -> list[Path]:
        """What an earlier run wrote for students. The teacher's own files are not among it."""
        texts = filter(Path.is_file, self.feedback.glob("*.txt"))
        old = [path for path in texts if FIRST_LINE.match(path.read_bytes())]
        return [*old, self.feedback_zip] if self.feedback_zip.exists() else old
