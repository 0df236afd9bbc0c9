"""Which calls share a trace, and what a concrete function accepts and prints."""

import collections


def _raised(action):
    try:
        action()
    except Exception as error:
        return type(error).__name__
    return None


def _shapes_traced(tf, calls, **options):
    shapes = []

    @tf.function(**options)
    def look(x, setting=0):
        shapes.append(None if x.shape.rank is None else x.shape.as_list())

    for arguments in calls:
        look(*arguments)
    return shapes


def eager_reduce_retracing_generalises_step_by_step(tf):
    shapes = [2, 3], [2, 4], [5, 3], [2, 3], [3], [1, 1, 1]
    return _shapes_traced(tf, [[tf.ones(shape)] for shape in shapes], reduce_retracing=True)


def eager_reduce_retracing_keeps_dtypes_and_python_values_apart(tf):
    calls = [tf.ones(2), 1], [tf.ones(3), 2], [tf.ones(4), 1], [tf.ones(4, tf.int32), 1]
    return _shapes_traced(tf, calls, reduce_retracing=True)


def eager_nan_is_traced_once(tf):
    return _shapes_traced(tf, [[tf.ones(1), float("nan")] for _ in range(3)])


def eager_a_call_uses_the_most_specific_trace_that_fits(tf):
    known = tf.function(lambda x: sum(size is not None for size in x.shape))
    known.get_concrete_function(tf.TensorSpec([1, None]))
    known.get_concrete_function(tf.TensorSpec([None, None]))
    results = [known(tf.ones(shape)).numpy() for shape in ([1, 2], [2, 2])]
    return results, known.experimental_get_tracing_count()


def eager_variables_share_a_trace_unless_they_are_passed_twice(tf):
    @tf.function
    def bump(first, second):
        first.assign_add(1)
        return second + 0

    a, b = tf.Variable(0), tf.Variable(10)
    results = [bump(*pair).numpy() for pair in ((a, b), (b, a), (a, a), (b, b))]
    return results, bump.experimental_get_tracing_count()


def eager_concrete_function_uses_the_variable_that_it_is_given(tf):
    a, b = tf.Variable(1.0), tf.Variable(10.0)
    double = tf.function(lambda v: v * 2).get_concrete_function(a)
    with tf.GradientTape() as tape:
        result = double(b)
    return result.numpy(), [grad is None for grad in tape.gradient(result, [a, b])]


def eager_python_values_of_a_concrete_function(tf):
    def shift(by, x, options):
        return x * options["scale"] + by

    concrete = tf.function(shift).get_concrete_function(1, tf.TensorSpec([]), {"scale": 2})
    x = tf.constant(5.0)
    return [
        concrete(1, x, {"scale": 2}).numpy(),
        concrete(x=x).numpy(),
        concrete(x).numpy(),
        _raised(lambda: concrete(2, x)),
        _raised(lambda: concrete(1, x, {"scale": 3})),
        _raised(lambda: concrete(1, x, {"other": 2})),
        _raised(lambda: concrete()),
    ]


def eager_input_signature_fixes_the_other_arguments(tf):
    scale = tf.function(lambda x, by=2: x * by, input_signature=[tf.TensorSpec([None])])
    return [
        scale([1.0]).numpy(),
        scale(tf.Variable([3.0]), by=2).numpy(),
        _raised(lambda: scale([1.0], 5)),
        _raised(lambda: scale(tf.constant(1.0))),
        _raised(lambda: scale.get_concrete_function(tf.constant([1]))),
        _raised(lambda: tf.function(lambda x: x, input_signature=[3])),
    ]


def eager_printed_signatures(tf):
    Pair = collections.namedtuple("Pair", "left right")

    @tf.function
    def mix(x, parts, *, mode="a"):
        return {"both": Pair(x, None)}

    first = mix.get_concrete_function(tf.TensorSpec([None, 2]), [1, (tf.constant(2),)])
    mix(tf.constant("text"), tf.Variable([1.0]), mode=None)
    return str(first), mix.pretty_printed_concrete_signatures()


def eager_structured_input_signature(tf):
    power = tf.function(lambda a, b: a**b).get_concrete_function(tf.TensorSpec(None), 2)
    named = tf.function(lambda x: x).get_concrete_function(tf.TensorSpec([1], name="pixels"))
    return repr(power.structured_input_signature), str(power.function_type), named.inputs[0].name


def eager_an_object_can_choose_its_trace_type(tf):
    class ByClass(tf.types.experimental.TraceType):
        def __init__(self, value):
            self.value = value

        def is_subtype_of(self, other):
            return self == other

        def most_specific_common_supertype(self, others):
            return self if all(self == other for other in others) else None

        def placeholder_value(self, placeholder_context=None):
            return self.value

        def __eq__(self, other):
            return isinstance(other, ByClass) and type(other.value) is type(self.value)

        def __hash__(self):
            return hash(type(self.value))

    class Metres:
        factor = 1.0

        def __tf_tracing_type__(self, context):
            return ByClass(self)

    class Feet(Metres):
        factor = 0.3

    convert = tf.function(lambda unit, x: x * unit.factor)
    results = [convert(unit(), tf.constant(10.0)).numpy() for unit in (Metres, Feet, Metres, Feet)]
    return results, convert.experimental_get_tracing_count()


def eager_running_eagerly_leaves_concrete_functions_alone(tf):
    modes = []
    look = tf.function(lambda x: modes.append(tf.executing_eagerly()))
    concrete = look.get_concrete_function(tf.constant(1))
    tf.config.run_functions_eagerly(True)
    try:
        look(tf.constant(1))
        concrete(tf.constant(1))
        return modes, tf.config.functions_run_eagerly()
    finally:
        tf.config.run_functions_eagerly(False)


def eager_concrete_function_with_keywords_only(tf):
    scale = tf.function(lambda **named: named["x"] * named["by"])
    concrete = scale.get_concrete_function(x=tf.constant(1), by=3)
    return concrete(x=tf.constant(2)).numpy(), _raised(lambda: concrete(x=tf.constant(2), by=4))


def eager_an_argument_that_is_returned_is_a_new_tensor(tf):
    x, same = tf.constant(1.0), tf.function(lambda x: x)
    with tf.GradientTape() as tape:
        y = same(x)
    return tape.gradient(y, x)
