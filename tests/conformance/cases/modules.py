"""tf.Module, and the optimizers of version 2."""


def _raised(action):
    try:
        action()
    except Exception as error:
        return type(error).__name__
    return None


def _descend(tf, optimizer, traced=False):
    """Two variables after six steps, with the learning rate halved after three."""
    w, b = tf.Variable([1.0, -2.0, 0.001]), tf.Variable(0.5)

    def step():
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(w * w * [1.0, 2.0, 0.1]) + (b - 3) ** 2
        optimizer.apply_gradients(zip(tape.gradient(loss, [w, b]), [w, b], strict=True))

    step = tf.function(step) if traced else step
    for number in range(6):
        step()
        if number == 2:
            optimizer.learning_rate = float(optimizer.learning_rate.numpy()) / 2
    # What moved, since the default steps are too small to show in the values themselves.
    moved = (w.numpy() - [1.0, -2.0, 0.001]).round(6)
    return moved, round(float(b.numpy()) - 0.5, 6), int(optimizer.iterations.numpy())


def eager_default_settings(tf):
    kinds = tf.optimizers.SGD, tf.optimizers.Adam, tf.optimizers.RMSprop, tf.optimizers.Adagrad
    return [_descend(tf, kind()) for kind in kinds]


def eager_other_settings_in_a_traced_step(tf):
    optimizers = tf.keras.optimizers
    return [
        _descend(tf, optimizer, traced=True)
        for optimizer in (
            optimizers.SGD(0.1, momentum=0.9),
            optimizers.SGD(0.1, momentum=0.5, nesterov=True),
            optimizers.Adam(0.1, beta_1=0.5, beta_2=0.9, epsilon=0.01),
            optimizers.RMSprop(0.1, rho=0.5, momentum=0.5, epsilon=0.01),
            optimizers.RMSprop(0.1, centered=True),
            optimizers.Adagrad(0.5, initial_accumulator_value=0.0, epsilon=0.01),
        )
    ]


def eager_clipping_and_weight_decay(tf):
    options = {"clipnorm": 1.0}, {"clipvalue": 1.0}, {"global_clipnorm": 1.0}, {"weight_decay": 0.5}
    return [_descend(tf, tf.optimizers.SGD(0.1, **each)) for each in options]


def eager_mistakes_with_an_optimizer(tf):
    w, other, one = tf.Variable(1.0), tf.Variable(1.0), tf.constant(1.0)
    optimizer = tf.optimizers.Adam()
    optimizer.apply_gradients([(one, w)])
    step = tf.function(lambda each: each.apply_gradients([(one, w)]) is None)
    step(tf.optimizers.Adam())
    return [
        _raised(lambda: optimizer.apply_gradients([(one, other)])),
        _raised(lambda: optimizer.apply_gradients([(None, w)])),
        _raised(lambda: step(tf.optimizers.Adam())),
        _raised(lambda: tf.optimizers.SGD(momentum=2.0)),
        _raised(lambda: tf.optimizers.SGD(clipnorm=1.0, clipvalue=1.0)),
    ]


def eager_module_lists_each_variable_once_and_in_order(tf):
    class MLPBlock2D(tf.Module):
        def __init__(self, number, name=None):
            super().__init__(name=name)
            self.weight = tf.Variable(number)

    shared = MLPBlock2D(1.0)
    top = tf.Module(name="top")
    top.z = tf.Variable(2.0, trainable=False)
    top.parts = {"b": MLPBlock2D(3.0, "b"), "a": (shared, [tf.Variable(4.0)])}
    top.again = shared
    shared.inner, shared.parent = MLPBlock2D(5.0, "inner"), top
    return (
        [variable.numpy() for variable in top.variables],
        [variable.numpy() for variable in top.non_trainable_variables],
        [module.name for module in top.submodules],
        _raised(lambda: tf.Module(name="two words")),
    )


def eager_module_makes_its_variables_in_its_first_traced_call(tf):
    class Scale(tf.Module):
        weight = None

        @tf.function
        def __call__(self, x):
            if self.weight is None:
                self.weight = tf.Variable(tf.ones([x.shape[-1]]) * 2)
            return x * self.weight

    first, second = Scale(), Scale()
    results = first(tf.ones([2])).numpy(), second(tf.ones([3])).numpy()
    return results, len(first.trainable_variables)


def eager_name_scopes_reach_the_names_of_variables(tf):
    class Dense(tf.Module):
        @tf.Module.with_name_scope
        def build(self):
            self.w = tf.Variable(1.0, name="w")

    with tf.name_scope("outer"):
        layer = Dense()
        with tf.name_scope("inner") as scope:
            plain = tf.Variable(1.0)
    layer.build()
    return scope, plain.name, layer.w.name, tf.Variable(1.0).name, plain.assign(2, read_value=False)
