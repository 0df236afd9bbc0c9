"""Write the list of TensorFlow's public names. Run it where TensorFlow is installed."""

import functools
from pathlib import Path

import tensorflow as tf

from minigraph.compat.methods import CLASSES
from minigraph.compat.names import VERSION_1, VERSION_2

# Older programs know these, although today's TensorFlow has dropped them.
REMOVED = {
    "": ["contrib", "estimator"],
    "layers": [
        "Dense",
        "batch_normalization",
        "conv2d",
        "dense",
        "dropout",
        "flatten",
        "max_pooling2d",
    ],
    "optimizers.Optimizer": ["get_weights", "lr", "minimize"],
}
# The documented classes are abstract, so ask objects of the classes that programs really get.
EXAMPLES = {
    "Tensor": tf.constant(1),
    "Variable": tf.Variable(1),
    "data.Iterator": iter(tf.data.Dataset.range(1)),
    "optimizers.Optimizer": tf.optimizers.Optimizer(0.1),
    "types.experimental.PolymorphicFunction": tf.function(abs),
    "types.experimental.ConcreteFunction": tf.function(lambda: 1).get_concrete_function(),
}

lines = []
for path in sorted({*VERSION_1, *VERSION_2, "data.Dataset", *(path for path, _ in CLASSES)}):
    holders = [EXAMPLES.get(path)]
    for root in () if path == "layers" else (tf, tf.compat.v1):  # tf.layers needs Keras 2
        parts = filter(None, path.split("."))
        holders.append(functools.reduce(lambda m, name: getattr(m, name, None), parts, root))
    found = {name for holder in holders for name in dir(holder) if not name.startswith("_")}
    names = sorted(found.union(REMOVED.get(path, [])))
    lines.append(f"{f'tf.{path}'.rstrip('.')}: {' '.join(names)}\n")
Path(__file__).parents[2].joinpath("minigraph/compat/tensorflow_names.txt").write_text(
    "".join(lines)
)
