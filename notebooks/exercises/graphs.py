"""Checks for "Graphs and sessions"."""

import numpy as np

import minigraph.compat.v1 as tf
from minigraph.classroom import Attempt, exercise
from minigraph.observe import Call
from minigraph.support import nest

from .shared import USE_TF_OPERATIONS, Spy, expect_count, number, numbers, result_for


@exercise(
    hints=[
        "Count the placeholder, each operator, and each plain number.",
        "Python evaluates `x + 1.0` twice, and each time it builds new nodes.",
    ],
    trials=1,
)
def nodes_built(attempt: Attempt) -> None:
    expect_count(
        attempt,
        6,
        {
            "counted-names": (2, "A node needs no Python name. Each operator builds one."),
            "forgot-constants": (4, "Each `1.0` is a node, and each `x + 1.0` builds its own."),
            "one-node-short": (5, "Close. The placeholder counts, and so does each `1.0`."),
        },
    )


@exercise(
    hints=[
        "No session is needed here, and no new placeholder.",
        "`*` and `+` work on tensors, and give a tensor. Return it.",
    ]
)
def build_line(attempt: Attempt) -> None:
    slope, intercept = number(attempt), number(attempt) + 10
    values = numbers(attempt, attempt.size(3, 6))
    x = tf.placeholder(tf.float32, name="x")
    before = set(x.graph.get_operations())
    y = attempt.call(x, slope, intercept)
    attempt.require(
        all(op.type != "Placeholder" for op in set(x.graph.get_operations()) - before),
        "new-placeholder",
        "You made a placeholder of your own. Build on the `x` that you were given.",
    )
    found = attempt.run(y, {x: values})
    attempt.expect(
        found,
        slope * values + intercept,
        what=result_for("x", values),
        mistakes={
            "added-first": (slope * (values + intercept), "Multiply first, then add."),
            "swapped": (intercept * values + slope, "The slope and the intercept are swapped."),
        },
    )
    attempt.require_computed(found, advice=USE_TF_OPERATIONS)


@exercise(
    hints=[
        "`with tf.Session() as sess:` opens a session, and closes it for you.",
        "`sess.run` takes the fetch, then a dict from each placeholder to its value.",
        "Inside the block, return `sess.run(y, {x: value})`.",
    ]
)
def evaluate(attempt: Attempt) -> None:
    factor, value = number(attempt), number(attempt)
    x = tf.placeholder(tf.float32, name="x")
    y = tf.multiply(x, factor, name="y")
    with Spy() as spy:
        result = attempt.call(y, x, value)
    attempt.expect(
        result,
        factor * value,
        mistakes={"fetched-the-input": (value, "That is the value you fed. Feed `x`, fetch `y`.")},
    )
    attempt.require_computed(result, advice="Return what your session gives for `y`.")
    attempt.require(attempt.executed(y), "y-not-run", "Your session never ran `y`. Fetch it.")
    attempt.require(
        spy.left_open <= 0, "session-left-open", "Your session is still open. Use a `with` block."
    )


def _fits_any_triangle(attempt: Attempt, call: Call, a: float, b: float) -> bool:
    """Repeat one of the learner's runs, with other sides fed in place of `a` and `b`."""
    feeds = {
        tensor: np.select([np.isclose(fed, a), np.isclose(fed, b)], [20.0, 21.0], fed)
        for tensor, fed in call.feeds.items()
    }
    with attempt.session(list(feeds)) as sess:
        results = nest.flatten(sess.run(call.fetches, feeds))
    return any(each is not None and np.isclose(each, 29.0).any() for each in results)


@exercise(
    hints=[
        "Build first: two placeholders, and the formula on those placeholders.",
        "Give the placeholders names other than `a` and `b`: you still need those numbers.",
        "Then open a session and run the formula, with a feed for each placeholder.",
    ]
)
def hypotenuse(attempt: Attempt) -> None:
    a, b = number(attempt), number(attempt) + 10
    with Spy() as spy:
        result = attempt.call(a, b)
    attempt.expect(
        result,
        np.hypot(a, b),
        mistakes={
            "no-root": (a * a + b * b, "That is a² + b². Take its square root."),
            "no-squares": (np.sqrt(a + b), "Square each side before you add them."),
        },
    )
    attempt.require_run()
    attempt.require(
        spy.fed,
        "nothing-fed",
        "The value is right, but this graph knows only one triangle. Feed `a` and `b` to "
        "placeholders.",
    )
    runs_with_feeds = [call for call in spy.calls if call.feeds and not call.error]
    attempt.require(
        any(_fits_any_triangle(attempt, call, a, b) for call in runs_with_feeds),
        "placeholders-unused",
        "The value is right, but feeding other sides to your graph does not give their long side. "
        "Write the whole formula on the two placeholders, and use `a` and `b` only as feeds.",
    )
    attempt.require_computed(result, advice="Return what the run gives, and use no `py_func`.")
