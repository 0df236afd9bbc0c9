"""AutoGraph beyond the common cases: what it carries, what stays Python, and what it refuses."""

import functools


def _raised(action):
    try:
        action()
    except Exception as error:
        known = (NotImplementedError, TypeError, ValueError, KeyError, Exception)
        return next(kind.__name__ for kind in known if isinstance(error, kind))
    return None


def _call(tf, function, *values):
    return tf.function(function)(*map(tf.constant, values))


def eager_logic_runs_its_right_side_only_if_needed(tf):
    looks = tf.Variable(0)

    def look():
        return looks.assign_add(1) > 0

    @tf.function
    def decide(x):
        return x > 0 and look(), x > 0 or look(), not x > 0, 1 < x < 5, True and x

    results = [[each.numpy() for each in decide(tf.constant(x))] for x in (3, -3, 9)]
    return results, looks.numpy()


def eager_attributes_and_items_are_carried_through_a_loop(tf):
    class Tally:
        pass

    def count(n):
        tally, sums, pair = Tally(), {"odd": 0, "even": 0}, (tf.constant(0), tf.constant(1))
        tally.passes = 0
        for i in tf.range(n):
            tally.passes += 1
            pair = pair[1], pair[0] + pair[1]
            if i % 2 == 1:
                sums["odd"] += i
            else:
                sums["even"] += i
        return tally.passes, sums["odd"], sums["even"], pair[0]

    return [each.numpy() for each in _call(tf, count, 7)]


def eager_a_loop_can_give_a_variable_its_first_value(tf):
    @tf.function
    def last(n):
        square = None
        for i in tf.range(n):
            double, square = i * 2, i * i
        return i, double, square

    return [each.numpy() for each in last(tf.constant(4))], _raised(lambda: last(tf.constant(0)))


def eager_ranges_with_steps(tf):
    def digits(start, stop):
        up, down, by_tensor, builtin, halves = 0, 0, 0, 0, 0.0
        for i in tf.range(start, stop, 3):
            up = up * 10 + i
        for i in tf.range(stop, start, -2):
            down = down * 10 + i
        for i in tf.range(start, stop, start + 1):
            by_tensor = by_tensor * 10 + i
        for i in range(stop, start):
            builtin += i
        for x in tf.range(0.0, 2.0, 0.5):
            halves += x
        return up, down, by_tensor, builtin, halves

    return [each.numpy() for each in _call(tf, digits, 1, 8)]


def eager_nested_loops_break_one_level(tf):
    def count(table):
        total = 0
        for row in table:
            for item in row:
                if item < 0:
                    break
                total += item
            while total > 10:
                total -= 10
                if total == 1:
                    continue
        return total

    return _call(tf, count, [[1, 2, -1, 50], [9, 9, 9, 9], [-1, 7, 7, 7]]).numpy()


def eager_the_test_of_a_while_has_its_effect_once_a_pass(tf):
    tests = tf.Variable(0)

    def passes(n):
        while tests.assign_add(1) < 4:
            n += 1
        return n

    return _call(tf, passes, 0).numpy(), tests.numpy()


def eager_loop_options(tf):
    def grow(n):
        row = tf.zeros([1], tf.int32)
        for i in tf.range(n):
            tf.autograph.experimental.set_loop_options(
                shape_invariants=[(row, tf.TensorShape([None]))]
            )
            row = tf.concat([row, [i]], 0)
        while n > 0:
            tf.autograph.experimental.set_loop_options(maximum_iterations=2)
            n -= 1
        return row, n

    return [each.numpy() for each in _call(tf, grow, 5)]


def eager_builtins_on_tensors(tf):
    @tf.function(input_signature=[tf.TensorSpec([None])])
    def describe(x):
        return len(x), int(x[0]), float(len(x)), abs(x), len([1, 2]), int("7")

    return [each.numpy() for each in describe(tf.constant([2.5, -1.0, 4.0]))]


def eager_methods_partials_and_callable_objects_are_converted(tf):
    class Base:
        def clip(self, x, top=1):
            if x > top:
                return tf.constant(top)
            return x

    class Child(Base):
        def __call__(self, x):
            if x < 0:
                x = super().clip(-x, top=3)
            return x

    def use(x):
        return Child()(x), Base().clip(-x), functools.partial(Base().clip, top=2)(-x)

    return [each.numpy() for each in _call(tf, use, -5)]


def eager_closures_stay_shared(tf):
    traces = 0

    def scale(x):
        nonlocal traces
        traces += 1
        if x > 0:
            x *= factor
        return x

    factor = 3
    return _call(tf, scale, 2).numpy(), traces


def eager_do_not_convert(tf):
    @tf.autograph.experimental.do_not_convert
    def fold(x):
        return x if x > 0 else -x

    return _raised(lambda: _call(tf, lambda x: fold(x), 1)), fold(-2)


def eager_a_function_without_source_is_traced_as_it_is(tf):
    namespace = {}
    exec("def triple(x, on=True):\n    return x * 3 if on else x", namespace)
    exec("def fold(x):\n    return x if x > 0 else -x", namespace)
    tripled = _call(tf, namespace["triple"], 2).numpy()
    return tripled, _raised(lambda: _call(tf, namespace["fold"], 2))


def eager_mistakes_in_branches(tf):
    def no_else_return(x):
        if x > 0:
            return x

    def two_dtypes(x):
        if x > 0:
            return x
        return 0

    def two_structures(x):
        if x > 0:
            x = x, x
        return x

    def none_in_one(x):
        y = None
        if x > 0:
            y = x
        return y

    def number_as_condition(x):
        if x:
            x += 1
        return x

    def chooses_a_function(x):
        wave = tf.sin if x > 0 else tf.cos
        return wave(x)

    def raises_while_tracing(x):
        if x < 0:
            raise KeyError("negative")

    mistakes = no_else_return, two_dtypes, two_structures, none_in_one, number_as_condition
    mistakes += chooses_a_function, raises_while_tracing
    return [_raised(lambda: _call(tf, each, 1.0)) for each in mistakes]


def eager_mistakes_in_loops(tf):
    def new_dtype(n):
        total = 0
        for _ in tf.range(n):
            total = tf.cast(total, tf.float32)
        return total

    def new_shape(n):
        row = tf.zeros([1])
        for _ in tf.range(n):
            row = tf.concat([row, row], 0)
        return row

    def appends(n):
        items = []
        for i in tf.range(n):
            items.append(i)
        return items

    def breaks_a_python_loop(n):
        for i in range(5):
            if i > n:
                break

    def becomes_a_tensor(n):
        i = 0
        while i < 10:
            i += n

    def over_a_scalar(n):
        for _ in n:
            pass

    mistakes = new_dtype, new_shape, appends, breaks_a_python_loop, becomes_a_tensor, over_a_scalar
    return [_raised(lambda: _call(tf, each, 3)) for each in mistakes]
