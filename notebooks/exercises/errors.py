"""Checks for "Reading errors"."""

import numpy as np

import minigraph.compat.v1 as tf
from minigraph.classroom import Attempt, exercise
from minigraph.observe import Hook

from .shared import RUN_THE_MODEL, USE_TF_OPERATIONS, linear_model, number, numbers, result_for


@exercise(
    hints=[
        "`x` wants a batch, even if there is only one row in it.",
        "Feed `[row]`. A batch of one prediction comes back: take it out with `[0]`.",
    ]
)
def predict_one(attempt: Attempt) -> None:
    x, y, weights = linear_model(attempt, 3)
    row = numbers(attempt, 3)
    with tf.Session() as sess:
        found = attempt.call(sess, x, y, row)
    still_a_batch = "The feed is right now. But that is a batch of one: take the number out."
    attempt.expect(
        found, row @ weights, mistakes={"still-a-batch": ([row @ weights], still_a_batch)}
    )
    attempt.require_computed(found, advice=RUN_THE_MODEL)
    attempt.require(attempt.executed(y), "y-not-run", f"`y` never ran. {RUN_THE_MODEL}")


@exercise(
    hints=[
        "`tf.cast(tensor, tf.float32)` gives a float version of a tensor.",
        "The mean of integers is cut to an integer. So when must you cast?",
    ]
)
def half_the_mean(attempt: Attempt) -> None:
    values = attempt.rng.integers(20, 200, size=attempt.size(3, 8))
    values[0] += (-1 - values.sum()) % len(values)  # so that the mean is never whole
    counts = tf.placeholder(tf.int32, [None], name="counts")
    mean = values.mean()
    found = attempt.run(attempt.call(counts), {counts: values})
    attempt.expect(
        found,
        mean / 2,
        what=result_for("counts", values),
        mistakes={
            "cast-too-late": (mean // 1 / 2, "The fraction was lost. Cast before taking the mean."),
            "not-halved": (mean, "That is the mean. Now halve it."),
        },
    )
    attempt.require_computed(found, advice=USE_TF_OPERATIONS)


class _AdamResults(Hook):
    """Keeps the value that Adam last gave to a variable."""

    def __init__(self) -> None:
        self.value = np.array(np.nan)

    def on_op_end(self, op: tf.Operation, outputs: list[object]) -> None:
        if op.type == "ApplyAdam":
            self.value = np.array(outputs[0])


@exercise(
    hints=[
        "Read which variable the error names. Did you make it, or did Adam?",
        "Build the initializer after `minimize`.",
        "A variable's value lives in its session. Read `w` in the one that trained it.",
    ]
)
def one_adam_step(attempt: Attempt) -> None:
    side = -1 if attempt.trial % 2 else 1
    start = side * number(attempt)
    with _AdamResults() as adam:
        found = attempt.call(start)
    attempt.require_run()
    steps = attempt.executed("ApplyAdam")
    attempt.require(
        steps, "never-trained", "Adam never took a step. Run what its `minimize` returns."
    )
    attempt.require(steps == 1, "wrong-steps", f"Adam made {steps} updates. Make just one.")
    untrained = "`w` is back at its start. Train it, then read it in the same session."
    attempt.expect(
        found,
        start - side * 0.5,  # Adam's first step is as long as its learning rate
        mistakes={"training-lost": (start, untrained)},
    )
    attempt.require_computed(found, advice="Return what the session gives for `w`.")
    attempt.require(
        np.isclose(adam.value, found, atol=1e-3).any(),
        "trained-something-else",
        "The result is right, but it is not what Adam made of its variable. Start `w` at `start`, "
        "let Adam take the step, and return `w`.",
    )


_WHY = {
    "a": ("values-while-building", "a: building needs no values, so it cannot miss that of `v`."),
    "b": ("missed-known-shapes", "b: both shapes are known while building. Do they fit?"),
    "c": ("unknown-shape", "c: the length of `p` is `None`, so it might still turn out to fit."),
    "d": ("missed-dtypes", "d: dtypes are always known while building. What is that of `[1]`?"),
    "e": ("values-while-building", "e: building cannot know what a later run will feed."),
}


@exercise(
    hints=[
        "While building, the engine knows dtypes and declared shapes, but no values.",
        "Two of the five can be seen to be wrong from dtypes and declared shapes alone.",
    ],
    trials=1,
)
def fail_while_building(attempt: Attempt) -> None:
    is_collection = isinstance(attempt.answer, set | frozenset | list | tuple)
    guess = {str(letter).strip().lower() for letter in attempt.answer} if is_collection else set()
    attempt.require(
        is_collection and guess <= _WHY.keys(),
        "not-letters",
        'Answer with a set of letters from a to e, like `{"a", "b"}`.',
    )
    if misses := sorted(guess ^ {"b", "d"}):
        attempt.fail(*_WHY[misses[0]])
