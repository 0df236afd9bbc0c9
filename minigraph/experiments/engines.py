"""The little that an experiment must know about an engine beyond its TensorFlow-shaped names."""

import importlib
import os
import platform
import sys
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from types import ModuleType

from minigraph.compat.modes import fresh_defaults


def version_1(engine: ModuleType | None) -> ModuleType:
    """The module that holds the engine's Graph, Session and placeholder."""
    if engine is None:
        return importlib.import_module("minigraph.compat.v1")
    for module in (engine, getattr(getattr(engine, "compat", None), "v1", None)):
        if module and all(hasattr(module, name) for name in ("Graph", "Session", "placeholder")):
            return module
    raise TypeError(
        "engine must be a TensorFlow-shaped module, with Graph, Session and placeholder in it "
        f"or in its compat.v1, not {engine!r}. Try: import tensorflow; engine=tensorflow."
    )


def _package(tf: ModuleType) -> str:
    # Ask a class, not the module: under `minigraph run`, "tensorflow" is minigraph.
    return str(tf.Graph.__module__).partition(".")[0]


def is_minigraph(tf: ModuleType) -> bool:
    """Whether runs are our own, and so stay on the calling thread and never sleep."""
    return str(tf.Session.__module__).startswith("minigraph.")


def engine_name(tf: ModuleType) -> str:
    package = _package(tf)
    version = getattr(sys.modules.get(package), "__version__", "")
    return f"{'TensorFlow' if package == 'tensorflow' else package} {version}".strip()


def eager_mode(tf: ModuleType) -> AbstractContextManager[object]:
    """Be eager inside a `with`, even after disable_eager_execution() or inside a graph."""
    if tf.executing_eagerly():
        return nullcontext()
    # Neither engine has a TensorFlow-shaped name for this.
    if _package(tf) == "minigraph":
        return fresh_defaults(eager=True)
    if _package(tf) == "tensorflow":
        return importlib.import_module("tensorflow.python.eager.context").eager_mode()
    raise RuntimeError(f"This experiment needs eager execution, which is off in {tf!r}.")


def hardware() -> str:
    processor = platform.processor() or platform.machine()
    with suppress(OSError):  # Linux names its processor here, and nowhere that `platform` looks.
        for line in Path("/proc/cpuinfo").read_text(encoding="utf-8").splitlines():
            if line.startswith("model name"):
                processor = line.partition(":")[2].strip()
                break
    return f"{processor}, {os.cpu_count()}-core, {platform.system()}"
