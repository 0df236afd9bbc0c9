"""Every gradient, and every gradient of a gradient, against finite differences."""

import gc

import numpy as np
import pytest

from minigraph.observe import record
from minigraph.ops.definition import Definition

# a and b are 3 x 3, row has 3 elements and stack is 2 x 3 x 3. All are between 0.2 and 0.9.
EXPRESSIONS = """
a + row; a - row[:, None]; a * row; a / row; a ** row; (a * 9) % (row + 3); tf.maximum(a, row)
tf.minimum(a, row); tf.squared_difference(a, row); tf.add_n([a, b, a]); -a; abs(a - 0.5); tf.sign(a)
tf.square(a); tf.sqrt(a); tf.rsqrt(a); tf.reciprocal(a); tf.exp(a); tf.log(a); tf.log1p(a)
tf.sin(a); tf.cos(a); tf.tan(a); tf.asin(a); tf.acos(a); tf.atan(a); tf.tanh(a); tf.sigmoid(a)
tf.nn.softplus(a); tf.nn.softsign(a - 0.5); tf.nn.relu(a - 0.5); tf.nn.elu(a - 0.5)
tf.nn.relu6(a * 20 - 8); tf.nn.leaky_relu(a - 0.5); tf.clip_by_value(a, 0.4, 0.7); tf.identity(a)
tf.where(a > b, a, b); tf.where(row > 0.5, a, b); tf.where_v2(a > b, row, b); tf.nn.l2_loss(a)
tf.placeholder_with_default(a, [3, 3]); tf.fill([2], a[0, 0]); tf.linspace(a[0, 0], b[0, 0], 4)
tf.broadcast_to(row, [2, 3]); tf.reduce_sum(stack, [0, 2]); tf.reduce_mean(a, 1, True)
tf.reduce_max(a, 0); tf.reduce_min(a); tf.reduce_prod(a, 1); tf.cumsum(a, 1, exclusive=True)
tf.norm(a); tf.reshape(a, [-1]); tf.expand_dims(a, 1); tf.squeeze(a[:1], [0]); tf.reverse(a, [1])
tf.transpose(stack, [2, 0, 1]); tf.concat([a, b[:1]], 0); tf.stack([a, b], 1); tf.tile(a, [2, 3])
tf.unstack(a, 3)[1]; tf.split(a, [1, 2], 1)[1]; tf.pad(a, [[1, 0], [0, 2]]); a[1:, ::-2]
a[tf.constant(1)]; tf.slice(a, [1, 0], [-1, 2]); tf.gather(a, [2, 2, 0], axis=1)
tf.pad(a, [[1, 0], [2, 1]], "REFLECT"); tf.pad(a, [[0, 2], [1, 1]], "SYMMETRIC")
tf.gather_nd(a, [[0, 1], [0, 1]]); tf.boolean_mask(a, row > 0.5); tf.nn.top_k(a, 2).values
tf.unsorted_segment_sum(a, [1, -1, 1], 2); a @ b; tf.matmul(a, b, True)
tf.matmul(a, b, False, True); tf.matmul(a, b, True, True); stack @ a; tf.tensordot(stack, a, 2)
tf.matrix_transpose(stack); tf.diag(row); tf.matrix_diag_part(a[:2]); tf.trace(a); tf.cross(a, b)
tf.matrix_inverse(a + eye); tf.matrix_determinant(stack); tf.matrix_solve(a + eye, b)
tf.cholesky(a @ tf.transpose(a) + eye); tf.self_adjoint_eig(a + eye)[0]
tf.self_adjoint_eig(a + eye)[1] ** 2; tf.nn.softmax(a, 0); tf.nn.log_softmax(a)
tf.nn.softmax_cross_entropy_with_logits_v2(tf.nn.softmax(b), a)
tf.nn.sparse_softmax_cross_entropy_with_logits([2, 0, 0], a); tf.nn.moments(a, [0])[1]
tf.nn.weighted_cross_entropy_with_logits(b, a - 0.5, 3.0); tf.nn.l2_normalize(a, 1)
tf.nn.batch_normalization(a, row, b[0], b[1], b[2], 0.01); tf.Print(a, [])
tf.cond(a[0, 0] > 0, lambda: tf.exp(a * b), lambda: b)
tf.cond(a[0, 0] < 0, lambda: a, lambda: b * b)
tf.cond(a[0, 0] > 0, lambda: tf.cond(b[0, 0] < 0, lambda: b, lambda: tf.sin(a * b)), lambda: a)
tf.while_loop(lambda i, _: i < 3, lambda i, v: (i + 1, tf.sin(v @ b) * row), (0, a))[1]
tf.while_loop(lambda u, v: True, lambda u, v: (v, u * v), (a, b), maximum_iterations=3)[0]
tf.while_loop(lambda v: False, lambda v: v * b, [a]); tf.map_fn(lambda r: tf.exp(r) * row, a)
tf.map_fn(lambda p: (p[0] * p[1], p[0]), (a, b))[0]; tf.scan(lambda s, r: tf.sin(s * r) + b[0], a)
tf.scan(lambda s, r: s @ r, stack, a, reverse=True); tf.map_fn(tf.sin, tf.reshape(a, [3, 3])[:0])
tf.map_fn(lambda m: tf.scan(lambda s, r: s * r * row, m), stack)
tf.map_fn(lambda r: tf.cond(r[0] > 0.5, lambda: r * r, lambda: tf.sin(r * row)), a)
tf.cond(a[0, 0] > 0, lambda: tf.map_fn(lambda r: r * r * row, a), lambda: b)
tf.map_fn(lambda r: r * tf.random_normal([3], row, 1, tf.float64, 1), a); grown(tf, row, b)
array(tf, 3).write(0, row).write(2, a[0]).write(0, b[1] * row).stack(); collected(tf, a, row)
array(tf, 3).unstack(a * b).read(1); array(tf, 3).scatter([2, 0], a[1:] * row).gather([0, 0, 1])
array(tf, 2, infer_shape=False).write(0, a * b).write(1, b[:1]).concat()
tf.random_normal([2, 3], row, b[0], tf.float64, 1)
tf.truncated_normal([3], row, b[0], tf.float64, 1)
tf.random_uniform([3], row, b[0] + 1, tf.float64, 1)
"""
CODES = [code.strip() for line in EXPRESSIONS.strip().splitlines() for code in line.split(";")]
SHAPES = {"a": (3, 3), "b": (3, 3), "row": (3,), "stack": (2, 3, 3)}


