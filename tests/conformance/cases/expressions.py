"""One-line programs, most of them mistaken, each with its value or the class of its error.

`row` and `grid` are constants. `any_row` and `any_grid` have their values, but no static shape.
"""

import numpy as np

ROW, GRID = np.float32([1, 2, 3]), np.float32([[1, 2, 3], [4, 5, 6]])


def _class_of(error):
    return next(kind.__name__ for kind in type(error).__mro__ if kind.__name__[0] != "_")


def _outcomes(tf, lines):
    outcomes = {}
    for line in lines.strip().splitlines():
        try:
            outcomes[line.strip()] = _outcome(tf, line.strip())
        except Exception as error:
            outcomes[line.strip()] = _class_of(error)
    return outcomes


def _outcome(tf, line):
    names = {"tf": tf, "np": np, "Dataset": tf.data.Dataset}
    if tf.executing_eagerly():
        value = eval(line, names | {"row": tf.constant(ROW), "grid": tf.constant(GRID)})
        return value.numpy() if tf.is_tensor(value) else value
    with tf.Graph().as_default(), tf.Session() as sess:
        unknown = {"any_row": tf.placeholder(tf.float32), "any_grid": tf.placeholder(tf.float32)}
        value = eval(line, names | unknown | {"row": tf.constant(ROW), "grid": tf.constant(GRID)})
        if not tf.is_tensor(value):
            return value
        sess.run(tf.global_variables_initializer())
        return sess.run(value, dict(zip(unknown.values(), (ROW, GRID), strict=True)))


def shapes_that_only_a_run_knows(tf):
    return _outcomes(
        tf,
        """
        tf.concat([any_row, any_row], 0)
        tf.stack([any_row, any_row], 1)
        tf.unstack(any_grid, 2)[1]
        tf.unstack(any_grid, 3)[1]
        tf.tile(any_row, [2])
        tf.tile(any_row, tf.shape(any_grid))
        tf.tile(row, tf.shape(any_row))
        tf.reshape(row, tf.shape(any_row))
        tf.expand_dims(any_row, 1)
        tf.squeeze(any_grid[:1])
        tf.slice(any_grid, [0, 1], [1, 2])
        tf.slice(grid, [0, 0], tf.shape(any_grid) - 1)
        tf.slice(any_row, [2], [5])
        tf.one_hot(tf.cast(any_row, tf.int32), 3)
        tf.matmul(any_grid, any_grid)
        tf.matrix_diag(any_row)
        tf.trace(any_grid)
        tf.eye(tf.size(any_row))
        tf.where(any_row > 1, any_grid, any_grid)
        tf.gather_nd(any_grid, [[1, 2]])
        tf.unsorted_segment_sum(any_row, [0, 0, 1], 2)
        tf.cond(any_row > 1, lambda: row, lambda: -row)
        tf.cond(tf.size(any_row) > 1, lambda: row, lambda: grid)
        tf.nn.sparse_softmax_cross_entropy_with_logits(labels=[0], logits=any_grid)
        tf.nn.sparse_softmax_cross_entropy_with_logits(labels=[0, 3], logits=any_grid)
        tf.zeros(tf.shape(grid) * 2).shape.as_list()
        """,
    )


def mistaken_arguments(tf):
    return _outcomes(
        tf,
        """
        tf.reshape(grid, [-1, -1])
        tf.reshape(row, [None, 1])
        tf.zeros([-1])
        tf.zeros([None])
        tf.expand_dims(row)
        tf.reverse(row, 0)
        row[0, 0]
        row[0.5]
        tf.concat(0, [row, row])
        tf.concat([], 0)
        tf.range(1, 0)
        tf.range(0, 1, 0)
        tf.where(row > 1, row)
        tf.reduce_sum(grid, 0.5)
        tf.reduce_sum(grid, 0, reduction_indices=0)
        tf.norm(row, "two")
        tf.random_uniform([1], dtype=tf.int32)
        tf.nn.dropout(row, rate=1.0)
        tf.nn.dropout(row)
        tf.nn.sigmoid_cross_entropy_with_logits(labels=row, logits=grid)
        tf.losses.mean_squared_error(row, grid)
        tf.convert_to_tensor(row, tf.int32)
        tf.cond(row > 1, lambda: row, lambda: row)
        tf.cond(row[0] > 1, row, row)
        tf.while_loop(row, row, [row])
        tf.while_loop(lambda: True, lambda: [], [])
        tf.py_func(lambda: [np.int32(1)], [], [tf.int32, tf.int32])[0]
        tf.gradients([row], [row], [row, row])
        tf.gradients(row, grid, unconnected_gradients="one")
        """,
    )


def norms(tf):
    return _outcomes(
        tf,
        """
        tf.norm(-row, 3)
        tf.norm(grid, 0.5, 1, keepdims=True)
        tf.norm(grid, 1) + tf.norm(grid, 2)
        tf.norm(row, 0)
        tf.norm(row, "fro")
        tf.norm(grid, "fro", (0, 1))
        tf.norm(-grid, 1, (0, 1))
        tf.norm(grid, np.inf, [-2, -1], keepdims=True)
        tf.norm(tf.stack([grid, -2 * grid]), 1, (2, 1))
        tf.norm(grid, 3, (0, 1))
        """,
    )


def mistaken_variables(tf):
    return _outcomes(
        tf,
        """
        tf.Variable(None)
        tf.Variable(any_row)
        tf.variable_scope(None).__enter__()
        tf.get_variable("v", [3], initializer=row)
        tf.get_variable("v", [None])
        tf.train.Saver()
        tf.train.Saver([tf.Variable(1)]).restore(tf.get_default_session(), None)
        """,
    )


def sizes_in_version_1(tf):
    return _outcomes(
        tf,
        """
        int(tf.placeholder(tf.int32, [None]).shape[0])
        bool(row.shape[0]), bool(tf.TensorShape([None])[0])
        np.zeros(row.shape[0]).shape
        tf.get_collection_ref("mine") is tf.get_collection_ref("mine")
        tf.train.global_step(tf.get_default_session(), tf.constant(7))
        Dataset.range(3).batch(2).output_types.name
        Dataset.range(3).batch(2).output_shapes.as_list()
        Dataset.range(3).make_one_shot_iterator().initializer
        tf.data.Iterator.from_structure(tf.float32).make_initializer(Dataset.range(3))
        iter(Dataset.range(3))
        """,
    )


def eager_mistaken_pipelines(tf):
    return _outcomes(
        tf,
        """
        Dataset.from_generator([1], tf.int32)
        Dataset.from_generator(lambda: [1])
        Dataset.range()
        Dataset.zip((Dataset.range(1), 2))
        Dataset.range(3).filter(lambda n: n)
        Dataset.range(3).batch(0)
        Dataset.from_tensor_slices(1)
        tf.compat.v1.data.make_initializable_iterator(Dataset.range(3))
        tf.compat.v1.data.make_one_shot_iterator(Dataset.range(3)).get_next()
        """,
    )


def eager_odds_and_ends(tf):
    return _outcomes(
        tf,
        """
        tf.linspace(0, 1, 3)
        tf.group()
        tf.compat.v1.global_variables_initializer()
        tf.function(lambda pair: pair[0] + pair[1][0])((row, [row]))
        tf.function(tf.add_n, input_signature=[[tf.TensorSpec([3])] * 2])([row, row])
        len({tf.TensorSpec([1]), tf.TensorSpec([1]), tf.TensorSpec([1], tf.int32)})
        tf.TensorSpec([1]) == tf.TensorSpec([1], name="x")
        """,
    )
