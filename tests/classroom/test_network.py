import numpy as np
import pytest

import minigraph.compat.v1 as tf
from minigraph.classroom import network

POINTS, LABELS = network.make_data()


@pytest.mark.parametrize("hidden", [[], [8], [5, 3]])
def test_the_graph_computes_the_plain_function(hidden):
    net = network.build(hidden, seed=3)
    with tf.Session(graph=net.graph) as sess:
        sess.run(net.initialize)
        found, loss = sess.run([net.prediction, net.loss], {net.x: POINTS, net.target: LABELS})
    expected = network.predict(POINTS, network.initial_weights(hidden, seed=3), np.tanh)
    np.testing.assert_allclose(found, expected, atol=1e-6)
    assert loss == pytest.approx(np.mean((expected - LABELS) ** 2))


@pytest.mark.parametrize(("hidden", "low", "high"), [([8], 1.0, 1.0), ([], 0.0, 0.75)])
def test_it_learns_the_data_only_with_a_hidden_layer(hidden, low, high):
    net = network.build(hidden)
    with tf.Session(graph=net.graph) as sess:
        train = tf.train.GradientDescentOptimizer(0.3).minimize(net.loss)
        sess.run(net.initialize)
        for _ in range(300):
            sess.run(train, {net.x: POINTS, net.target: LABELS})
        assert low <= network.accuracy(sess.run(net.prediction, {net.x: POINTS}), LABELS) <= high


@pytest.mark.slow
def test_the_plot_has_a_panel_for_each_predictor():
    predictors = {
        "circle": lambda points: 0.7 - np.hypot(*points.T),
        "always": lambda points: np.ones(len(points)),
        "diverged": lambda points: np.full(len(points), np.nan),
    }
    figure = network.plot_boundary(predictors, POINTS, LABELS)
    titles = ["circle\n100% right", "always\n50% right", "diverged\n0% right"]
    assert [axes.get_title() for axes in figure.axes] == titles
    with pytest.raises(ValueError, match="one prediction for each"):
        network.plot_boundary(lambda points: points, POINTS, LABELS)