def array(tf, size, **options):
    return tf.TensorArray(tf.float64, size, **options)


def grown(tf, row, table):
    """A loop variable whose shape changes."""

    def step(i, so_far):
        return i + 1, tf.concat([tf.sin(so_far), table[i] * so_far[-1]], 0)

    return tf.while_loop(lambda i, _: i < 3, step, (0, row), ((), [None]))[1]


def collected(tf, table, state):
    """A recurrent network in small: one array is read in the loop, and another written."""
    inputs = array(tf, 3).unstack(table)

    def step(i, state, states):
        state = tf.tanh(state * inputs.read(i) + inputs.read(0))
        return i + 1, state, states.write(i, state)

    start = 0, tf.reshape(state, [3]), array(tf, 0, dynamic_size=True)
    return tf.while_loop(lambda i, *_: i < 3, step, start)[2].stack()


HELPERS = {"array": array, "grown": grown, "collected": collected, "eye": np.diag([3.0, 5, 8])}


def build(tf, code, known_shapes=True):
    """The inputs, a number computed from the expression, and one computed from its gradients."""
    inputs = {
        name: tf.placeholder(tf.float64, shape if known_shapes else [None] * len(shape))
        for name, shape in SHAPES.items()
    }
    loss = tf.reduce_sum(tf.sin(eval(code, {"tf": tf, **HELPERS, **inputs})))
    grads = tf.gradients(loss, list(inputs.values()), unconnected_gradients="zero")
    return list(inputs.values()), loss, tf.add_n([tf.reduce_sum(tf.sin(grad)) for grad in grads])


