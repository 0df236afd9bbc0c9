"""Checks for "Branches and loops"."""

import math

import numpy as np

import minigraph.compat.v1 as tf
from minigraph.classroom import Attempt, exercise

from .shared import (
    USE_TF_OPERATIONS,
    LoopGuard,
    Outputs,
    number,
    numbers,
    require_no_loop,
    result_for,
)


@exercise(
    hints=[
        "`tf.cond(flag, if_true, if_false)` takes two functions with no arguments.",
        "Call `tf.matmul` inside the first function, not before the `tf.cond`.",
    ]
)
def maybe_square(attempt: Attempt) -> None:
    size = attempt.size(2, 4)
    values = numbers(attempt, size, size)
    flag = tf.placeholder(tf.bool, [], name="flag")
    matrix = tf.placeholder(tf.float32, [size, size], name="matrix")
    result = attempt.call(flag, matrix)
    found = attempt.run(result, {flag: True, matrix: values})
    attempt.require(
        flag.consumers(),
        "flag-unused",
        "No node reads `flag`, so every run does the same. Give `flag` itself to `tf.cond`. In "
        "graph mode, `flag == True` and `flag is True` are plain `False`, decided while building.",
    )
    attempt.expect(
        found,
        values @ values,
        what=f"{result_for('matrix', values)} and a true flag",
        mistakes={
            "branches-swapped": (values, "The branch for a true flag comes first."),
            "elementwise": (values * values, "`*` multiplies item by item. Use `tf.matmul`."),
        },
    )
    attempt.require_computed(found, advice=USE_TF_OPERATIONS)
    with Outputs() as outputs:
        found = attempt.run(result, {flag: False, matrix: values})
    attempt.expect(found, values, what=f"{result_for('matrix', values)} and a false flag")
    products = [
        a for a in outputs.arrays if a.shape == values.shape and np.allclose(a, values @ values)
    ]
    attempt.require(
        not products and not attempt.executed("MatMul"),
        "built-outside-branch",
        "The values are right, but the product ran although the flag was false. Build it inside "
        "a function that you give to `tf.cond`.",
    )


@exercise(
    hints=[
        "Carry two values: the count so far, and what is left. They start as `[0, x]`.",
        "Go on while what is left is at least 1. The body returns both new values.",
        "`tf.while_loop` returns the last of both values. Return only the count.",
    ]
)
def halvings(attempt: Attempt) -> None:
    x = tf.placeholder(tf.float32, [], name="x")
    count = attempt.call(x)
    attempt.require(
        not isinstance(count, list | tuple),
        "all-loop-values",
        "`tf.while_loop` gives back every value that it carries. Return only the count.",
    )
    power = attempt.size(2, 7)
    for value in (1.5 * 2.0**power, 2.0**power, 0.5, 1.5 * 2.0 ** attempt.size(60, 120)):
        right = max(0, math.floor(math.log2(value)) + 1)
        with LoopGuard(attempt, "Test and halve the value that the loop carries, not `x`."):
            found = attempt.run(count, {x: value})
        attempt.require(
            right < 2 or np.any(found) or attempt.loops != [0],
            "loop-never-starts",
            f"For {value:g}, your loop made no pass. Its condition says when to go on, not when "
            "to stop.",
        )
        attempt.expect(
            found,
            right,
            what=f"the count for {value:g}",
            mistakes={
                "stops-early": (right - 1, f"One short for {value:g}. Exactly 1 is not below 1."),
                "one-too-many": (right + 1, f"One too many for {value:g}. Count from 0."),
            },
        )
        attempt.require(
            not right or attempt.loops,
            "no-loop",
            "The count is right, but the graph has no loop. Let a `tf.while_loop` do the halving, "
            "for as long as the value needs.",
        )
        attempt.require(
            sum(attempt.loops) >= right - 1,
            "loop-does-not-halve",
            f"The count for {value:g} is {right}, but your loop made {sum(attempt.loops)} passes. "
            "Halve once in each pass, and count the passes.",
        )
        attempt.require(
            not attempt.executed("Log"),
            "loop-does-not-halve",
            "The count is right, but a logarithm found it. Let the loop find it, by halving.",
        )


@exercise(
    hints=[
        "Arithmetic on a tensor already works on every item.",
        "`tf.maximum(a, b)` picks the larger, item by item. What should `b` be?",
    ]
)
def overshoot(attempt: Attempt) -> None:
    limit, distances = number(attempt), attempt.rng.uniform(2, 9, attempt.size(5, 16))
    distances[::2] *= -1
    values = attempt.rng.permutation(limit + distances)
    x = tf.placeholder(tf.float32, [None], name="values")
    built = attempt.call(x, limit)
    # A small `tf.map_fn` stays under this, and is told about its loop below.
    attempt.require(
        attempt.recording.counts.ops_built <= 20,
        "python-loop",
        f"You built {attempt.recording.counts.ops_built} operations. A Python loop copies its body "
        "for each item, and fits just one length. Work on the whole of `values` at once.",
    )
    found = attempt.run(built, {x: values})
    attempt.expect(
        found,
        np.maximum(values - limit, 0),
        what=result_for("values", values),
        mistakes={
            "goes-negative": (values - limit, "A value under the limit should give 0."),
            "reduced": (
                np.max(values - limit),
                "`tf.reduce_max` gives one number for all. `tf.maximum` works item by item.",
            ),
            "limit-not-subtracted": (np.maximum(values, limit), "Subtract the limit."),
        },
    )
    require_no_loop(attempt, "items", "Work on the whole of `values` at once.")
    attempt.require_computed(found, advice=USE_TF_OPERATIONS)
