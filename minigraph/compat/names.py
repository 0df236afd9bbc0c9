"""Which of our definitions goes by which of TensorFlow's names, in version 2 and in version 1."""

import functools
import inspect
from types import ModuleType, SimpleNamespace
from typing import Any

from minigraph.compat import app, dimension, logging, modes, sessions
from minigraph.core import (
    context,
    dtypes,
    errors,
    graph,
    operation,
    session,
    shapes,
    tensor,
)
from minigraph.data import dataset, iterators
from minigraph.ops import (
    arithmetic,
    assigns,
    branching,
    broadcasting,
    clipping,
    collections,
    convert,
    creation,
    effects,
    elementwise,
    indexing,
    initializers,
    joining,
    linalg,
    logic,
    loops,
    nn,
    padding,
    random,
    reductions,
    shaping,
    slicing,
    static,
    variable_scope,
    variables,
)
from minigraph.support import nest, settings
from minigraph.tracing import function, spec
from minigraph.train import checkpoints, gradients, layers, optimizers, saver, schedule, summary


def _pick(module: ModuleType, names: str) -> dict[str, Any]:
    """Members of `module`. "theirs=ours" is for those that TensorFlow calls something else."""
    pairs = [name.split("=") for name in names.split()]
    return {pair[0]: getattr(module, pair[-1]) for pair in pairs}


_DTYPES = _pick(dtypes, "DType as_dtype float16 float32 float64 half=float16 double=float64")
_DTYPES |= _pick(dtypes, "int8 int16 int32 int64 uint8 uint16 bool=bool_ string")

# In `tf.math` and at the top level.
_COMMON_MATH = {
    **_pick(arithmetic, "add subtract multiply divide=truediv truediv pow=pow_ maximum minimum"),
    **_pick(arithmetic, "add_n scalar_mul"),
    **_pick(elementwise, "negative abs=abs_ sign square sqrt exp floor round=round_ sigmoid tanh"),
    **_pick(elementwise, "sin cos tan asin acos atan"),
    **_pick(logic, "equal not_equal less less_equal greater greater_equal"),
    **_pick(logic, "logical_and logical_or logical_not"),
    **_pick(reductions, "reduce_sum reduce_mean reduce_prod reduce_max reduce_min reduce_all"),
    **_pick(reductions, "reduce_any argmax argmin cumsum"),
}
# In `tf.math`, and in version 1 at the top level too.
_MORE_MATH = {
    **_pick(arithmetic, "floordiv mod floormod=mod squared_difference"),
    **_pick(elementwise, "log log1p ceil rsqrt reciprocal"),
    **_pick(logic, "logical_xor is_finite is_inf is_nan"),
    **_pick(indexing, "unsorted_segment_sum"),
    **_pick(reductions, "count_nonzero"),
}
_TOP = {
    **_DTYPES,
    **_COMMON_MATH,
    "newaxis": None,
    **_pick(graph, "Graph"),
    **_pick(operation, "Operation"),
    **_pick(tensor, "Tensor"),
    **_pick(shapes, "TensorShape"),
    **_pick(context, "executing_eagerly"),
    **_pick(convert, "convert_to_tensor name_scope=op_scope init_scope is_tensor"),
    **_pick(static, "get_static_value"),
    **_pick(creation, "constant zeros ones fill zeros_like ones_like eye range=range_ linspace"),
    **_pick(creation, "one_hot identity stop_gradient"),
    **_pick(arithmetic, "cast realdiv truncatediv"),
    **_pick(clipping, "clip_by_value clip_by_norm clip_by_global_norm"),
    **_pick(broadcasting, "broadcast_to"),
    **_pick(reductions, "norm"),
    **_pick(shaping, "shape size rank reshape expand_dims squeeze transpose reverse"),
    **_pick(joining, "concat stack unstack split tile"),
    **_pick(padding, "pad"),
    **_pick(slicing, "slice=slice_"),
    **_pick(indexing, "gather gather_nd boolean_mask unique"),
    **_pick(linalg, "matmul tensordot"),
    **_pick(logic, "where"),
    **_pick(effects, "no_op group control_dependencies device numpy_function=py_func print=print_"),
    **_pick(effects, "Assert assert_equal assert_less assert_greater"),
    **_pick(branching, "cond case"),
    **_pick(loops, "while_loop=while_loop_v2 map_fn scan"),
    **_pick(variables, "Variable"),
    **_pick(initializers, "zeros_initializer ones_initializer constant_initializer"),
    **_pick(initializers, "random_normal_initializer random_uniform_initializer"),
    **_pick(gradients, "gradients GradientTape"),
    **_pick(function, "function"),
    **_pick(spec, "TensorSpec"),
    **_pick(logging, "get_logger"),
}
_NN = {
    **_pick(elementwise, "relu relu6 elu sigmoid tanh softplus softsign"),
    **_pick(nn, "softmax log_softmax leaky_relu l2_loss l2_normalize bias_add dropout moments"),
    **_pick(nn, "batch_normalization sigmoid_cross_entropy_with_logits"),
    **_pick(nn, "weighted_cross_entropy_with_logits sparse_softmax_cross_entropy_with_logits"),
    **_pick(nn, "softmax_cross_entropy_with_logits=softmax_cross_entropy_with_logits_v2"),
    **_pick(indexing, "embedding_lookup top_k"),
    "in_top_k": lambda targets, predictions, k, name=None: nn.in_top_k(
        predictions, targets, k, name
    ),
}

