// The viewer that the explorer, the run viewer and the offline page share.
// All of its state is in the model's traits, so Python can read and set whatever the mouse can.
import { Canvas } from "./canvas.js";
import { button, choose, count, h, setChildren, watch } from "./dom.js";
import { Drawing, groupsAround } from "./drawing.js";
import { watchKernel } from "./kernel.js";
import { currentView, paint } from "./paint.js";
import { Stepper, inspect, legendFor } from "./panels.js";
import { saveDot, saveSvg } from "./saving.js";

const ZOOM_STEP = 1.25;
const KEYS_HELP = `Arrows: move between nodes
Enter: click the node
+ − 0: zoom in, out, fit
, . p: step back, forward, play
/: search     Esc: let go`;

export class Viewer {
  /** `tools`, `above` and `side` are the owner's elements; `clickOp(name, event)` its action. */
  constructor(model, { tools, above, side, clickOp }) {
    this.model = model;
    this.canvas = new Canvas(model, {
      activate: (box, event) => {
        this.point(box);
        if (box?.group) this.toggleGroup(box);
        else if (box) clickOp?.(box.element.dataset.op, event);
      },
      point: (box) => this.point(box),
    });
    this.stepper = new Stepper(model);
    this.legend = h("div.mg-legend.mg-row");
    this.inspector = h("div.mg-inspector");
    const notice = h("div.mg-notice", { role: "status" });
    this.element = h(
      "div.mg-viewer",
      // JupyterLab would otherwise take these keys, and a shift-click, for its own.
      { "data-lm-suppress-shortcuts": "true", onkeydown: (event) => this.onKey(event) },
      h("div.mg-toolbar.mg-row", {}, tools, h("span.mg-spacer"), this.makeSearch(), this.makeTools()),
      above,
      h("div.mg-body", {}, h("div.mg-stage", {}, this.canvas.element, this.legend), h("div.mg-side", {}, side)),
      notice,
      this.stepper.element,
      this.inspector,
    );
    watchKernel(model, this.element);
    watch(model, ["_picture", "_run", "_other", "step", "color_by"], () => this.update());
    watch(model, ["pointed", "_reason"], () => this.showPointed());
    watch(model, ["unfolded", "_picture"], () => {
      const [wanted, drawn] = [model.get("unfolded"), model.get("_picture").unfolded];
      const isDrawn = !drawn || String([...wanted].sort()) === String([...drawn].sort());
      this.canvas.element.setAttribute("aria-busy", !isDrawn);
    });
    watch(model, ["search"], () => this.showMatches());
    watch(model, ["_notice"], () => {
      notice.textContent = model.get("_notice");
      notice.hidden = !notice.textContent;
    });
  }

  close() {
    this.stepper.stop();
    this.canvas.resizing.disconnect();
  }

  update() {
    const picture = this.model.get("_picture");
    const isNew = picture !== this.picture;
    if (isNew) {
      this.picture = picture;
      this.drawing = picture.svg ? new Drawing(this.model.get("_graph"), picture) : null;
    }
    const { drawing, view: previous } = this;
    this.view = currentView(this.model);
    if (drawing) paint(drawing, this.view);
    if (isNew) this.canvas.show(drawing, picture.message);
    setChildren(this.legend, drawing && legendFor(this.view));
    this.showPointed();
    this.showMatches();
    this.updateTools();
    this.scrollToNews(previous);
    if (isNew && drawing) this.afterRedraw?.();
    if (isNew) this.afterRedraw = null;
  }

  /** Keep in sight the step being taken, or where a newly shown run ended. */
  scrollToNews(previous) {
    const { run, step } = this.view;
    const isNewRun = run && run !== previous?.run && !run.is_plan;
    const op = step !== null ? run.steps[step].op : isNewRun ? (run.failed ?? run.fetched[0]) : null;
    if (this.drawing?.boxOf[op]) this.canvas.scrollTo(this.drawing.boxOf[op]);
  }

  // A group is pointed at as "name/", because an operation can have a group's name.
  point(box) {
    const pointed = box ? (box.element.dataset.op ?? `${box.group}/`) : null;
    if (pointed !== this.model.get("pointed")) choose(this.model, { pointed });
  }

  showPointed() {
    const { drawing, model } = this;
    const [name, reason] = [model.get("pointed"), model.get("_reason")];
    setChildren(this.inspector, inspect(drawing, this.view, name, reason));
    const path = reason?.name === name && !this.view.blank ? reason.path : [];
    // A path may run with the edges, to a fetch, or against them.
    const edges = path.slice(1).map((op, at) => drawing?.edgeBetween(path[at], op) ?? drawing?.edgeBetween(op, path[at]));
    drawing?.single("mg-on-path", [...edges, ...path.map((op) => drawing.boxOf[op]?.element)]);
  }

