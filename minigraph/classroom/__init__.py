"""Exercises that check themselves, and the tools that hand them out and grade them.

In reading order: `exercises` (what a teacher defines), `attempt` (what a check can do with an
answer), `trial` and `workspace` (which default graph it runs in), `origins` and `forbidden` (did
the answer do the work itself?), `verdict` (what the learner is told), `blame` and `blanks` (whose
line failed, and whether work was begun), `course` and `lesson` (the folder and its notebooks),
`progress`, `release`, then the `grading` package.
"""

from minigraph.classroom.attempt import Attempt
from minigraph.classroom.course import Course, open_course
from minigraph.classroom.errors import CheckFailed, ClassroomError
from minigraph.classroom.exercises import exercise
from minigraph.classroom.puzzles import Puzzle, puzzle_exercise

__all__ = [
    "Attempt",
    "CheckFailed",
    "ClassroomError",
    "Course",
    "Puzzle",
    "exercise",
    "open_course",
    "puzzle_exercise",
]