# For each namespace ("" is the top level), its members.
_IN_BOTH: dict[str, dict[str, Any]] = {
    "": _TOP,
    "dtypes": _DTYPES | _pick(arithmetic, "cast"),
    "math": _COMMON_MATH
    | _MORE_MATH
    | {name: _NN[name] for name in ("softmax", "softplus", "top_k")},
    "nn": _NN,
    "linalg": {
        **_pick(linalg, "matmul tensordot inv=matrix_inverse det=matrix_determinant trace cross"),
        **_pick(linalg, "solve=matrix_solve cholesky eigh=self_adjoint_eig matrix_transpose"),
        **_pick(linalg, "diag=matrix_diag diag_part=matrix_diag_part tensor_diag=diag"),
        **_pick(reductions, "norm"),
        **_pick(creation, "eye"),
    },
    "random": {
        **_pick(random, "uniform=random_uniform normal=random_normal truncated_normal"),
        **_pick(random, "shuffle=random_shuffle set_seed=set_random_seed"),
    },
    "debugging": _pick(effects, "Assert assert_equal assert_less assert_greater assert_positive"),
    "errors": {name: kind for name, kind in vars(errors).items() if name.endswith("Error")},
    "nest": _pick(nest, "flatten"),
    "data": {
        **_pick(dataset, "Dataset AUTOTUNE"),
        **_pick(iterators, "Iterator=EagerIterator"),
        "experimental": SimpleNamespace(AUTOTUNE=dataset.AUTOTUNE),
    },
    "train": _pick(checkpoints, "latest_checkpoint get_checkpoint_state"),
}

_FLAGS = _pick(app, "FLAGS DEFINE_string DEFINE_integer DEFINE_float DEFINE_boolean")
_FLAGS |= _pick(app, "DEFINE_bool=DEFINE_boolean")

