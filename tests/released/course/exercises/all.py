import minigraph.compat.v1 as tf
from minigraph.classroom import exercise, puzzle_exercise


@exercise(hints=["Build once.", "Use a `placeholder`."], points=2)
def doubled(attempt):
    values = attempt.rng.uniform(3, 9, size=100)
    result = attempt.call(values)
    attempt.expect(result, 2 * values, mistakes={"squared": (values**2, "That is the square.")})
    attempt.require_run()
    attempt.at_most(ops_built=3, sessions=1, given="100 inputs")


@exercise(hints=["Use +."])
def shifted(attempt):
    x, value = tf.placeholder(tf.float32), attempt.rng.normal()
    attempt.expect(attempt.run(attempt.call(x), {x: value}), value + 10)


@exercise()
def RunCounter(attempt):
    hook, runs = attempt.call(), attempt.rng.integers(2, 9)
    with attempt.watch(), hook, tf.Session() as session:
        for _ in range(runs):
            session.run(tf.constant(1))
    attempt.expect(hook.runs, runs, "`runs`")


@exercise(points=0.5)
def op_result(attempt):
    attempt.expect(attempt.answer, [1, None], "your prediction")


@exercise(eager=True)
def negated(attempt):
    value = attempt.rng.normal()
    attempt.expect(attempt.call(tf.constant(value)).numpy(), -value)


which_run = puzzle_exercise(seed=1, level=2)
