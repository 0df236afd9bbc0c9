"""What the explorer and the run viewer share: a picture that folds, with a run laid over it."""

import threading
from collections.abc import Mapping
from html import escape
from typing import Any

import anywidget
import traitlets

from minigraph.draw import assets, labels, viewer_data
from minigraph.draw.embed import image_html
from minigraph.draw.fitting import IN_A_WIDGET, Room, fit, turn_to_fit
from minigraph.draw.grouping import Grouping
from minigraph.draw.highlight import Highlight
from minigraph.draw.layout import LayoutError, lay_out
from minigraph.draw.memory import shows_memory
from minigraph.draw.scene import Direction, Scene
from minigraph.draw.still import svg_of
from minigraph.records.graph import GraphRecord
from minigraph.records.run import Run
from minigraph.widgets.with_still import WithStill

_DIRECTIONS: list[Direction] = ["TB", "LR"]


class Checked(traitlets.Any):
    """A trait whose validator sees every value, None too."""

    allow_none = False


class Viewer(WithStill, anywidget.AnyWidget):
    """The public traits are what the mouse can choose; the others carry data to the browser.

    The browser may render it before the first change arrives, so each default must do for that.
    A subclass calls `_use_graph` and then `_show`, and `_configure` at the end of its `__init__`.
    """

    unfolded = Checked().tag(sync=True)
    direction = traitlets.Enum(_DIRECTIONS, None, allow_none=True).tag(sync=True)
    shapes = traitlets.Bool(False).tag(sync=True)
    memory = traitlets.Bool(None, allow_none=True).tag(sync=True)
    step = traitlets.Int(None, allow_none=True).tag(sync=True)
    playing = traitlets.Bool(False).tag(sync=True)
    color_by = traitlets.Enum(["state", "time"], "state").tag(sync=True)
    pointed = traitlets.Unicode(None, allow_none=True).tag(sync=True)
    search = traitlets.Unicode("").tag(sync=True)
    zoom = traitlets.Float(None, allow_none=True, min=1e-4, max=4).tag(sync=True)

    _room = traitlets.Any(list(IN_A_WIDGET)).tag(sync=True)  # The browser measures it.
    _looks = traitlets.Any(viewer_data.looks_data()).tag(sync=True)
    _picture_css = traitlets.Unicode(assets.picture_css()).tag(sync=True)
    _graph = traitlets.Any(viewer_data.NO_GRAPH).tag(sync=True)
    _picture = traitlets.Any({"message": ""}).tag(sync=True)
    _run = traitlets.Any().tag(sync=True)
    _other = traitlets.Any().tag(sync=True)
    _reason = traitlets.Any().tag(sync=True)
    _notice = traitlets.Unicode("").tag(sync=True)

    def __init__(self, choices: Mapping[str, Any] | None = None) -> None:
        # Clicks and cells can each arrive on a thread of their own.
        self._lock = threading.RLock()
        self._grouping: Grouping | None = None  # without the sections that fitting may add
        self._scene: Scene | None = None
        self._folds_to_fit = True  # until somebody chooses what to unfold
        self._shown: list[Run] = []
        super().__init__()
        for name in ("unfolded", "direction", "shapes"):  # The first picture depends on these.
            if choices and name in choices:
                setattr(self, name, choices[name])

    def still_html(self) -> str:
        if self._scene is None:
            return f"<p>{escape(self._picture['message'])}</p>"
        lines = "<br>".join(f"<code>{escape(line)}</code>" for line in self._still_lines())
        return image_html(self._still_svg(self._scene), "The graph") + f"<p>{lines}</p>"

    def _configure(self, choices: Mapping[str, Any]) -> None:
        """Apply the constructor's keywords, once there is a graph to check them against."""
        # Choosing a run starts it afresh, so that comes before a step in it.
        for name in sorted(choices, key=lambda name: (name == "step", name != "run")):
            if name.startswith("_") or not self.has_trait(name):
                raise TypeError(f"{type(self).__name__} has no option {name!r}.")
            setattr(self, name, choices[name])

    def _use_graph(self, record: GraphRecord, size: int | None = None) -> Grouping:
        """Draw the first `size` nodes of this graph, unless they are drawn already."""
        old, size = self._grouping, size or len(record.nodes)
        if old and old.record is record and len(old.nodes) == size:
            return old
        grouping = self._grouping = Grouping(record, size)
        if self._scene and self._scene.grouping is not old:  # Its sections are gone.
            self._folds_to_fit = True
        self._scene = None
        if self._folds_to_fit or self._draw(self._chosen_scene(grouping)):
            self._folds_to_fit = True
            self._draw(fit(grouping, Room(*self._room), self.direction, self.shapes), force=True)
        return grouping

    def _chosen_scene(self, grouping: Grouping) -> Scene:
        """The scene to show. Groups in `unfolded` that this graph lacks are ignored."""
        wanted = self.unfolded
        if wanted != "all":
            names = [wanted] if isinstance(wanted, str) else wanted
            wanted = [name for name in names if name in grouping.groups]
        scene = Scene(grouping, wanted, self.direction or "TB", self.shapes)
        return scene if self.direction else turn_to_fit(scene, Room(*self._room))

    def _draw(self, scene: Scene, force: bool = False) -> str:
        """Send the scene's picture to the browser, or return why there is none.

        With `force`, that reason takes the picture's place.
        """
        problem = ""
        try:
            picture = viewer_data.picture_data(scene, lay_out(scene))
        except LayoutError as error:
            problem = str(error)
            if not force:
                return problem
            picture = {"message": problem, "unfolded": scene.unfolded}
        if self._scene is None or self._scene.grouping is not scene.grouping:
            self._graph = viewer_data.graph_data(scene.grouping)
        self._scene, self._picture, self.unfolded = scene, picture, scene.unfolded
        return problem

    def _show(self, runs: list[Run], data: list[viewer_data.Data]) -> None:
        """Lay one run, or two to compare, over the picture."""
        self._shown = runs
        self._run, self._other = (*data, None)[:2]
        self._explain()

    @traitlets.validate("unfolded")
    def _check_unfolded(self, proposal: Any) -> object:
        if self._scene is None or proposal.value is None:
            return proposal.value
        return self._scene.grouping.resolve(proposal.value)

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
        with self._lock:
            if self._scene is None or self.unfolded != self._scene.unfolded:
                self._folds_to_fit = self.unfolded is None
                self._redraw()

    @traitlets.observe("_room")
    def _refit(self, _: object) -> None:
        if self._folds_to_fit:
            self._redraw()

    @traitlets.observe("direction", "shapes")
    def _redraw(self, _: object = None) -> None:
        with self._lock, self.hold_sync():
            if self._grouping is None or self._scene is None:
                return
            if self._folds_to_fit:
                scene = fit(self._grouping, Room(*self._room), self.direction, self.shapes)
            else:  # It keeps its direction, so that the reader finds their place again.
                direction = self.direction or self._scene.direction
                scene = Scene(self._scene.grouping, self.unfolded, direction, self.shapes)
            self._notice = self._draw(scene)
            self.unfolded = self._scene.unfolded

    @traitlets.observe("pointed")
    def _explain(self, _: object = None) -> None:
        with self._lock:
            if self._scene:
                grouping = self._scene.grouping
                self._reason = viewer_data.reason_data(self.pointed, self._shown, grouping)

    @traitlets.observe("_picture", "_run", "_other", "step", "color_by", "memory")
    def _changed(self, _: object) -> None:
        self.update_still()

    def _still_svg(self, scene: Scene) -> str:
        with self._lock:
            if not self._shown or (self._shown[0].is_plan and not self._shown[0].fetched):
                return svg_of(scene, Highlight(scene.grouping))
            run, *others = self._shown
            highlight = Highlight(scene.grouping, run)
            if others:
                highlight.show_comparison(run, others[0])
            elif self.step is not None and self.step < len(run.steps):
                highlight.show_step(run, self.step, values=True)
            else:
                highlight.show_results(run)
                highlight.seconds = run.op_seconds if self.color_by == "time" else {}
            if shows_memory(run, self.memory) and not others and not highlight.seconds:
                highlight.show_memory(run)
            return svg_of(scene, highlight)

    def _still_lines(self) -> list[str]:
        """What the side panel says."""
        lines = []
        for run in self._shown:
            lines += self._still_heading(run)
            if len(self._shown) == 1 and self.step is not None and self.step < len(run.steps):
                break  # The picture's caption tells the step, and the result comes later.
            if run.error is not None:
                lines.append(f"{type(run.error).__name__}: {run.error}")
            elif not run.is_plan:
                rows = [row for row in labels.rows(run) if row.leaf][: labels.MAX_ROWS]
                lines += [f"{row.fetch.strip()} → {row.result.strip()}" for row in rows]
        return lines

    def _still_heading(self, run: Run) -> list[str]:
        return [f"Run {run.index:,}, {run.where}"]

    def _repr_mimebundle_(self, **options: Any) -> Any:
        """For hosts other than IPython, which calls `_ipython_display_`."""
        bundle = super()._repr_mimebundle_(**options)
        if bundle and self._scene:
            bundle[0]["image/svg+xml"] = self._still_svg(self._scene)
        return bundle
