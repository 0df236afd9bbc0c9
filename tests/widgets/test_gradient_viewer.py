import xml.dom.minidom

import numpy as np
import pytest

import minigraph as tf2
from minigraph.classroom import network
from minigraph.draw.fitting import READABLE
from minigraph.widgets import GradientViewer


@pytest.fixture
def viewer(tf):
    """loss = x·y + x², so x is used twice."""
    x, y = tf.placeholder(tf.float32, [], name="x"), tf.Variable(2.0, name="y")
    loss = tf.add(tf.multiply(x, y, name="product"), tf.square(x, name="square"), name="loss")
    return GradientViewer(loss, {x: 3.0})


def says(viewer, *step):
    viewer.step = viewer.steps.index(step)
    return viewer._explanation().lines()


def test_it_steps_forwards_and_then_backwards_with_the_chain_rule(viewer):
    assert [name for _, name in viewer.steps] == [
        *["product", "square", "loss"],
        *["loss", "square", "product", "y", "x"],
    ]
    assert says(viewer, "forward", "product") == ["product = x × y", "3 , 2 → 6"]
    assert says(viewer, "backward", "y")[1:] == ["through product: 1 × 3 = 3"]
    assert says(viewer, "backward", "x") == [
        "∂loss/∂x is a sum, as x is used twice",
        "through square: 1 × 6 = 6",
        "through product: 1 × 2 = 2",
        "sum: 6 + 2 = 8",
    ]
    assert "sum: 6 + 2 = 8" in viewer.still_html()
    with pytest.raises(ValueError, match="no step 8"):
        viewer.step = 8


def test_the_picture_shows_only_what_the_steps_have_reached(viewer):
    def having(kind):
        boxes = xml.dom.minidom.parseString(viewer.to_svg()).getElementsByTagName("g")
        return {box.getAttribute("data-op") for box in boxes if kind in box.getAttribute("class")}

    viewer.step = 0
    assert (having("has-value"), having("has-gradient")) == ({"x", "y", "product"}, set())
    viewer.step = 4
    assert (having("has-gradient"), having("mg-now")) == ({"loss", "square"}, {"square"})


def test_the_numbers_follow_an_input(viewer):
    viewer.feeds = {"x": 5.0}
    assert viewer.gradients == {"x": 12, "y": 5, "product": 1, "square": 1, "loss": 1}
    viewer._typed = {"y": "-1"}
    assert (viewer.values["loss"], dict(viewer.feeds)) == (20, {"x": 5, "y": -1})
    assert "∂ 9" in viewer._pass["picture"]["svg"]
    viewer.reset()
    assert (viewer.gradients["x"], viewer._typed) == (8, {})


@pytest.mark.parametrize(
    ("text", "problem"),
    [("open('f')", "plain value"), ("[1, 2]", "shape"), ("'a'", "Cannot feed"), ("1j", "Cannot")],
)
def test_a_bad_input_is_explained_and_changes_nothing(viewer, text, problem):
    viewer._typed = {"x": text, "y": "4"}
    assert viewer._notice.startswith("x keeps its value.")
    assert problem in viewer._notice
    assert dict(viewer.feeds) == {"x": 3, "y": 4}
    viewer._typed = {"x": "1", "y": "4"}
    assert (viewer._notice, viewer.values["loss"]) == ("", 5)


def test_arrays_show_broadcasting_and_matrix_products_and_fit_a_laptop():
    net, (points, labels) = network.build(), network.make_data()
    viewer = GradientViewer(net.loss, {net.x: points, net.target: labels})
    assert viewer.gradients[net.weights[0]].shape == (2, 8)
    assert says(viewer, "backward", "w1")[1].endswith("(2, 200) @ shape (200, 8) = shape (2, 8)")
    viewer.pointed = "b1"
    viewer.step = None
    assert "used b1 200 times" in viewer._explanation().equations[0].note
    assert viewer._picture.placing.scale >= READABLE


def test_a_long_chain_is_cut_into_lines_and_a_huge_one_keeps_its_numbers(tf):
    chain = [tf.constant(1.0, name="x")]
    for _ in range(450):
        chain.append(-chain[-1])
    assert GradientViewer(chain[24])._picture.placing.scale >= READABLE
    viewer = GradientViewer(chain[-1])
    assert viewer.gradients["x"] == 1
    assert "451 nodes" in viewer._pass["picture"]["message"]
    assert "451 nodes" in viewer.still_html()


def test_names_stay_text(tf):
    name = "<b>&\"'{0}"
    viewer = GradientViewer(tf.square(tf.constant(2.0, name=name)), pointed=name)
    boxes = xml.dom.minidom.parseString(viewer.to_svg()).getElementsByTagName("g")
    assert boxes[0].getAttribute("data-op") == name
    assert "<b>" not in viewer.still_html()


def test_a_tape_is_taken_in_any_place_and_its_tensors_get_their_python_names():
    w = tf2.Variable(3.0)
    with tf2.GradientTape() as tape:
        doubled = w * 2.0
        cost = tf2.square(doubled)
    for arguments in [(cost,), (tape,), (cost, tape), (tape, cost), (cost, None, None, tape)]:
        viewer = GradientViewer(*arguments)
        assert viewer.gradients == {"w": 24, "doubled": 12, "cost": 1}
    assert viewer.gradients[w] == 24
    viewer.feeds = {"w": 1.0}
    assert (viewer.gradients["w"], w.numpy()) == (8, 3)
    assert "replayed" in viewer._pass["caveat"]
    tape.gradient(cost, w)
    with pytest.raises(RuntimeError, match="persistent=True"):
        GradientViewer(cost, tape=tape)
    with pytest.raises(ValueError, match="does not remember"):
        GradientViewer(w * 3.0)


def test_mistakes_are_named(tf):
    x, w = tf.placeholder(tf.float32, [], name="x"), tf.Variable(1.0, name="w")
    loss = w * tf.stop_gradient(x)
    item = tf.data.make_one_shot_iterator(tf.data.Dataset.from_tensors(np.float32(1))).get_next()
    for arguments, error, words in [
        ((loss,), tf.errors.InvalidArgumentError, "must feed a value for placeholder tensor 'x'"),
        ((loss, {x: [1.0]}), ValueError, "Cannot feed value of shape"),
        ((loss, {x: 1.0}, tf.Session()), tf.errors.FailedPreconditionError, "uninitialized"),
        ((loss, {x: 1.0}, tf.Session(graph=tf.Graph())), ValueError, "another graph"),
        ((loss, tf.Session()), TypeError, "must be a dict"),
        ((loss.op,), TypeError, "must be one tensor"),
        ((tf.constant(1),), TypeError, "only floats"),
        ((w * item,), ValueError, "use up an item"),
    ]:
        with pytest.raises(error, match=words):
            GradientViewer(*arguments)
    with pytest.raises(KeyError, match="stop_gradient"):
        GradientViewer(loss, {x: 1.0}).gradients["x"]
