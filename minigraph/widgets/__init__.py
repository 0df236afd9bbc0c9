"""The notebook widgets. Each is loaded on first use, since the lab needs matplotlib."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from minigraph.widgets.explorer import GraphExplorer
    from minigraph.widgets.gradient_viewer import GradientViewer
    from minigraph.widgets.overhead_lab import OverheadLab
    from minigraph.widgets.run_viewer import RunViewer

__all__ = ["GradientViewer", "GraphExplorer", "OverheadLab", "RunViewer"]

_MODULES = {
    "GradientViewer": "gradient_viewer",
    "GraphExplorer": "explorer",
    "OverheadLab": "overhead_lab",
    "RunViewer": "run_viewer",
}

if not TYPE_CHECKING:  # A type checker would take this to mean that every name exists.

    def __getattr__(name: str) -> type:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
