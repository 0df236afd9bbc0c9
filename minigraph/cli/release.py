"""`minigraph release`: the notebooks for students, or the key."""

import argparse
from pathlib import Path
from typing import Any

from minigraph.cli.common import add_course_option, reporting_errors

_SECONDS = 60  # For each cell of the reference answers: only there to end an endless loop.


def add_parser(subparsers: Any) -> None:
    summary = "write the students' notebooks, with no answer in them"
    parser = subparsers.add_parser("release", help=summary, description=summary)
    parser.add_argument("folder", type=Path, metavar="DIR", help="where to write them")
    parser.add_argument("--solved", action="store_true", help="write the key instead")
    add_course_option(parser)
    parser.set_defaults(handler=_release)


@reporting_errors
def _release(arguments: argparse.Namespace) -> int:
    from loky import cpu_count

    from minigraph.classroom import Course
    from minigraph.classroom.attempt import plural
    from minigraph.classroom.grading.kernel import Limits
    from minigraph.classroom.grading.references import check_references, faulty_course
    from minigraph.classroom.lesson import lessons_of
    from minigraph.classroom.release import release

    course = Course(arguments.course)
    # Students run this command for the built-in course, which the project's own tests try.
    if arguments.course and (
        faults := check_references(lessons_of(course), cpu_count(), Limits(_SECONDS))
    ):
        raise faulty_course(faults)
    files = release(course, arguments.folder, arguments.solved)
    notebooks = plural(sum(path.suffix == ".ipynb" for path in files), "notebook")
    kind = "with the answers" if arguments.solved else "for students"
    print(f"Wrote {notebooks} {kind} to {arguments.folder}")
    return 0
