"""`tf.config` in both versions."""

from minigraph.tracing.function import functions_run_eagerly, run_functions_eagerly

__all__ = ["functions_run_eagerly", "run_functions_eagerly"]
