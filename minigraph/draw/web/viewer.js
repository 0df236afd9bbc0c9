// The viewer that the explorer, the run viewer and the offline page share.
// All of its state is in the model's traits, so Python can read and set whatever the mouse can.
import { Canvas } from "./canvas.js";
import { choose, h, setChildren, targetOf, watch } from "./dom.js";
import { Drawing, groupsAround } from "./drawing.js";
import { inspect } from "./inspector.js";
import { watchKernel } from "./kernel.js";
import { legendFor } from "./legend.js";
import { makeMemoryCurve } from "./memory.js";
import { paint } from "./paint.js";
import { reportRoom, shareRoom } from "./room.js";
import { Search } from "./search.js";
import { Stepper } from "./stepper.js";
import { makeTools, ZOOM_STEP } from "./tools.js";
import { currentView } from "./view.js";

/**
 * @typedef {object} Parts What the viewer's owner adds to it.
 * @property {Child} [tools] at the left of the toolbar
 * @property {Child} [above] the picture
 * @property {Child} [side]
 * @property {Child} [below] the stepper
 * @property {(name: string, event: MouseEvent | KeyboardEvent) => void} [clickOp]
 * @property {(drawing: Drawing, view: View) => void} [afterPaint] to add marks of its own
 */

export class Viewer {
  /** @type {Drawing | null} */
  drawing = null;
  /** @type {Picture | null} */
  picture = null;
  /** @type {(() => void) | null} Called once, when the picture that was asked for has come. */
  afterRedraw = null;
  closing = new AbortController();

  /**
   * @param {Model} model
   * @param {Parts} parts
   */
  constructor(model, parts) {
    this.model = model;
    this.parts = parts;
    this.view = currentView(model);
    this.element = h("div.mg-viewer", { "data-lm-suppress-shortcuts": "true" });
    this.element.addEventListener("keydown", (event) => this.onKey(event));
    this.canvas = new Canvas(model, {
      activate: (box, event) => this.activate(box, event),
      point: (box) => this.point(box),
    });
    this.stepper = new Stepper(model);
    this.search = new Search(this);
    this.legend = h("div.mg-legend.mg-row");
    this.inspector = h("div.mg-inspector");
    const notice = h("div.mg-notice", { role: "status" });
    const tools = [this.search.found, this.search.field, makeTools(this)];
    const toolbar = h("div.mg-toolbar.mg-row", {}, parts.tools, h("span.mg-spacer"), tools);
    const stage = h("div.mg-stage", {}, this.canvas.element, this.legend);
    this.top = h("div", {}, toolbar, parts.above);
    this.below = h("div", {}, makeMemoryCurve(model), parts.below);
    setChildren(
      this.element,
      this.top,
      h("div.mg-body", {}, stage, h("div.mg-side", {}, parts.side)),
      notice,
      this.stepper.element,
      this.below,
      this.inspector,
    );
    watchKernel(model, this.element);
    this.watchSize();
    watch(model, ["_picture", "_graph", "_run", "_other", "step", "color_by", "memory"], () =>
      this.update(),
    );
    watch(model, ["pointed", "_reason"], () => this.showPointed());
    watch(model, ["search"], () => this.search.showMatches());
    watch(model, ["unfolded", "_picture"], () => {
      const [wanted, drawn] = [model.get("unfolded"), model.get("_picture").unfolded];
      const isDrawn = !drawn || String(wanted?.toSorted()) === String(drawn.toSorted());
      this.canvas.element.setAttribute("aria-busy", String(!isDrawn));
    });
    watch(model, ["_notice"], () => {
      notice.textContent = model.get("_notice");
      notice.hidden = !notice.textContent;
    });
  }

  close() {
    this.stepper.stop();
    this.closing.abort();
  }

  watchSize() {
    const { signal } = this.closing;
    let timer = 0;
    const resize = () => {
      requestAnimationFrame(() => shareRoom(this));
      clearTimeout(timer);
      timer = setTimeout(() => reportRoom(this.model, this.canvas.room), 100);
    };
    const observer = new ResizeObserver(resize);
    observer.observe(this.top);
    observer.observe(this.below);
    observer.observe(this.canvas.element);
    window.addEventListener("resize", resize, { signal });
    signal.addEventListener("abort", () => observer.disconnect());
  }

