"""What a call of a traced function keeps: the order of dicts, seeds, counts and gradients."""

import numpy as np


def eager_a_dict_argument_keeps_the_order_of_the_first_call(tf):
    @tf.function
    def row(features, **options):
        *outer, [inner] = features.values()
        return tf.stack([*outer, *inner.values(), *options.values()])

    one, two, three, four = map(tf.constant, [1, 2, 3, 4])
    first = row({"z": one, "a": two, "inner": [{"y": three, "b": four}]}, q=one, p=two)
    second = row({"inner": [{"b": four, "y": three}], "a": two, "z": one}, p=two, q=one)
    return first.numpy(), second.numpy(), row.experimental_get_tracing_count()


def eager_a_function_may_not_change_its_lists_and_dicts(tf):
    def outcome(change):
        try:
            tf.function(change)({"a": [tf.constant(1)], "b": tf.constant(2)}, k=1)
        except ValueError:
            return "refused"
        return "allowed"

    def append(d, k):
        d["a"].append(k)

    def replace(d, k):
        d["b"] += k

    def pop(d, k):
        d.pop("b")

    def change_a_copy(d, **options):
        d = dict(d)
        d["b"] += options.pop("k")

    rows = tf.data.Dataset.from_tensors({"a": 1, "b": 2}).map(lambda d: d.pop("b"))
    return list(map(outcome, [append, replace, pop, change_a_copy])), next(iter(rows)).numpy()


def eager_a_dict_of_a_signature_keeps_its_order(tf):
    spec = tf.TensorSpec([], tf.int32)
    row = tf.function(lambda d: tf.stack(list(d.values())), [{"z": spec, "a": spec}])
    return row({"a": 2, "z": 1}).numpy()


def eager_a_dict_in_a_dataset_keeps_its_order(tf):
    Dataset = tf.data.Dataset
    spec = tf.TensorSpec([], tf.int32)
    rows = Dataset.from_tensor_slices({"z": [1], "a": [2]})
    datasets = [
        rows,
        rows.batch(1),
        rows.map(lambda d: {"y": d["z"], "b": d["a"]}),
        Dataset.zip({"z": Dataset.range(1), "a": Dataset.range(5, 6)}),
        Dataset.from_generator(lambda: [{"a": 2, "z": 1}], output_signature={"z": spec, "a": spec}),
    ]
    found = [[(key, value.numpy()) for key, value in next(iter(d)).items()] for d in datasets]
    return found, next(iter(rows.map(lambda d: tf.stack(list(d.values()))))).numpy()


def an_iterator_takes_datasets_whose_keys_are_in_another_order(tf):
    iterator = tf.data.Iterator.from_structure({"z": tf.int32, "a": tf.float32})
    element = iterator.get_next()
    with tf.Session() as sess:
        sess.run(iterator.make_initializer(tf.data.Dataset.from_tensors({"a": 2.5, "z": 1})))
        return sess.run([element["z"], element["a"]])


def eager_datasets_whose_keys_are_in_another_order_share_a_trace(tf):
    @tf.function
    def total(dataset):
        result = 0
        for each in dataset:
            result += each["z"] * 10 + each["a"]
        return result

    datasets = map(tf.data.Dataset.from_tensors, [{"z": 1, "a": 2}, {"a": 2, "z": 1}])
    return [total(each).numpy() for each in datasets], total.experimental_get_tracing_count()


def eager_set_seed_starts_a_traced_functions_numbers_again(tf):
    @tf.function
    def draw():
        total = tf.random.normal([])
        for _ in tf.range(3):
            total += tf.random.uniform([])
        return total

    runs = []
    for _ in range(2):
        tf.random.set_seed(1)
        runs.append([float(draw()), float(draw())])
    tf.random.set_seed(None)
    return runs[0] == runs[1], runs[0][0] == runs[0][1]


def eager_making_a_variable_counts_as_two_traces(tf):
    made = []

    @tf.function
    def read(x):
        if not made:
            made.append(tf.Variable(1))
        return made[0] + x

    counts = []
    for x in (1, 1, 2):
        read(x)
        counts.append(read.experimental_get_tracing_count())
    return counts


def eager_a_variable_starts_from_the_first_calls_argument(tf):
    class Centre(tf.Module):
        mean = None

        @tf.function
        def __call__(self, x):
            if self.mean is None:
                self.mean = tf.Variable(tf.reduce_mean(x))
            return x - self.mean

    direct, nested = Centre(), Centre()
    outer = tf.function(lambda x: nested(x * 2))
    values = [np.float32([1, 3]), np.float32([5, 7])]
    return [function(x).numpy() for function in (direct, outer) for x in values]


def eager_class_methods_and_static_methods_can_be_traced(tf):
    class Base:
        step = 1

        @classmethod
        @tf.function
        def add(cls, x):
            return x + cls.step

        @staticmethod
        @tf.function
        def double(x):
            return x * 2

    class Derived(Base):
        step = 10

    calls = [Base.add, Derived.add, Derived().add, Base.double, Base().double]
    return [call(tf.constant(3)).numpy() for call in calls]


def eager_what_only_an_unused_result_needs_has_a_zero_gradient(tf):
    used, other, unused = tf.Variable(2.0), tf.Variable(3.0), tf.Variable(4.0)
    both = tf.function(lambda: (used * used, other * other, tf.constant(1)))

    def gradients():
        with tf.GradientTape() as tape:
            result = both()[0]
        return tape.gradient(result, [used, other, unused])

    found = [*gradients(), *tf.function(gradients)()]
    return [None if each is None else each.numpy() for each in found]


def eager_a_tape_follows_constant_but_not_stop_gradient(tf):
    x = tf.constant(2.0)
    with tf.GradientTape() as tape:
        tape.watch(x)
        stopped = tf.stop_gradient(x)
        y = 3 * tf.constant(x) + 5 * stopped
    by_x, by_stopped = tape.gradient(y, [x, stopped])
    return by_x.numpy(), by_stopped is None


def eager_a_variable_is_refused_as_a_learning_rate(tf):
    tf.optimizers.SGD(tf.Variable(0.1))


def eager_a_method_with_a_name_scope_is_rewritten(tf):
    class Magnitude(tf.Module):
        @tf.Module.with_name_scope
        def __call__(self, x):
            if x < 0:
                x = -x
            return x

    module = Magnitude()
    return tf.function(lambda x: module(x))(tf.constant(-2)).numpy()
