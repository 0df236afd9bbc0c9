import minigraph.compat.v1 as tf
from minigraph.observe import Hook

OFFSET = 10


def doubled(values):
    x = tf.placeholder(tf.float32)
    with tf.Session() as sess:
        return sess.run(x * 2, {x: values})  # one run


def shifted(x):
    return x + OFFSET


class RunCounter(Hook):
    def __init__(self):
        super().__init__()
        self.runs = 0

    def on_run_end(self, call):
        self.runs += 1


op_result = [1, None]


def negated(x):
    return -x
