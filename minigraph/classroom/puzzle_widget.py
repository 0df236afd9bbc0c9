"""A puzzle to click. The truth stays in the kernel until the learner asks for it."""

from html import escape
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from minigraph.classroom.puzzle_question import SeededQuestion
from minigraph.draw.assets import script, viewer_css
from minigraph.draw.embed import image_html
from minigraph.draw.fitting import Room, turn_to_fit
from minigraph.draw.grouping import Grouping
from minigraph.draw.highlight import Highlight
from minigraph.draw.scene import Scene
from minigraph.draw.still import svg_of
from minigraph.records.run import Run
from minigraph.widgets.with_still import WithStill

_HERE = Path(__file__).parent
_ROOM = Room(620, 440)  # beside the side panel, in a window of 1366×650


class PuzzleWidget(WithStill, anywidget.AnyWidget):
    """`guess` holds the names of the clicked nodes, and `revealed` whether the truth is shown."""

    _esm = script(_HERE / "puzzle.js")
    _css = viewer_css(_HERE / "puzzle.css")
    guess = traitlets.List(traitlets.Unicode()).tag(sync=True)
    revealed = traitlets.Bool(False).tag(sync=True)
    _question = traitlets.Dict().tag(sync=True)
    _truth = traitlets.Any(None).tag(sync=True)

    def __init__(self, puzzle: SeededQuestion, answer_name: str | None = None) -> None:
        super().__init__()
        self._answer_name = answer_name
        self._ask(puzzle)
        self.on_msg(self._ask_another)

    def _ask(self, puzzle: SeededQuestion) -> None:
        self.puzzle, question = puzzle, puzzle.question
        self._scene = turn_to_fit(Scene(Grouping(question.run.graph_record)), _ROOM)
        with self.hold_sync():
            self.revealed, self.guess = False, []
            self._question = {
                "title": repr(puzzle),
                "call": puzzle.call,
                "picture": self._picture(None),
                "fetched": question.run.fetched,
                "fed": question.run.fed,
                "waits": any(node.control_inputs for node in self._scene.grouping.nodes),
                "answer_name": self._answer_name,
            }

    def _picture(self, run: Run | None) -> str:
        return svg_of(self._scene, Highlight(self._scene.grouping, run))

    def _guess_picture(self) -> str:
        """The question with the feeds, the fetches and the guess marked, as puzzle.js does."""
        run, highlight = self.puzzle.question.run, Highlight(self._scene.grouping)
        marked = dict.fromkeys(run.fed, "fed") | dict.fromkeys(self.guess, "planned")
        highlight.states = [marked.get(name, "idle") for name in highlight.names]
        highlight.fetched = set(run.fetched)
        return svg_of(self._scene, highlight)

    def _ask_another(self, *_: Any) -> None:
        self._ask(self.puzzle.another())

    @traitlets.observe("revealed", "guess")
    def _reveal(self, _: Any) -> None:
        if not self.revealed:
            self._truth = None
            return
        run = self.puzzle.question.run
        misses = self.puzzle.misses(name for name in self.guess if name in run.states)
        self._truth = {"picture": self._picture(run), "misses": misses, "ran": run.executed}

    @traitlets.observe("revealed", "guess", "_question")
    def _changed(self, _: object) -> None:
        self.update_still()

    def still_html(self) -> str:
        picture = self._truth["picture"] if self._truth else self._guess_picture()
        lines = [f"Which nodes run in <code>{escape(self.puzzle.call)}</code>?"]
        if self.guess:
            lines.append(f"Your guess: <code>{escape(self.puzzle.as_code(self.guess))}</code>")
        if self._truth:
            lines += map(escape, self._truth["misses"].values() or ["Every node right."])
        return f"<p>{'<br>'.join(lines)}</p>" + image_html(picture, "The puzzle's graph")

    def _repr_mimebundle_(self, **options: Any) -> Any:
        """Adds a still picture for viewers that have no kernel."""
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        text = f"Which nodes run in {self.puzzle.call}?"
        return data | {"image/svg+xml": self._question["picture"], "text/plain": text}, metadata
