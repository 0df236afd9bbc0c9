"""Gradients in version 2: the tape, loops, custom gradients and py_function."""


def _raised(action):
    try:
        action()
    except Exception as error:
        return type(error).__name__
    return None


def _values(tensors):
    return [None if each is None else each.numpy() for each in tensors]


def _three_ways(tf, function, x, others=()):
    """The gradients eagerly, with the tape around a traced call, and with the tape inside one."""

    def differentiate(function, x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = function(x)
        return tape.gradient(y, [x, *others])

    inside = tf.function(lambda x: differentiate(function, x))
    ways = differentiate(function, x), differentiate(tf.function(function), x), inside(x)
    return [_values(each) for each in ways]


def eager_anything_has_the_gradient_one_by_itself(tf):
    x, frozen, w = tf.constant([1.0, 2.0]), tf.Variable(1.0, trainable=False), tf.Variable(2.0)
    with tf.GradientTape(persistent=True) as tape:
        y = w * 3
    return _values([tape.gradient(x, x), tape.gradient(frozen, frozen), tape.gradient([w, y], w)])


def eager_the_result_of_an_assign_is_a_read(tf):
    w = tf.Variable(2.0)
    return _three_ways(tf, lambda x: w.assign_add(x) * 3, tf.constant(1.0), [w])


def eager_a_traced_branch_that_is_not_taken_gives_zero(tf):
    used, skipped = tf.Variable(2.0), tf.Variable(3.0)
    choose = lambda x: tf.cond(x > 0, lambda: x * used, lambda: x * skipped)
    return _three_ways(tf, choose, tf.constant(5.0), [used, skipped])


def eager_gradients_through_loops(tf):
    w = tf.Variable(0.5)
    loops = [
        lambda x: tf.while_loop(lambda v: v[0] < 5, lambda v: [v * x + w], [x])[0],
        lambda x: tf.map_fn(lambda item: item * item * w, x),
        lambda x: tf.scan(lambda so_far, item: so_far * item + w, x),
        lambda x: tf.scan(lambda so_far, item: so_far * item, x, w * 1, reverse=True),
    ]
    return [_three_ways(tf, loop, tf.constant([1.5, 2.0, 3.0]), [w]) for loop in loops]


def eager_back_prop_false_stops_gradients_in_a_graph(tf):
    loops = [
        lambda x: tf.while_loop(lambda v: v[0] < 5, lambda v: [v * 2], [x], back_prop=False)[0],
        lambda x: tf.map_fn(tf.square, x, back_prop=False),
        lambda x: tf.scan(tf.multiply, x, back_prop=False),
    ]
    return [_three_ways(tf, loop, tf.constant([1.0, 2.0]))[::2] for loop in loops]


def eager_second_gradient_through_a_loop_and_a_branch(tf):
    @tf.function
    def curvature(x):
        with tf.GradientTape() as outer:
            outer.watch(x)
            with tf.GradientTape() as inner:
                inner.watch(x)
                y = x
                for _ in tf.range(2):
                    y = y * x
                if y > 0:
                    y = tf.exp(y / 8)
            slope = inner.gradient(y, x)
        return slope, outer.gradient(slope, x)

    return _values(curvature(tf.constant(2.0)))


def gradients_through_loops_in_a_session(tf):
    x = tf.placeholder(tf.float32, [None])
    power = tf.while_loop(lambda i, _: i < 3, lambda i, y: (i + 1, y * x), (0, x))[1]
    results = power, tf.map_fn(tf.square, x), tf.scan(tf.multiply, x)
    return tf.Session().run([tf.gradients(y, x)[0] for y in results], {x: [1.0, 2.0, 3.0]})


def eager_jacobians(tf):
    a, b, idle = tf.Variable([1.0, 2.0]), tf.Variable(3.0), tf.Variable([1.0])

    def jacobians(table):
        with tf.GradientTape(persistent=True) as tape:
            tape.watch(table)
            y, rows = tf.stack([a * b, a]), table[:, :2] * table[:, 1:]
        zero = tape.jacobian(y, idle, unconnected_gradients="zero")
        return *tape.jacobian(y, [a, b, idle]), zero, tape.batch_jacobian(rows, table)

    table = tf.constant([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])
    traced = tf.function(jacobians, input_signature=[tf.TensorSpec([None, 3])])
    return _values(jacobians(table)), _values(traced(table))


def eager_stop_recording_and_reset(tf):
    x, y = tf.Variable(2.0), tf.Variable(3.0)

    def paused():
        with tf.GradientTape() as tape:
            with tape.stop_recording():
                hidden = y * y
            z = x * hidden
        return tape.gradient(z, [x, y])

    with tf.GradientTape() as tape:
        forgotten = y * y
        tape.reset()
        z = x * forgotten
    return [_values(each) for each in (paused(), tf.function(paused)(), tape.gradient(z, [x, y]))]


def eager_mistakes_with_a_tape(tf):
    w = tf.Variable(1.0)
    with tf.GradientTape(persistent=True) as tape:
        y = w * w
    return [
        _raised(lambda: tape.stop_recording().__enter__()),
        _raised(lambda: tape.watch(3.0)),
        _raised(lambda: tape.gradient(None, w)),
        _raised(lambda: tape.gradient(y, w, unconnected_gradients="other")),
    ]


def eager_custom_gradients(tf):
    w = tf.Variable(3.0)

    @tf.custom_gradient
    def doubled_slope(x):
        e = tf.exp(x)
        return e, lambda upstream: upstream * e * 2

    @tf.custom_gradient
    def two_by_two(x, y):
        return (x * y, x + y), lambda first, second: (first * 10 + second, None)

    @tf.custom_gradient
    def weighted(x):
        def gradient(upstream, variables=None):
            return upstream * w, [tf.reduce_sum(upstream * x) * 100]

        return x * w, gradient

    functions = [
        doubled_slope,
        lambda x: two_by_two(x, x * w)[0],
        weighted,
        lambda x: tf.map_fn(lambda item: doubled_slope(item) * w, x),
    ]
    x = tf.constant([0.0, 1.0])
    found = [_three_ways(tf, function, x, [w]) for function in functions]
    # Through a function, TensorFlow may give zeros for a gradient of None.
    return found[0], found[1][0], found[2:]


def eager_second_gradient_of_a_custom_gradient(tf):
    @tf.custom_gradient
    def cube(x):
        return x**3, lambda upstream: upstream * 5 * x**2

    def slope(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = cube(x)
        return tape.gradient(y, x)

    return _three_ways(tf, slope, tf.constant(2.0))


def custom_gradient_in_a_session(tf):
    @tf.custom_gradient
    def softplus(x):
        e = tf.exp(x)
        return tf.log(1 + e), lambda upstream: upstream * (1 - 1 / (1 + e))

    x = tf.placeholder(tf.float32)
    return tf.Session().run(tf.gradients(softplus(x), x), {x: [0.0, 100.0]})


def eager_mistakes_in_a_custom_gradient(tf):
    w = tf.Variable(3.0)
    ignores_variables = tf.custom_gradient(lambda x: (x * w, lambda upstream: upstream))
    too_few = tf.custom_gradient(lambda x, y: (x * y, lambda upstream: upstream))
    with tf.GradientTape() as tape:
        y = too_few(w * 1, w * 2)
    return _raised(lambda: ignores_variables(1.0)), _raised(lambda: tape.gradient(y, w))


def eager_py_function_has_a_gradient_and_is_called_once(tf):
    calls = []

    def square(x):
        calls.append(tf.executing_eagerly())
        return x * x if x.numpy() > 0 else x

    return _three_ways(
        tf, lambda x: tf.py_function(square, [x], tf.float32), tf.constant(3.0)
    ), calls


def eager_py_function_forms(tf):
    seen = []

    @tf.py_function(Tout=[tf.int32, tf.float64])
    def divide(x, by):
        return x // by, 0.5

    @tf.function
    def run(x):
        tf.py_function(lambda value: seen.append(value.numpy()), [x], [])
        tf.numpy_function(lambda value: seen.append(-1) or value, [x], tf.int32, stateful=False)
        return divide(x, 2)

    return (
        [_values(run(tf.constant(x))) for x in (7, 9)],
        seen,
        _raised(lambda: tf.py_function(lambda x: x, [1], tf.float32)),
        _raised(lambda: tf.py_function(lambda: {}["key"], [], tf.float32)),
    )


def py_function_in_a_session(tf):
    x = tf.placeholder(tf.float32)
    y = tf.py_function(lambda value: value * value * float(value.numpy() > 0), [x], tf.float32)
    return tf.Session().run([y, tf.gradients(y, x)], {x: 3.0})
