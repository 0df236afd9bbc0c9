"""Names and mistakes that few programs reach."""

import pickle

import numpy as np


def _run(tf, fetches, feeds=None):
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        return sess.run(fetches, feeds)


def _raised(*actions):
    """The nearest class that Python or tf.errors names: TensorFlow has private subclasses."""
    kinds = []
    for action in actions:
        try:
            action()
            kinds.append("no error")
        except Exception as error:
            kinds.append(next(k for k in type(error).__mro__ if k.__name__[0] != "_").__name__)
    return kinds


def dtypes_know_their_range(tf):
    ranges = [(float(each.min), float(each.max)) for each in (tf.int8, tf.uint16, tf.float16)]
    return ranges, tf.float32 == "no dtype", _raised(lambda: tf.string.min, lambda: tf.bool.max)


def dtypes_have_many_spellings(tf):
    spellings = [np.dtype("S3"), np.str_, "half", "double", np.int16]
    return [tf.as_dtype(each).name for each in spellings], _raised(lambda: tf.as_dtype("real"))


def shapes_compare_and_join(tf):
    shape = tf.TensorShape([2, None])
    joined = [1] + shape + [3]
    same = hash(shape) == hash(tf.TensorShape([2, None]))
    return joined.as_list(), same, bool(tf.TensorShape(None)), _raised(lambda: tf.TensorShape([-2]))


def operations_show_their_parts(tf):
    with tf.device("/cpu:0"):
        x = tf.placeholder(tf.int32, [2])
    return x.op.get_attr("dtype").name, [each.name for each in x.op.values()], bool(x.device)


def an_operation_has_no_such_attribute(tf):
    return tf.constant(1).op.get_attr("colour")


def a_control_input_must_be_a_node(tf):
    with tf.control_dependencies([3]):
        return tf.constant(1).name


def a_nested_graph_cannot_be_reset(tf):
    with tf.Graph().as_default():
        tf.reset_default_graph()


def a_session_lists_its_graph(tf):
    tf.constant(1, name="one")
    with tf.Session() as sess:
        return [node.name for node in sess.graph_def.node]


def a_misspelt_setting(tf):
    return tf.ConfigProto(alow_soft_placement=True)


def gpu_options_go_into_a_config(tf):
    options = tf.GPUOptions(per_process_gpu_memory_fraction=0.5, allow_growth=True)
    config, plain = tf.ConfigProto(gpu_options=options), tf.ConfigProto()
    with tf.Session(config=config) as sess:
        growth = config.gpu_options.allow_growth, plain.gpu_options.allow_growth
        return sess.run(tf.constant(1)), growth, _raised(lambda: tf.GPUOptions(grow=True))


def a_callable_can_take_options(tf):
    x = tf.placeholder(tf.float32)
    with tf.Session() as sess:
        return sess.make_callable(x * 2, [x], accept_options=True)(3.0, options=None)


