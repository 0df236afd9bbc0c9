"""Take the pictures in docs/images again: python -m tests.browser.doc_images"""

from pathlib import Path

from playwright.sync_api import expect

from tests.browser.driver import LAPTOP, chromium, jupyter_lab
from tests.browser.pictures import expect_states, group, node, press

IMAGES = Path(__file__).parents[2] / "docs" / "images"
SHOP = """
import minigraph.compat.v1 as tf
from minigraph.widgets import GraphExplorer

tf.disable_eager_execution()
price = tf.placeholder(tf.float32, [], name="price")
count = tf.constant(3.0, name="count")
cost = tf.multiply(price, count, name="cost")
total = tf.add(cost, tf.multiply(cost, 0.25, name="tax"), name="total")
postage = tf.divide(tf.multiply(count, 200.0, name="weight"), 100.0, name="postage")
GraphExplorer()
"""
NETWORK = """
tf.reset_default_graph()
tf.set_random_seed(0)
x = tf.placeholder(tf.float32, [None, 2], name="x")
y = tf.placeholder(tf.float32, [None, 1], name="y")
value = x
for number, shape in enumerate([[2, 8], [8, 8], [8, 1]], 1):
    with tf.name_scope(f"layer{number}"):
        w = tf.Variable(tf.random_normal(shape), name="w")
        b = tf.Variable(tf.zeros(shape[1:]), name="b")
        value = tf.tanh(tf.matmul(value, w) + b)
loss = tf.reduce_mean(tf.square(value - y), name="loss")
train = tf.train.AdamOptimizer().minimize(loss)
explorer = GraphExplorer(fetches=loss, feeds={x: [[1.0, 2.0]], y: [[0.5]]})
explorer.initialize()
explorer
"""


def main():
    with (
        chromium() as browser,
        jupyter_lab(browser) as lab,
        lab.open([SHOP, NETWORK], LAPTOP["width"], height=900, scale=1.5) as notebook,
    ):
        notebook.show_file_browser()
        notebook.run_all()
        shop = notebook.cell(0)
        node(shop, "total").click()
        shop.get_by_label("Value for price:0").fill("4.0")
        press(shop, "Run")
        expect_states(shop, total="executed")
        shop.evaluate("cell => cell.scrollIntoView()")
        node(shop, "cost").hover()
        expect(shop.locator(".mg-why")).to_contain_text("cost ran")
        shop.screenshot(path=IMAGES / "explorer.png")

        notebook.page.set_viewport_size(LAPTOP)
        network = notebook.cell(1).locator(".mg-viewer")
        press(network, "Run")
        expect_states(network, loss="executed")
        network.evaluate("viewer => viewer.scrollIntoView()")
        group(network, "gradients").hover()
        expect(network.locator(".mg-why")).to_contain_text("gradients is pruned")
        network.screenshot(path=IMAGES / "backward-pruned.png")


if __name__ == "__main__":
    main()
