"""Answers that learners might give, each filed under its exercise and the verdict it deserves.

Every tries_*.py in this folder is loaded. One for a later lesson also fills in `EXPLAINED`.
"""

import importlib
from collections import defaultdict
from pathlib import Path

RIGHT = None
TRIES = defaultdict(list)  # {exercise: [(mistake or RIGHT, answer), …]}
EXPLAINED = {}  # {"13": phrases that the lesson's cells print, and that its prose explains}


def load_all():
    for path in sorted(Path(__file__).parent.glob("tries_*.py")):
        importlib.import_module(f"tests.course.{path.stem}")


def tried(exercise, mistake):
    """File an answer: as a decorator, or called on a lambda or a value."""

    def file(answer):
        TRIES[exercise].append((mistake, answer))
        return answer

    return file
