"""A widget for choosing fetches and feeds with the mouse, seeing the plan, and running it."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import traitlets

from minigraph.core.graph import Graph, get_default_graph
from minigraph.core.operation import Operation
from minigraph.core.session import Session, resolve, resolve_feeds
from minigraph.draw import assets, viewer_data
from minigraph.draw.grouping import check_graph
from minigraph.observe import Run, plan_run, record
from minigraph.support import nest
from minigraph.widgets import feed_text
from minigraph.widgets.feed_text import Typed
from minigraph.widgets.viewer import Checked, Viewer

HERE = Path(__file__).parent


class GraphExplorer(Viewer):
    """Click nodes to fetch or feed them, and see what a run needs. Only Run executes anything.

    `fetches` and `feeds` take what `Session.run` takes, and hold names, so that
    `sess.run(explorer.fetches, explorer.feeds)` is the run shown. Without a session, the
    explorer opens one of its own for its first run.
    """

    _esm = assets.script(HERE / "explorer.js")
    _css = assets.viewer_css(HERE / "explorer.css")

    fetches = Checked()
    feeds = Checked()
    mode = traitlets.Enum(["fetch", "feed"], "fetch").tag(sync=True)
    _choice = traitlets.Any().tag(sync=True)

    def __init__(
        self, graph: Graph | None = None, session: Session | None = None, **choices: Any
    ) -> None:
        if session is not None and not isinstance(session, Session):
            raise TypeError(f"`session` must be a Session, got {type(session).__name__}.")
        if graph is None:
            graph = session.graph if session else get_default_graph()
        check_graph(graph)
        if session and session.graph is not graph:
            raise ValueError("The session runs another graph. Pass only the session, by keyword.")
        self.graph, self.session = graph, session
        self.last_run: Run | None = None
        self.result: Any = None
        self._typed: dict[str, Typed] = {}
        super().__init__()
        self._plan()
        self._configure(choices)
        self.on_msg(self._receive)

    @property
    def plan(self) -> Run:
        """What the current choice would run, as the engine plans it."""
        return plan_run(self.graph, self.fetches, list(self.feeds))

    @property
    def code(self) -> str:
        """The `sess.run(...)` line for the current choice."""
        return self._choice["code"]

    def run(self) -> Any:
        """Do what the Run button does, and return the result. An error is shown and raised."""
        for name, value in self.feeds.items():
            if value is None:
                raise ValueError(f"Type a value for '{name}' first, or stop feeding it.")
        fetches = self.fetches[0] if len(self.fetches) == 1 else self.fetches
        return self._execute(fetches, self.feeds)

    def initialize(self) -> None:
        """Run the initializer of every variable, without adding a node to the graph."""
        self._execute([each.initializer for each in self.graph.get_collection("variables")], {})

    def _execute(self, fetches: Any, feeds: dict[str, Any]) -> Any:
        if self.graph.is_function:
            raise ValueError("This graph is a tf.function's trace: call the function to run it.")
        self.session = self.session or Session(graph=self.graph)
        self.result = None
        recording = record()
        try:
            with recording:
                self.result = self.session.run(fetches, feeds)
            return self.result
        finally:
            for run in [run for run in recording.runs if run.graph is self.graph][-1:]:
                self.last_run = run
                with self._lock, self.hold_sync():
                    self.step, self.playing, self._notice = None, False, ""
                    self._show([run], [viewer_data.run_data(run, self._use_graph(self.graph))])

    @traitlets.default("fetches")
    def _no_fetches(self) -> list[str]:
        return []

    @traitlets.default("feeds")
    def _no_feeds(self) -> dict[str, Any]:
        return {}

    @traitlets.validate("fetches")
    def _check_fetches(self, proposal: Any) -> list[str]:
        fetches = nest.flatten(proposal.value)
        return list(dict.fromkeys(resolve(self.graph, fetch).name for fetch in fetches))

    @traitlets.validate("feeds")
    def _check_feeds(self, proposal: Any) -> dict[str, Any]:
        feeds = resolve_feeds(self.graph, proposal.value)
        return {tensor.name: value for tensor, value in feeds.items()}

    @traitlets.observe("fetches", "feeds")
    def _plan(self, _: object = None) -> None:
        with self._lock, self.hold_sync():
            plan = self.plan
            self.step, self.playing, self._notice = None, False, ""
            self._show([plan], [viewer_data.plan_data(plan, self._use_graph(self.graph))])
            self._choice = self._describe_choice(plan)

    def _describe_choice(self, plan: Run) -> viewer_data.Data:
        names = feed_text.notebook_names()

        def source(name: str) -> str:
            return names.get(id(resolve(self.graph, name)), repr(name))

        ops = map(self.graph.get_operation_by_name, plan.planned)
        needed = [op.outputs[0].name for op in ops if op.type == "Placeholder"]
        feeds = [self._describe_feed(name) for name in [*self.feeds, *needed]]
        session = names.get(id(self.session), "sess")
        given = {source(feed["name"]): feed["source"] for feed in feeds if feed["chosen"]}
        return {
            "fetches": [{"name": name, "label": name.removesuffix(":0")} for name in self.fetches],
            "feeds": feeds,
            "code": feed_text.run_line(session, [source(name) for name in self.fetches], given),
            "has_variables": bool(self.graph.get_collection("variables")),
        }

    def _describe_feed(self, name: str) -> viewer_data.Data:
        value, typed = self.feeds.get(name), self._typed.get(name)
        if typed and typed.value is not value:  # Python has set it since.
            typed = None
        return {
            "name": name,
            "label": name.removesuffix(":0"),
            "chosen": name in self.feeds,
            "typed": typed is not None,
            "text": typed.text if typed else feed_text.literal(value),
            "source": feed_text.literal(value),
            "problem": typed.problem if typed else "",
            "hint": feed_text.example(self.graph.get_tensor_by_name(name)),
        }

    def _receive(self, _: object, message: Mapping[str, Any], __: object) -> None:
        """Act on a click or a keystroke. What goes wrong is shown in the widget."""
        action, name = message["action"], message.get("name", "")
        shown = self.last_run
        try:
            match action:
                case "toggle_fetch":
                    self._toggle_fetch(self.graph.get_operation_by_name(name))
                case "toggle_feed":
                    self._toggle_feed(self.graph.get_operation_by_name(name))
                case "drop_fetch":
                    self.fetches = [each for each in self.fetches if each != name]
                case "drop_feed":
                    self._drop_feeds([name])
                case "type":
                    self._type(name, message["text"])
                case "run":
                    self.run()
                case "initialize":
                    self.initialize()
        except Exception as error:
            if self.last_run is shown:  # A failed run shows its own error.
                self._notice = str(error)

    def _toggle_fetch(self, op: Operation) -> None:
        others = [name for name in self.fetches if name.partition(":")[0] != op.name]
        self.fetches = others if others != self.fetches else [others, op.outputs or op]

    def _toggle_feed(self, op: Operation) -> None:
        names = [tensor.name for tensor in op.outputs]
        if not names:
            raise ValueError(f"'{op.name}' has no output, so there is nothing to feed.")
        resolve(self.graph, op)  # refuses a node in a branch or a loop
        if any(name in self.feeds for name in names):
            self._drop_feeds(names)
        else:
            self.feeds = {**self.feeds, **dict.fromkeys(names)}

    def _drop_feeds(self, names: list[str]) -> None:
        self._typed = {name: typed for name, typed in self._typed.items() if name not in names}
        self.feeds = {name: value for name, value in self.feeds.items() if name not in names}

    def _type(self, name: str, text: str) -> None:
        self._typed[name] = Typed.read(text, self.graph.get_tensor_by_name(name))
        with self._lock, self.hold_sync():
            self.feeds = {**self.feeds, name: self._typed[name].value}
            self._plan()  # New text can leave the value as it was, and then nothing is observed.
