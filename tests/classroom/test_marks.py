"""Parts, hidden checks and forbidden functions."""

import functools

import numpy as np
import pytest

import minigraph
import minigraph.compat.v1 as tf
from minigraph.classroom import ClassroomError, Course, exercise
from minigraph.classroom.lesson import lessons_of
from minigraph.classroom.release import release
from minigraph.classroom.verdict import Verdict
from tests.classroom.small_course import cell_with, snapshot, write_files


def in_parts(last_points=1):
    @exercise(points=2, part="small")
    def check(attempt):
        attempt.expect(attempt.call(1), 2)

    check.part("large", points=3)(lambda attempt: attempt.expect(attempt.call(50), 100))
    check.part("zero", points=last_points)(lambda attempt: attempt.expect(attempt.call(0), 0))
    check.name = "double"
    return check


@pytest.mark.parametrize(
    ("answer", "earned", "under_a_condition"),
    [(lambda n: 2 * n, 6, 5), (lambda n: n + 1, 2, 0), (lambda n: n * 2 * (n != 1), 4, 3)],
)
def test_each_part_earns_its_points(answer, earned, under_a_condition):
    verdict = in_parts().judge(answer)
    assert (verdict.earned, verdict.passed) == (earned, earned == 6)
    assert in_parts(last_points=0).judge(answer).earned == under_a_condition


def test_the_verdict_lists_the_parts_and_survives_json():
    verdict = in_parts().judge(lambda n: n + 1)
    assert str(verdict).splitlines() == [
        "✗ double: not yet. It earns 2 of 6 points.",
        "Expected the result to be 100, but got 51.",
        "The check called `double(50)`.",
        "✓ small (2 points)",
        "✗ large (3 points)",
        "✗ zero (1 point): Expected the result to be 0, but got 1.",
    ]
    copy = Verdict.from_json(verdict.to_json())
    assert (copy.earned, copy.parts, copy.headline) == (2, verdict.parts, verdict.headline)


def test_a_blank_in_parts_is_not_attempted():
    def blank(n):
        raise NotImplementedError()

    verdict = in_parts().judge(blank)
    assert (verdict.mistake, verdict.parts, verdict.earned) == ("not-attempted", [], 0)


def test_a_time_out_keeps_the_points_of_earlier_parts():
    def answer(n):
        if n == 50:
            raise KeyboardInterrupt
        return 2 * n

    verdict = in_parts().judge(answer, interrupt_is_timeout=True)
    assert (verdict.mistake, verdict.earned) == ("timeout", 2)
    with pytest.raises(KeyboardInterrupt):
        in_parts().judge(answer)


HIDDEN = """
from minigraph.classroom import exercise
from ..exercises.all import doubled

@exercise(points=4, forbid=["np.negative"])
def negated(attempt):
    attempt.expect(attempt.call(0.0), 0.0, "the secret")
"""


def test_hidden_checks_count_only_when_asked_for_and_are_never_released(course, tmp_path):
    write_files(course.folder, {"hidden/more.py": HIDDEN})
    graded = Course(course.folder, hidden=True)
    assert [each["negated"].points for each in (course, graded)] == [1, 5]
    assert graded["doubled"].points == 2
    answers = [lambda x: -x, lambda x: -x if x else 1.0]
    assert [course.judge("negated", answer).earned for answer in answers] == [1, 1]
    assert [graded.judge("negated", answer).earned for answer in answers] == [5, 1]
    assert graded.judge("negated", np.negative).mistake == "forbidden"

    notebook = lessons_of(graded)[1].for_students()
    assert cell_with(notebook, 'check("negated")').metadata.nbgrader.points == 1
    release(graded, tmp_path / "out", solved=True)
    assert not any(b"the secret" in content for content in snapshot(tmp_path / "out").values())


def test_a_hidden_check_needs_an_exercise(course):
    write_files(course.folder, {"hidden/more.py": HIDDEN.replace("def negated", "def negatd")})
    with pytest.raises(ClassroomError, match="negatd, but no exercise"):
        Course(course.folder, hidden=True)["doubled"]


@exercise(forbid=["tf.gradients", "tf.GradientTape.gradient", "np.dot", "sum"])
def slope(attempt):
    x = tf.placeholder(tf.float32, [])
    y = x * x
    tf.gradients(y, x)  # The check itself may.
    attempt.expect(attempt.run(attempt.call(y, x), {x: 3.0}), 6.0)


ALIAS, NAME, PARTIAL = tf.gradients, "gradients", functools.partial(tf.gradients)


def helper(y, x):
    return next(ALIAS(y, each)[0] for each in [x])


def imports_it(y, x):
    from numpy import dot

    return x * float(dot(1, 2))


def on_a_tape(y, x):
    with minigraph.GradientTape() as tape:
        tape.watch(x)
        y = x * x
    return tape.gradient(y, x)


@pytest.mark.parametrize(
    ("answer", "name"),
    [
        (tf.gradients, "tf.gradients"),
        (lambda y, x: tf.gradients(y, x)[0], "tf.gradients"),
        (lambda y, x: minigraph.gradients(y, x)[0], "tf.gradients"),
        (lambda y, x: helper(y, x), "tf.gradients"),
        (lambda y, x, f=PARTIAL: f(y, x)[0], "tf.gradients"),
        (lambda y, x: getattr(tf, NAME)(y, x)[0], "tf.gradients"),
        (on_a_tape, "tf.GradientTape.gradient"),
        (imports_it, "np.dot"),
        (lambda y, x: sum([x, x]), "sum"),
    ],
)
def test_a_forbidden_function_is_found_under_any_name(answer, name):
    verdict = slope.judge(answer)
    assert (verdict.mistake, verdict.earned) == ("forbidden", 0)
    assert f"`{name}`" in verdict.message


def test_a_name_of_the_learners_own_is_not_forbidden():
    def answer(y, x):
        """Does without tf.gradients."""
        gradients, sum = {x: tf.identity(x)}, x
        answer.gradients = gradients
        return next(answer.gradients[x] + sum for _ in "a")

    assert slope.judge(answer).earned == 1


@pytest.mark.parametrize("names", ["tf.gradients", ["tf.gradiens"], ["np.pi"], [np.dot]])
def test_a_slip_in_the_forbidden_names_is_refused(names):
    with pytest.raises((TypeError, ValueError), match=r"tf\.gradients"):
        exercise(forbid=names)