_ONLY_IN_VERSION_1: dict[str, dict[str, Any]] = {
    "": {
        **_MORE_MATH,
        **_pick(modes, "disable_eager_execution enable_eager_execution"),
        **_pick(modes, "disable_v2_behavior enable_v2_behavior"),
        **_pick(dimension, "Dimension"),
        **_pick(session, "Session"),
        **_pick(sessions, "InteractiveSession"),
        **_pick(clipping, "global_norm"),
        **_pick(settings, "ConfigProto GPUOptions"),
        **_pick(context, "get_default_session"),
        **_pick(graph, "get_default_graph reset_default_graph"),
        **_pick(errors, "OpError"),
        **_pick(creation, "placeholder placeholder_with_default lin_space=linspace"),
        **_pick(arithmetic, "div floor_div=floordiv"),
        "to_float": arithmetic.caster(dtypes.float32, "ToFloat"),
        "to_double": arithmetic.caster(dtypes.float64, "ToDouble"),
        "to_int32": arithmetic.caster(dtypes.int32, "ToInt32"),
        "to_int64": arithmetic.caster(dtypes.int64, "ToInt64"),
        **_pick(reductions, "arg_max=argmax arg_min=argmin"),
        **_pick(logic, "where=where_v1 where_v2=where"),
        **_pick(linalg, "diag diag_part=matrix_diag_part matrix_diag matrix_diag_part trace cross"),
        **_pick(linalg, "matrix_inverse matrix_determinant matrix_solve matrix_transpose"),
        **_pick(linalg, "cholesky self_adjoint_eig"),
        **_pick(random, "random_uniform random_normal truncated_normal random_shuffle"),
        **_pick(random, "set_random_seed"),
        **_pick(effects, "py_func Print assert_positive"),
        **_pick(loops, "while_loop"),
        **_pick(variables, "GraphKeys"),
        **_pick(assigns, "assign assign_add assign_sub is_variable_initialized"),
        **_pick(variable_scope, "get_variable variable_scope get_variable_scope AUTO_REUSE"),
        **_pick(initializers, "truncated_normal_initializer glorot_uniform_initializer"),
        **_pick(collections, "add_to_collection get_collection get_collection_ref"),
        **_pick(collections, "global_variables all_variables=global_variables local_variables"),
        **_pick(collections, "trainable_variables global_variables_initializer"),
        **_pick(collections, "local_variables_initializer variables_initializer"),
        **_pick(collections, "initialize_all_variables=global_variables_initializer"),
        **_pick(collections, "initialize_variables=variables_initializer"),
    },
    "nn": {
        **_pick(nn, "dropout=dropout_v1 softmax_cross_entropy_with_logits"),
        **_pick(nn, "softmax_cross_entropy_with_logits_v2 xw_plus_b in_top_k"),
    },
    "random": _pick(random, "set_random_seed"),
    "data": _pick(iterators, "Iterator make_one_shot_iterator make_initializable_iterator"),
    "train": {
        **_pick(optimizers, "GradientDescentOptimizer MomentumOptimizer AdagradOptimizer"),
        **_pick(optimizers, "RMSPropOptimizer AdamOptimizer"),
        **_pick(
            schedule, "exponential_decay global_step get_global_step get_or_create_global_step"
        ),
        **_pick(saver, "Saver"),
        **_pick(checkpoints, "checkpoint_exists"),
    },
    "initializers": {
        **_pick(initializers, "zeros=zeros_initializer ones=ones_initializer"),
        **_pick(
            initializers, "constant=constant_initializer random_normal=random_normal_initializer"
        ),
        **_pick(initializers, "random_uniform=random_uniform_initializer"),
        **_pick(initializers, "truncated_normal=truncated_normal_initializer"),
        **_pick(initializers, "glorot_uniform=glorot_uniform_initializer"),
        **_pick(collections, "global_variables=global_variables_initializer"),
    },
    "flags": _FLAGS,
    "app": {"run": app.run, "flags": SimpleNamespace(**_FLAGS)},
    "layers": _pick(layers, "dense dropout flatten"),
    "losses": {
        **_pick(layers, "mean_squared_error absolute_difference log_loss huber_loss"),
        **_pick(layers, "get_regularization_loss"),
        **_pick(layers, "softmax_cross_entropy sparse_softmax_cross_entropy sigmoid_cross_entropy"),
    },
    "summary": _pick(summary, "scalar histogram merge merge_all FileWriter"),
    "logging": _pick(
        logging, "set_verbosity info warning warn=warning error DEBUG INFO WARN ERROR FATAL"
    ),
}

# The definitions take their arguments in version 1's order. Version 2 has changed these.
_VERSION_2_ORDER: dict[Any, str] = {
    reductions.argmax: "input axis output_type name",
    reductions.argmin: "input axis output_type name",
    shaping.shape: "input out_type name",
    shaping.size: "input out_type name",
    indexing.gather: "params indices validate_indices axis",
    indexing.boolean_mask: "tensor mask axis name",
    padding.pad: "tensor paddings mode constant_values name",
    nn.moments: "x axes shift keepdims name",
    branching.cond: "pred true_fn false_fn name",
    creation.zeros_like: "input=tensor dtype name",
    creation.ones_like: "input=tensor dtype name",
}


def _in_version_2(member: Any) -> Any:
    if not inspect.isfunction(member) or member not in _VERSION_2_ORDER:
        return member
    ours = {pair.split("=")[0]: pair.split("=")[-1] for pair in _VERSION_2_ORDER[member].split()}

    @functools.wraps(member)
    def reordered(*args: Any, **kwargs: Any) -> Any:
        if len(args) > len(ours):
            raise TypeError(f"Pass what follows {', '.join(ours)} by name.")
        named = {ours.get(name, name): value for name, value in kwargs.items()}
        return member(**dict(zip(ours.values(), args, strict=False)), **named)

    return reordered


VERSION_2 = {
    path: {name: _in_version_2(member) for name, member in members.items()}
    for path, members in _IN_BOTH.items()
}
VERSION_1 = {
    path: _IN_BOTH.get(path, {}) | _ONLY_IN_VERSION_1.get(path, {})
    for path in _IN_BOTH | _ONLY_IN_VERSION_1
}