  toggleGroup(box) {
    const inside = new Set(box.ops.flatMap((op) => {
      const around = groupsAround(this.drawing.graph, op);
      return around.slice(around.indexOf(box.group));
    }));
    const now = this.picture.unfolded;
    const unfolded = box.open ? now.filter((name) => !inside.has(name)) : [...now, box.group];
    this.afterRedraw = () => {
      const again = this.drawing.groups.get(box.group);
      if (again) this.canvas.focus(again);
    };
    choose(this.model, { unfolded });
  }

  makeSearch() {
    this.found = h("span.mg-quiet.mg-found", { role: "status" });
    this.search = h("input", {
      type: "search",
      placeholder: "Find a node",
      "aria-label": "Find a node by name; Enter goes to the next match",
      oninput: () => choose(this.model, { search: this.search.value }),
      onkeydown: (event) => event.key === "Enter" && this.goToNextMatch(),
    });
    return [this.found, this.search];
  }

  showMatches() {
    const text = this.model.get("search");
    const wanted = text.trim().toLowerCase();
    if (this.search.value !== text) this.search.value = text;
    const names = wanted ? this.model.get("_graph").names.map((name) => name.toLowerCase()) : [];
    this.matches = [...names.keys()].filter((op) => names[op].includes(wanted));
    this.matches.sort((a, b) => (names[b] === wanted) - (names[a] === wanted));
    this.found.textContent = wanted && `${count(this.matches.length)} found`;
    this.drawing?.single("mg-match", this.matches.map((op) => this.drawing.boxOf[op].element));
  }

  goToNextMatch() {
    const { drawing, matches } = this;
    if (!drawing || !matches.length) return;
    const at = matches.indexOf(drawing.numbers.get(this.model.get("pointed")));
    const op = matches[(at + 1) % matches.length];
    const show = () => this.drawing.boxOf[op] && this.canvas.scrollTo(this.drawing.boxOf[op]);
    choose(this.model, { pointed: drawing.graph.names[op] });
    if (!drawing.boxOf[op].group) return show();
    this.afterRedraw = show;
    choose(this.model, { unfolded: [...new Set([...this.picture.unfolded, ...groupsAround(drawing.graph, op)])] });
  }

  makeTools() {
    const { model, canvas } = this;
    const allGroups = () => model.get("_graph").groups.map((group) => group.name);
    this.timeButton = button("Time", "Colour the nodes by their measured time", () =>
      choose(model, { color_by: model.get("color_by") === "time" ? "state" : "time", step: null, playing: false }));
    this.foldButtons = [
      button("Unfold all", null, () => choose(model, { unfolded: allGroups() })),
      button("Fold all", null, () => choose(model, { unfolded: [] })),
    ];
    this.saveButtons = [
      button("Save as SVG", null, () => saveSvg(this.drawing, model.get("_picture_css"))),
      button("Save as DOT", null, () => saveDot(this.drawing, this.view)),
    ];
    const closeMenu = () => menu.removeAttribute("open");
    const menu = h("details.mg-menu", { onmouseleave: closeMenu },
      h("summary", { title: "Folding, saving and keys" }, "More"),
      h("div", { onclick: closeMenu }, this.foldButtons, this.saveButtons, h("p.mg-quiet", {}, KEYS_HELP)));
    return [
      this.timeButton,
      button("−", "Zoom out (−)", () => canvas.zoomBy(1 / ZOOM_STEP)),
      button("+", "Zoom in (+, or Ctrl and the wheel)", () => canvas.zoomBy(ZOOM_STEP)),
      button("Fit", "Show the whole graph (0)", () => canvas.fit()),
      menu,
    ];
  }

  updateTools() {
    const { run, other } = this.view;
    this.timeButton.hidden = !run || Boolean(other) || !Object.keys(run.op_seconds).length;
    this.timeButton.setAttribute("aria-pressed", this.model.get("color_by") === "time");
    for (const each of this.foldButtons) each.hidden = !this.model.get("_graph").groups.length;
    for (const each of this.saveButtons) each.disabled = !this.drawing;
  }

  onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    event.stopPropagation();
    if (event.target.matches("input:not([type=range]), select")) return;
    const action = {
      "+": () => this.canvas.zoomBy(ZOOM_STEP),
      "=": () => this.canvas.zoomBy(ZOOM_STEP),
      "-": () => this.canvas.zoomBy(1 / ZOOM_STEP),
      0: () => this.canvas.fit(),
      ",": () => this.stepper.move(-1),
      ".": () => this.stepper.move(1),
      p: () => this.stepper.togglePlaying(),
      "/": () => this.search.focus(),
      Escape: () => choose(this.model, { pointed: null, step: null, playing: false, search: "" }),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }
}
