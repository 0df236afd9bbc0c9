"""`tf.debugging` in both versions."""

from minigraph.ops.effects import Assert, assert_equal, assert_greater, assert_less, assert_positive

__all__ = ["Assert", "assert_equal", "assert_greater", "assert_less", "assert_positive"]
