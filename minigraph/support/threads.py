"""Keeping NumPy's matrix library (BLAS) to one thread in the kernels that the kit starts.

By default BLAS starts a thread for every core, and a matrix product waits for all of them. On a
busy machine some always lack a core, which makes a small training step many times slower.
"""

from collections.abc import Mapping

# NumPy may be built on any of these libraries. Each reads its variable once, as it is loaded.
THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


def with_one_blas_thread(environment: Mapping[str, str]) -> dict[str, str]:
    """A copy of `environment` for a new process, unchanged if the user has chosen a number."""
    if any(environment.get(name) for name in THREAD_VARIABLES):
        return dict(environment)
    return {**environment, **dict.fromkeys(THREAD_VARIABLES, "1")}