@pytest.mark.parametrize("known_shapes", [True, False])
@pytest.mark.parametrize("code", CODES)
def test_a_gradient_is_the_slope(tf, code, known_shapes):
    inputs, loss, of_gradients = build(tf, code, known_shapes)
    numbers = np.random.default_rng(0)
    values = [numbers.uniform(0.2, 0.9, shape) for shape in SHAPES.values()]
    direction = [numbers.normal(size=shape) for shape in SHAPES.values()]

    def at(fetch, step):  # in a new session each time, so that seeded random nodes repeat
        moved = [value + step * way for value, way in zip(values, direction, strict=True)]
        return tf.Session().run(fetch, dict(zip(inputs, moved, strict=True)))

    # This loss hands on a gradient that is only right for labels that add up to 1.
    for target in [loss] if "logits_v2" in code else [loss, of_gradients]:
        grads = at(tf.gradients(target, inputs, unconnected_gradients="zero"), 0)
        assert [grad.shape for grad in grads] == list(SHAPES.values())
        slope = sum((grad * way).sum() for grad, way in zip(grads, direction, strict=True))
        assert slope == pytest.approx((at(target, 1e-6) - at(target, -1e-6)) / 2e-6, 1e-4, 1e-6)


def test_no_gradient_is_left_out_above(tf):
    for code in CODES:
        build(tf, code, known_shapes=False)
    used = {op.type for op in tf.get_default_graph().get_operations()}
    defined = {each.type for each in gc.get_objects() if type(each) is Definition and each.gradient}
    tested_below = {"ReadVariableOp", "Cast", "BroadcastLike"}
    in_conformance = {"Assign", "AssignAdd", "AssignSub", "IdentityN", "CustomGradient"}
    assert defined - used <= tested_below | in_conformance | {"EagerPyFunc", "EagerPyFuncGrad"}


def test_the_gradient_of_a_cast_variable_has_the_variables_dtype(tf):
    w = tf.Variable(3.0)
    [grad] = tf.gradients(tf.cast(w, tf.float64) ** 2, w)
    assert repr(tf.Session().run(grad, {w: 3.0})) == "np.float32(6.0)"


def test_a_product_with_zeros_has_a_finite_gradient(tf):
    x = tf.constant([[0.0, 2.0, 3.0], [0.0, 0.0, 3.0]])
    [grad] = tf.Session().run(tf.gradients(tf.reduce_prod(x, 1), x))
    assert grad.tolist() == [[6, 0, 0], [0, 0, 0]]


def test_dropout_in_a_branch_has_the_same_mask_forwards_and_backwards(tf):
    x, training = tf.ones([50]), tf.placeholder(tf.bool, [])
    y = tf.layers.dropout(x, training=training)
    with tf.Session() as sess:
        sess.run(y, {training: True})  # a plan from before the branch got its extra outputs
        [grad] = tf.gradients(y, x)
        forwards, backwards = sess.run([y, grad], {training: True})
        assert set(forwards) == {0, 2} and (forwards == backwards).all()
        assert set(sess.run(y, {training: True})) == {0, 2}
        assert set(sess.run(grad, {training: False})) == {1}


def test_a_loop_that_has_run_can_still_get_a_gradient(tf):
    w = tf.Variable(2.0)
    cube = tf.while_loop(lambda i, _: i < 3, lambda i, y: (i + 1, y * w), (0, 1.0))[1]
    with tf.Session() as sess:
        sess.run(w.initializer)
        assert [sess.run(cube) for _ in range(40)] == [8] * 40  # often enough for the quick path
        train = tf.train.GradientDescentOptimizer(0.125).minimize(cube)
        assert sess.run([cube, train])[0] == 8
        assert sess.run([w, cube]) == [0.5, 0.125]


def test_inference_prunes_the_whole_backward_pass(tf):
    x = tf.placeholder(tf.float32, [None, 2])
    prediction = tf.layers.dense(x, 1)
    tf.train.AdamOptimizer().minimize(tf.reduce_mean(prediction**2))
    with tf.Session() as sess, record() as recording:
        sess.run(tf.global_variables_initializer())
        sess.run(prediction, {x: [[1, 2]]})
    backward = [
        op.name for op in sess.graph.get_operations() if op.name.startswith(("gradients/", "Adam"))
    ]
    assert len(backward) > 10 and set(backward) <= set(recording.runs[-1].pruned)
