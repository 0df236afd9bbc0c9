"""A recording as one HTML page that needs no kernel and no network.

What the RunViewer asks the kernel for is worked out in advance: the runs, the reasons, and
for each graph one layout for each way of folding it that there is room for.
"""

import base64
import html
import json
import zlib
from string import Template

from minigraph.draw import assets, reasons, viewer_data
from minigraph.draw.fitting import Room, fit
from minigraph.draw.grouping import Grouping
from minigraph.draw.groups import Member
from minigraph.draw.highlight import Highlight
from minigraph.draw.history import DIFFERENT_GRAPHS, History
from minigraph.draw.layout import lay_out_many
from minigraph.draw.page_pictures import scenes_after
from minigraph.draw.scene import Scene
from minigraph.draw.still import svg_of
from minigraph.draw.viewer_data import Data
from minigraph.records.history import Recorded
from minigraph.records.run import Run

MAX_RUNS = 200
MAX_STATES = 150_000  # runs × nodes
MAX_BOXES = 16_000  # in all pictures together
MAX_FITTED = 12  # Fitting starts Graphviz, which is too slow for hundreds of different graphs.
ROOM = Room(950, 400)  # in a window of 1366×650
NO_RUNS = "No runs have been recorded yet."


def to_html(recording: Recorded, *, title: str = "Recorded runs", header: str = "") -> str:
    """One self-contained page with the run viewer. `header` is HTML to put above it."""
    history = History(recording)
    largest = max((run.graph_size for run in history.runs.values()), default=0)
    history.keep_at_most(min(MAX_RUNS, max(8, MAX_STATES // max(1, largest))))
    tables = _Tables(history)
    packed = zlib.compress(json.dumps(tables.data(), separators=(",", ":")).encode())
    return Template((assets.WEB / "page.html").read_text(encoding="utf-8")).substitute(
        title=html.escape(title),
        header=header,
        css=assets.viewer_css(),
        script=assets.script(assets.WEB / "offline.js"),
        tables=base64.b64encode(packed).decode(),
        still=tables.still(),
    )


def _opening_run(history: History) -> int | None:
    """The last run if it failed, and otherwise the latest that can be stepped through."""
    last = max(history.runs, default=None)
    if last is None or history.runs[last].error is not None:
        return last
    return max((index for index, run in history.runs.items() if run.steps), default=last)


class _Tables:
    """A graph that was built again and again has one entry in `graphs`."""

    def __init__(self, history: History) -> None:
        self.history = history
        self.opening = _opening_run(history)
        self.openings: list[Scene] = []  # one for each entry
        self.entry_of: dict[int, int] = {}  # by the graph's number
        self.reasons: dict[str, tuple[int, Data]] = {}
        entries: dict[str, int] = {}
        for run in reversed(history.runs.values()):
            if (number := history.graph_number(run)) in self.entry_of:
                continue
            grouping = Grouping(run.graph_record, history.graph_size(run))
            titles = [box.title for box in Scene(grouping, "all").boxes]
            key = repr([viewer_data.graph_data(grouping), titles])
            if key not in entries:
                entries[key] = len(entries)
                is_fitted = len(entries) <= MAX_FITTED
                self.openings.append(fit(grouping, ROOM) if is_fitted else Scene(grouping))
            self.entry_of[number] = entries[key]

    def data(self) -> Data:
        runs = {index: self._run(run) for index, run in self.history.runs.items()}
        return {
            "traits": {
                **dict.fromkeys(["compare", "step", "memory", "zoom", "pointed", "_run", "_other"]),
                **{"run": self.opening, "color_by": "state", "search": "", "_notice": ""},
                "shapes": False,
                "_graph": viewer_data.NO_GRAPH,
                "_picture": {"message": NO_RUNS},
                "_timeline": self.history.timeline_data(),
                "_looks": viewer_data.looks_data(),
                "_picture_css": assets.picture_css(),
            },
            "runs": runs,
            "reasons": [table for _, table in self.reasons.values()],
            "graphs": self._graphs(),
            "different_graphs": DIFFERENT_GRAPHS,
        }

    def still(self) -> str:
        """The opening run, for wherever scripts are not allowed."""
        if self.opening is None:
            return NO_RUNS
        run = self.history.runs[self.opening]
        scene = self.openings[self.entry_of[self.history.graph_number(run)]]
        highlight = Highlight(scene.grouping, run)
        highlight.show_results(run)
        return svg_of(scene, highlight)

    def _graphs(self) -> list[Data]:
        boxes = MAX_BOXES // max(1, len(self.openings))
        all_scenes = [list(scenes_after(opening, boxes)) for opening in self.openings]
        # Opening pictures go first, as the layout may run out of time.
        queue = self.openings + [scene for scenes in all_scenes for scene in scenes[1:]]
        layouts = dict(zip(queue, lay_out_many(queue), strict=True))
        graphs = []
        for scenes in all_scenes:
            pictures = [
                viewer_data.picture_data(scene, layout)
                for scene in scenes
                if (layout := layouts[scene])
            ]
            nothing = {"message": "This graph could not be laid out.", "unfolded": []}
            graph = viewer_data.graph_data(scenes[0].grouping)
            graphs.append({"graph": graph, "pictures": pictures or [nothing]})
        return graphs

    def _run(self, run: Run) -> Data:
        graph = self.history.graph_number(run)
        entry = self.entry_of[graph]
        grouping = self.openings[entry].grouping
        data = viewer_data.run_data(run, grouping)
        outcome = [data[name] for name in ("states", "fetched", "notes", "error")]
        key = repr([entry, list(run.feeds), bool(run.steps), run.plan.optimised, outcome])
        if key not in self.reasons:
            self.reasons[key] = len(self.reasons), _reasons(run, grouping)
        return {**data, "graph": graph, "entry": entry, "reasons": self.reasons[key][0]}


def _reasons(run: Run, grouping: Grouping) -> Data:
    """What `viewer_data.reason_data` would say of every node and group, with paths as hops."""
    number, plan = grouping.number, run.as_plan() if run.steps else None
    members: dict[str, Member] = {**number}
    members |= {f"{name}/": group for name, group in grouping.groups.items()}
    whys = {}
    for name, member in members.items():
        example = reasons.example_node(member, run, grouping)
        before = reasons.why(member, example, plan) if plan else ""
        whys[name] = [number[example], reasons.why(member, example, run), before]
    hops = {number[name]: number.get(run.next_hop(name) or "") for name in run.states}
    ends = set(hops.values())
    return {
        "whys": whys,
        "hops": {op: hop for op, hop in hops.items() if hop is not None or op in ends},
    }
