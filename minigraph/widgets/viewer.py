"""What the explorer and the run viewer share: a picture that folds, with a run laid over it."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING, Any

import anywidget
import traitlets

from minigraph.draw import assets, viewer_data
from minigraph.draw.embed import image_html
from minigraph.draw.grouping import Grouping
from minigraph.draw.layout import LayoutError, lay_out
from minigraph.draw.scene import Scene
from minigraph.draw.still import svg_of
from minigraph.widgets.with_still import WithStill

if TYPE_CHECKING:
    from minigraph.core.graph import Graph
    from minigraph.observe import Run


class Checked(traitlets.Any):
    """A trait whose validator sees every value, None too."""

    allow_none = False


class Viewer(WithStill, anywidget.AnyWidget):
    """The public traits are what the mouse can choose; the others carry data to the browser."""

    unfolded = Checked().tag(sync=True)
    step = traitlets.Int(None, allow_none=True).tag(sync=True)
    playing = traitlets.Bool(False).tag(sync=True)
    color_by = traitlets.Enum(["state", "time"], "state").tag(sync=True)
    pointed = traitlets.Unicode(None, allow_none=True).tag(sync=True)
    search = traitlets.Unicode("").tag(sync=True)
    zoom = traitlets.Float(None, allow_none=True, min=1e-4, max=4).tag(sync=True)

    _looks = traitlets.Any(viewer_data.looks_data()).tag(sync=True)
    _picture_css = traitlets.Unicode(assets.overlaid_picture_css()).tag(sync=True)
    _graph = traitlets.Any(viewer_data.NO_GRAPH).tag(sync=True)
    _picture = traitlets.Any({"message": ""}).tag(sync=True)
    _run = traitlets.Any().tag(sync=True)
    _other = traitlets.Any().tag(sync=True)
    _reason = traitlets.Any().tag(sync=True)
    _notice = traitlets.Unicode("").tag(sync=True)

    def __init__(self) -> None:
        # Clicks, cells and a live recording can each arrive on a thread of their own.
        self._lock = threading.RLock()
        self._scene: Scene | None = None
        self._shown: list[Run] = []
        super().__init__()

    def _configure(self, choices: dict[str, Any]) -> None:
        """Apply the constructor's keywords, once there is a graph to check them against."""
        # Choosing a run starts it afresh, so that comes before a step in it.
        for name in sorted(choices, key=lambda name: (name != "run", name != "compare")):
            if name.startswith("_") or not self.has_trait(name):
                raise TypeError(f"{type(self).__name__} has no option {name!r}.")
            setattr(self, name, choices[name])

    def _use_graph(self, graph: Graph, size: int | None = None) -> Grouping:
        """Draw this graph, unless it is drawn already."""
        old = self._scene
        if old and old.grouping.graph is graph and len(old.grouping.ops) == (size or graph.version):
            return old.grouping
        grouping = Grouping(graph, size)
        wanted = self.unfolded
        if old and wanted == old.grouping.opening():
            wanted = None
        elif isinstance(wanted, list):
            wanted = [name for name in wanted if name in grouping.groups]
        self._graph = viewer_data.graph_data(grouping)
        for scene in (Scene(grouping, choice) for choice in (wanted, None)):
            self._scene = scene
            if not (problem := self._draw(scene)):
                break
        else:
            self._picture = {"message": problem, "unfolded": scene.unfolded}
        self.unfolded = scene.unfolded
        return grouping

    def _draw(self, scene: Scene) -> str:
        """Send the scene's picture to the browser, or return why there is none."""
        try:
            picture = viewer_data.picture_data(scene, lay_out(scene))
        except LayoutError as error:
            return str(error)
        self._scene, self._picture = scene, picture
        return ""

    def _show(self, runs: list[Run], data: list[viewer_data.Data]) -> None:
        """Lay one run, or two to compare, over the picture."""
        self._shown = runs
        self._run, self._other = (*data, None)[:2]
        self._explain()

    @traitlets.validate("unfolded")
    def _check_unfolded(self, proposal: Any) -> Any:
        return self._scene.grouping.resolve(proposal.value) if self._scene else proposal.value

    @traitlets.validate("step")
    def _check_step(self, proposal: Any) -> int | None:
        steps = len(self._shown[0].steps) if self._shown else 0
        if proposal.value is None or 0 <= proposal.value < steps:
            return proposal.value
        raise ValueError(
            f"There is no step {proposal.value}: the run shown has {steps} kept steps."
        )

    @traitlets.observe("unfolded")
    def _fold(self, _: object) -> None:
        with self._lock, self.hold_sync():
            if self._scene and self.unfolded != self._scene.unfolded:
                self._notice = self._draw(Scene(self._scene.grouping, self.unfolded))
                self.unfolded = self._scene.unfolded

    @traitlets.observe("pointed")
    def _explain(self, _: object = None) -> None:
        with self._lock:
            if self._scene:
                grouping = self._scene.grouping
                self._reason = viewer_data.reason_data(self.pointed, self._shown, grouping)

    @traitlets.observe("_picture", "_run", "step")
    def _changed(self, _: object) -> None:
        self.update_still()

    def still_html(self) -> str:
        if self._scene is None:
            return ""
        run = self._shown[0] if self._shown and self._shown[0].fetched else None
        return image_html(svg_of(self._scene, run), "A graph")

    def _repr_mimebundle_(self, **options: Any) -> Any:
        bundle = super()._repr_mimebundle_(**options)
        if bundle and self._scene:  # For readers without a kernel.
            run = self._shown[0] if self._shown and self._shown[0].fetched else None
            bundle[0]["image/svg+xml"] = svg_of(self._scene, run)
        return bundle
