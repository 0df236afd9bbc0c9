"""TensorArray, and datasets inside traced functions."""


def _raised(action):
    try:
        action()
    except Exception as error:
        return type(error).__name__
    return None


def _eager_and_traced(tf, function):
    return [[each.numpy() for each in way()] for way in (function, tf.function(function))]


def eager_tensor_array_methods(tf):
    def use():
        gaps = tf.TensorArray(tf.float32, 3).write(1, [1, 2])
        rows = tf.TensorArray(tf.int32, 3, clear_after_read=False).unstack([[1], [2], [3]])
        uneven = tf.TensorArray(tf.int32, 2, infer_shape=False).write(0, [1]).write(1, [2, 3])
        grown = tf.TensorArray(tf.string, 0, dynamic_size=True).write(0, "a").write(1, "b")
        empty = tf.TensorArray(tf.float32, 0, dynamic_size=True, element_shape=[2])
        scattered = tf.TensorArray(tf.float32, 3).scatter([2, 0], [1.0, 2.0])
        return [
            *(gaps.stack(), rows.read(2), rows.gather([2, 0]), rows.concat(), uneven.concat()),
            *(grown.size(), grown.stack(), empty.stack(), scattered.stack()),
        ]

    return _eager_and_traced(tf, use)


def eager_only_an_eager_tensor_array_changes_in_place(tf):
    def forgets_the_result():
        array = tf.TensorArray(tf.float32, 1, element_shape=[])
        array.write(0, 1.0)
        return [array.stack()]

    return _eager_and_traced(tf, forgets_the_result)


def eager_mistakes_with_a_tensor_array(tf):
    mistakes = [
        lambda: tf.TensorArray(tf.float32, 1).write(1, 1.0).stack(),
        lambda: tf.TensorArray(tf.float32, 1).write(0, 1.0).read(3),
        lambda: tf.TensorArray(tf.float32, 1).write(0, 1.0).read(-1),
        lambda: tf.TensorArray(tf.float32, 2).write(0, [1.0]).write(1, [1.0, 2.0]).stack(),
        lambda: tf.TensorArray(tf.float32, 1).write(0, tf.constant(1)).stack(),
    ]
    return [[_raised(each), _raised(tf.function(each))] for each in mistakes]


def eager_tensor_array_in_branches_keeps_its_shape(tf):
    shapes = []

    @tf.function
    def positive_rows(table):
        kept = tf.TensorArray(tf.int32, 0, dynamic_size=True)
        doubled = tf.TensorArray(tf.int32, 3)
        for i in tf.range(3):
            doubled = doubled.write(i, table[i] * 2)
            if table[i, 0] > 0:
                kept = kept.write(kept.size(), table[i])
        shapes.extend(array.stack().shape.as_list() for array in (kept, doubled))
        return kept.stack(), doubled.stack()

    return [each.numpy() for each in positive_rows(tf.constant([[1, 2], [-3, 4], [5, 6]]))], shapes


def tensor_array_in_a_session(tf):
    n = tf.placeholder(tf.int32, [])
    step = lambda i, squares: (i + 1, squares.write(i, i * i))
    _, squares = tf.while_loop(lambda i, _: i < n, step, (0, tf.TensorArray(tf.int32, n)))
    return tf.Session().run(squares.stack(), {n: 4})


def eager_datasets_of_one_kind_share_a_trace(tf):
    @tf.function
    def total(dataset, size):
        result = tf.constant(0, tf.int64)
        for count, batch in enumerate(dataset.batch(size)):
            result += count * tf.reduce_sum(batch)
        return result

    size = tf.constant(2, tf.int64)
    results = [total(tf.data.Dataset.range(n), size).numpy() for n in (3, 6, 0)]
    return results, total.experimental_get_tracing_count()


def eager_a_loop_over_a_dataset_lets_shapes_vary(tf):
    @tf.function
    def joined(first, second):
        so_far = tf.zeros([0], tf.int64)
        for a, b in zip(first, second):  # noqa: B905
            so_far = tf.concat([so_far, a * b], 0)
        return so_far

    return joined(tf.data.Dataset.range(5).batch(2), tf.data.Dataset.range(3, 8).batch(2)).numpy()


def eager_break_leaves_an_iterator_where_it_stopped(tf):
    @tf.function
    def until_above(iterator, limit):
        last = tf.constant(-1, tf.int64)
        for item in iterator:
            last = item
            if item > limit:
                break
        return last

    @tf.function
    def first_two(dataset):
        iterator = iter(dataset)
        return next(iterator) + next(iterator)

    dataset = tf.data.Dataset.range(1, 9)
    iterator = iter(dataset)
    results = [until_above(iterator, 2), next(iterator), until_above(iterator, 99)]
    return [each.numpy() for each in (*results, first_two(dataset), first_two(dataset))]


def eager_a_whole_training_loop_in_one_function(tf):
    w, optimizer = tf.Variable(0.0), tf.optimizers.SGD(0.1, momentum=0.5)

    @tf.function
    def train(dataset, epochs):
        for _ in tf.range(epochs):
            for x, y in dataset:
                with tf.GradientTape() as tape:
                    loss = tf.reduce_mean((w * x - y) ** 2)
                optimizer.apply_gradients([(tape.gradient(loss, w), w)])

    train(tf.data.Dataset.from_tensor_slices(([1.0, 2.0, 0.5], [3.0, 6.0, 1.5])).batch(2), 2)
    return w.numpy(), optimizer.iterations.numpy()


def eager_a_dataset_made_in_a_function_uses_its_arguments(tf):
    @tf.function
    def total(values, factor):
        result = 0.0
        dataset = tf.data.Dataset.from_tensor_slices(values).map(lambda x: x * factor)
        for item in dataset.cache().repeat(2):
            result += item
        return result

    calls = ([1.0, 2.0], 1.0), ([3.0, 4.0], 10.0)
    return [total(tf.constant(values), tf.Variable(factor)).numpy() for values, factor in calls]


def eager_map_and_filter_convert_control_flow(tf):
    def steps_to_one(n):
        steps = 0
        while n > 1:
            n = n // 2 if n % 2 == 0 else 3 * n + 1
            steps += 1
        return steps

    dataset = tf.data.Dataset.range(1, 9).filter(lambda n: n > 2 and not n == 5)  # noqa: SIM201
    mapped = tf.function(lambda x: tf.map_fn(steps_to_one, x))(tf.constant([3, 6]))
    return list(dataset.map(steps_to_one).as_numpy_iterator()), mapped.numpy()


def eager_cache_keeps_only_a_complete_pass(tf):
    made = []

    def numbers():
        for number in range(3):
            made.append(number)
            yield number

    spec = tf.TensorSpec([], tf.int32)
    dataset = tf.data.Dataset.from_generator(numbers, output_signature=spec).cache()
    list(dataset.take(1))
    del made[:]
    passes = [list(each.as_numpy_iterator()) for each in (dataset, dataset, dataset.batch(2))]
    return passes, made


def eager_map_fn_holds_to_its_declared_dtype(tf):
    x = tf.constant([1.0, 2.0])
    spec = tf.TensorSpec([], tf.float64)
    return (
        tf.map_fn(lambda item: 1, x, fn_output_signature=spec).numpy(),
        tf.map_fn(lambda item: item > 1, x, dtype=tf.bool).numpy(),
        _raised(lambda: tf.map_fn(lambda item: item, x, fn_output_signature=tf.int32)),
    )