def a_size_divided_by_zero_is_for_the_run_to_find(tf):
    zeros = tf.zeros(tf.constant([4]) // 0)
    return _raised(lambda: _run(tf, zeros))


def eager_integers_divided_by_zero(tf):
    return tf.constant(4) // 0


def an_interactive_session_makes_its_graph_the_default(tf):
    graph = tf.Graph()
    sess = tf.InteractiveSession(graph=graph)
    inside = tf.get_default_graph() is graph, tf.constant(2).eval()
    sess.close()
    return inside, tf.get_default_graph() is graph


def a_scalar_times_a_tensor(tf):
    values = tf.constant([1.0, 2.0])
    return _run(tf, tf.scalar_mul(3, values)), _raised(lambda: tf.scalar_mul(values, values))


def the_scalar_may_be_a_variable_or_fed(tf):
    values, fed = tf.constant([1.0, 2.0]), tf.placeholder(tf.float32, [])
    products = [tf.scalar_mul(each, values) for each in (tf.Variable(2.0), fed)]
    row = tf.Variable([1.0, 2.0])
    return _run(tf, products, {fed: 3.0}), _raised(lambda: tf.scalar_mul(row, values))


def what_counts_as_a_tensor(tf):
    return [tf.is_tensor(each) for each in (tf.constant(1), tf.Variable(1), 1, np.ones(1))]


def sums_of_unlike_terms(tf):
    x = tf.placeholder(tf.float32)
    unlike = tf.add_n([x, tf.ones([2])])
    return _raised(lambda: tf.add_n([]), lambda: _run(tf, unlike, {x: 1.0}))


def constants_that_do_not_fit(tf):
    return _raised(
        lambda: tf.constant([1, 2, 3], shape=[2]),
        lambda: tf.constant([1, 2], shape=[2, 1], verify_shape=True),
        lambda: tf.constant(tf.constant(1)),
        lambda: tf.constant(None),
        lambda: tf.constant({"a": 1}),
    )


def random_initializers_keep_their_bounds(tf):
    initializers = [
        tf.random_uniform_initializer(2.0, 3.0, seed=1),
        tf.truncated_normal_initializer(2.5, 0.25, seed=1),
        tf.random_normal_initializer(2.5, 0.01, seed=1),
    ]
    values = _run(tf, [initializer([500]) for initializer in initializers])
    return [(each.dtype.name, bool(2 <= each.min() < each.max() <= 3)) for each in values]


def local_variables_have_their_own_initializer(tf):
    local = tf.Variable(4, collections=[tf.GraphKeys.LOCAL_VARIABLES], trainable=False)
    with tf.Session() as sess:
        sess.run(tf.local_variables_initializer())
        return sess.run(local), len(tf.global_variables()), len(tf.local_variables())


def masks_of_several_dimensions(tf):
    values = np.arange(8).reshape(2, 2, 2)
    mask = [[True, False], [False, True]]
    return _run(tf, tf.boolean_mask(values, mask)), _raised(lambda: tf.boolean_mask(values, True))


def a_mask_of_several_dimensions_further_in(tf):
    values = np.arange(8).reshape(2, 2, 2)
    return _run(tf, tf.boolean_mask(values, [[True, False], [False, True]], axis=1))


def masks_that_keep_nothing_of_a_fed_batch(tf):
    x = tf.placeholder(tf.float32, [None, 2, 3])
    kept = tf.boolean_mask(x, x[:, :, 0] > 0)
    results = [_run(tf, kept, {x: np.zeros((rows, 2, 3))}) for rows in (0, 2)]
    return kept.shape.as_list(), results


def top_k_of_too_few(tf):
    x = tf.placeholder(tf.float32)
    three = tf.nn.top_k(x, 3)
    return _raised(lambda: tf.nn.top_k([1.0], 3), lambda: _run(tf, three, {x: [1.0]}))


def splits_that_do_not_add_up(tf):
    x, unknown = tf.ones([5]), tf.placeholder(tf.float32)
    shapes = [str(part.shape) for part in tf.split(unknown, [1, 2])]
    return shapes, _raised(
        lambda: tf.split(x, 2), lambda: tf.split(x, [1, 1]), lambda: tf.unstack(unknown)
    )


def mirrored_padding_of_a_fed_batch(tf):
    x = tf.placeholder(tf.int32, [None, 3])
    padded = [tf.pad(x, [[1, 0], [2, 1]], mode) for mode in ("REFLECT", "SYMMETRIC")]
    shapes = [each.shape.as_list() for each in padded]
    return shapes, _run(tf, padded, {x: [[1, 2, 3], [4, 5, 6]]})


def mirrored_padding_wider_than_the_tensor(tf):
    return _run(tf, tf.pad([1, 2], [[2, 0]], "REFLECT"))


def the_gradient_of_mirrored_padding(tf):
    x = tf.constant([1.0, 2.0, 3.0])
    weighted = tf.pad(x, [[2, 1]], "REFLECT") * np.arange(6, dtype=np.float32)
    return _run(tf, tf.gradients(weighted, x)), _raised(lambda: tf.pad(x, [[1, 1]], "WRAP"))


def nothing_to_optimize(tf):
    return tf.train.GradientDescentOptimizer(0.1).minimize(tf.constant(1.0))


def eager_variables_stand_for_numbers(tf):
    one, several = tf.Variable(2.5), tf.Variable([1, 2])
    items = [each.numpy() for each in several]
    return int(one), float(one), bool(one), np.asarray(several), items, _raised(lambda: hash(one))


def eager_tensors_stand_for_numbers(tf):
    two = tf.constant(2)
    copy = pickle.loads(pickle.dumps(tf.constant([1.5])))
    return "abc"[two], copy.numpy(), _raised(lambda: len(two), two.eval)


def eager_constants_that_do_not_fit(tf):
    return _raised(lambda: tf.constant([1, 2], shape=[3]), lambda: tf.constant([[1], [1, 2]]))


def eager_an_optimizer_takes_a_function(tf):
    w, optimizer = tf.Variable(3.0), tf.compat.v1.train.GradientDescentOptimizer(0.25)
    optimizer.minimize(lambda: w * w)
    return w.numpy(), _raised(lambda: optimizer.minimize(w * w))


def eager_a_tape_lists_its_variables(tf):
    used, frozen = tf.Variable(1.0, name="used"), tf.Variable(1.0, trainable=False)
    with tf.GradientTape() as tape:
        tf.multiply(used, frozen)
    return [variable.name for variable in tape.watched_variables()]