  update() {
    const [graph, picture] = [this.model.get("_graph"), this.model.get("_picture")];
    const isNew = picture !== this.picture || (this.drawing && graph !== this.drawing.graph);
    if (isNew) {
      this.picture = picture;
      this.drawing = picture.svg ? new Drawing(graph, picture) : null;
    }
    const { drawing, view: previous } = this;
    this.view = currentView(this.model);
    if (drawing) {
      paint(drawing, this.view, isNew ? () => true : this.canvas.sightTest());
      this.parts.afterPaint?.(drawing, this.view);
    }
    setChildren(this.legend, drawing && legendFor(this.view));
    this.showPointed();
    if (isNew) {
      this.canvas.show(drawing, picture.message);
      shareRoom(this);
      this.search.showMatches();
    }
    this.scrollToNews(isNew ? null : previous.run);
    if (isNew) {
      this.afterRedraw?.();
      this.afterRedraw = null;
    }
  }

  /**
   * Keep in sight the step being taken, or where a newly shown run ended.
   * @param {RunData | null} previousRun
   */
  scrollToNews(previousRun) {
    const { run, step } = this.view;
    if (!run || run.is_plan) return;
    if (step !== null) this.scrollToOp(run.steps[step].op);
    else if (run !== previousRun) this.scrollToOp(run.failed ?? run.fetched[0]);
  }

  /** @param {number} op */
  scrollToOp(op) {
    const box = this.drawing?.boxOf[op];
    if (box) this.canvas.scrollTo(box);
  }

  /**
   * A folded optimizer is a node and a group at once: only its + unfolds it.
   * @param {Box | undefined} box
   * @param {MouseEvent | KeyboardEvent} event
   */
  activate(box, event) {
    const name = box?.element.dataset.op;
    const asksToFold = targetOf(event).matches(".mg-icon") || ("key" in event && event.key === " ");
    if (name && this.parts.clickOp && !(box.group && asksToFold)) this.parts.clickOp(name, event);
    else if (box?.group) this.toggleGroup(box, box.group);
    this.point(box);
  }

  /**
   * A group is pointed at as "name/", because a node can have a group's name.
   * @param {Box | undefined} box
   */
  point(box) {
    const pointed = box ? (box.group ? `${box.group}/` : (box.element.dataset.op ?? null)) : null;
    if (pointed !== this.model.get("pointed")) choose(this.model, { pointed });
  }

  showPointed() {
    const { drawing, model } = this;
    const name = model.get("pointed");
    const reason = model.get("_reason")?.name === name ? model.get("_reason") : null;
    setChildren(this.inspector, inspect(drawing, this.view, name, reason));
    if (!drawing) return;
    const path = reason && !this.view.blank ? reason.path : [];
    // A path may run with the edges, to a fetch, or against them.
    const edges = path
      .slice(1)
      .map((op, at) => drawing.edgeBetween(path[at], op) ?? drawing.edgeBetween(op, path[at]));
    drawing.single("mg-on-path", [...edges, ...path.map((op) => drawing.boxOf[op]?.element)]);
  }

  /**
   * @param {Box} box
   * @param {string} name
   */
  toggleGroup(box, name) {
    const graph = this.model.get("_graph");
    const inside = new Set(
      box.ops.flatMap((op) => {
        const around = groupsAround(graph, op);
        return around.slice(around.indexOf(name));
      }),
    );
    const now = this.picture?.unfolded ?? [];
    this.afterRedraw = () => {
      const again = this.drawing?.groups.get(name);
      if (again) this.canvas.focus(again);
    };
    const unfolded = box.open ? now.filter((each) => !inside.has(each)) : [...now, name];
    choose(this.model, { unfolded });
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    event.stopPropagation(); // JupyterLab would otherwise take the key for its own.
    if (targetOf(event).matches("input:not([type=range]), select")) return;
    const back = () => this.stepper.move(-1);
    const forward = () => this.stepper.move(1);
    /** @type {Record<string, () => void>} */
    const actions = {
      "+": () => this.canvas.zoomBy(ZOOM_STEP),
      "=": () => this.canvas.zoomBy(ZOOM_STEP),
      "-": () => this.canvas.zoomBy(1 / ZOOM_STEP),
      0: () => this.canvas.fit(),
      ",": back,
      ".": forward,
      p: () => this.stepper.togglePlaying(),
      "/": () => this.search.field.focus(),
      Escape: () => choose(this.model, { pointed: null, step: null, playing: false, search: "" }),
    };
    if (this.canvas.room.isPresenting) {
      // These are also what a presenter's remote control sends.
      Object.assign(actions, { ArrowLeft: back, ArrowUp: back, PageUp: back });
      Object.assign(actions, { ArrowRight: forward, ArrowDown: forward, PageDown: forward });
      if (!targetOf(event).matches("button, summary")) actions[" "] = forward;
      actions.Escape = () => document.exitFullscreen();
    }
    if (!actions[event.key]) return;
    event.preventDefault();
    actions[event.key]();
  }
}
