"""`tf.linalg` in both versions."""

from minigraph.ops.linalg import cholesky, cross, eye, matmul, matrix_transpose, tensordot, trace
from minigraph.ops.linalg import diag as tensor_diag
from minigraph.ops.linalg import matrix_determinant as det
from minigraph.ops.linalg import matrix_diag as diag
from minigraph.ops.linalg import matrix_diag_part as diag_part
from minigraph.ops.linalg import matrix_inverse as inv
from minigraph.ops.linalg import matrix_solve as solve
from minigraph.ops.linalg import self_adjoint_eig as eigh
from minigraph.ops.reductions import norm

__all__ = [
    "cholesky",
    "cross",
    "det",
    "diag",
    "diag_part",
    "eigh",
    "eye",
    "inv",
    "matmul",
    "matrix_transpose",
    "norm",
    "solve",
    "tensor_diag",
    "tensordot",
    "trace",
]
