// GradientViewer. The kernel sends the numbers of all steps at once, so stepping never waits for it.
import { Canvas } from "../draw/web/canvas.js";
import { button, choose, h, setChildren, targetOf, watch } from "../draw/web/dom.js";
import { Drawing } from "../draw/web/drawing.js";
import { watchKernel } from "../draw/web/kernel.js";
import { inputFields } from "./gradient_inputs.js";
import { explain } from "./gradient_panel.js";

const BARS = 221; // JupyterLab's, and the viewer's toolbar and legend
const [LOWEST_PANEL, TALLEST_PANEL] = [184, 440];
const LAPTOP_SCREEN = 768;
const [LOWEST_PICTURE, TALLEST_PICTURE] = [220, 640];
const ZOOM_FACTOR = 1.25;
const INVITATION = "Step through it, click a node to see its chain rule, or change an input.";
const KEYS = [
  ["value", "value"],
  ["gradient", "∂: gradient of the loss"],
  ["none", "∅ none"],
  ["vanishing", "↓ vanishing"],
  ["non-finite", "! not finite"],
];

class GradientViewer {
  /** @type {Drawing | null} */
  drawing = null;
  closing = new AbortController();

  /** @param {Model} model */
  constructor(model) {
    this.model = model;
    this.canvas = new Canvas(model, { activate: (box) => this.point(box), point: () => {} });
    this.panel = h("div.mg-chain-rule", { "aria-live": "polite" });
    this.slider = h("input", { type: "range", min: 0, max: this.length, "aria-label": "Step" });
    this.slider.addEventListener("input", () => this.go(Number(this.slider.value)));
    this.caption = h("output");
    this.inputs = inputFields(model);
    const notice = h("div.mg-notice", { role: "status" });
    this.element = h(
      "div.mg-viewer.mg-gradients",
      { "data-lm-suppress-shortcuts": "true" },
      this.toolbar(),
      this.inputs,
      this.canvas.element,
      this.legend(),
      notice,
      this.panel,
    );
    this.element.addEventListener("keydown", (event) => this.onKey(event));
    watchKernel(model, this.element);
    this.watchSize();
    watch(model, ["_pass"], () => this.draw());
    watch(model, ["step", "pointed"], () => this.showStep());
    watch(model, ["step"], () => this.follow());
    watch(model, ["_notice", "_pass"], () => {
      notice.textContent = model.get("_notice") || model.get("_pass").caveat;
      notice.hidden = !notice.textContent;
    });
  }

  get length() {
    return this.model.get("_pass").steps.length;
  }

  /** One place past the last step is where everything is shown. */
  get now() {
    return this.model.get("step") ?? this.length;
  }

  toolbar() {
    const turn = this.model.get("_pass").steps.findIndex(([phase]) => phase === "backward");
    const present = button("Present", "Fill the screen. The arrow keys then step.", () => {
      if (document.fullscreenElement) document.exitFullscreen();
      else this.element.requestFullscreen().then(() => this.canvas.element.focus());
    });
    present.hidden = !document.fullscreenEnabled;
    const relabel = () => {
      present.textContent = document.fullscreenElement === this.element ? "Leave" : "Present";
    };
    document.addEventListener("fullscreenchange", relabel, { signal: this.closing.signal });
    return h(
      "div.mg-toolbar.mg-stepper.mg-row",
      { hidden: !this.length },
      button("‹ Back", "One step back (,)", () => this.move(-1)),
      button("Step ›", "One step on (.)", () => this.move(1)),
      button("Backward pass", "Skip to the first backward step", () => this.go(turn)),
      this.slider,
      this.caption,
      button("−", "Zoom out", () => this.canvas.zoomBy(1 / ZOOM_FACTOR)),
      button("+", "Zoom in", () => this.canvas.zoomBy(ZOOM_FACTOR)),
      button("Fit", "Show the whole graph", () => this.canvas.fit()),
      present,
    );
  }

  legend() {
    return h(
      "div.mg-legend.mg-row",
      { hidden: !this.length },
      KEYS.map(([look, words]) => h("span.mg-swatch", { "data-look": look }, words)),
      h("span", {}, "± largest magnitude in an array"),
      h("span", {}, "Numbers are rounded"),
    );
  }

  watchSize() {
    const { signal } = this.closing;
    const resize = () => requestAnimationFrame(() => this.measure());
    const observer = new ResizeObserver(resize);
    observer.observe(this.element);
    window.addEventListener("resize", resize, { signal });
    signal.addEventListener("abort", () => observer.disconnect());
  }

  /** The room does not depend on what the panel says, so the nodes hold still between steps. */
  measure() {
    const { canvas, element } = this;
    if (!element.clientWidth) return;
    const isPresenting = document.fullscreenElement === element;
    // A frame, as in Colab, grows with its contents, so its height says nothing.
    const screen = window === window.top ? window.innerHeight : LAPTOP_SCREEN;
    const shared = screen - BARS - this.inputs.offsetHeight;
    const free = Math.min(TALLEST_PICTURE, Math.max(LOWEST_PICTURE, shared - LOWEST_PANEL));
    const height = isPresenting ? canvas.element.offsetHeight - 2 : free;
    const width = element.clientWidth - 2;
    if (width === canvas.room.width && height === canvas.room.height) return;
    canvas.room = { width, height, isPresenting };
    canvas.rescale();
    const panel = Math.min(TALLEST_PANEL, shared - canvas.element.offsetHeight);
    element.style.setProperty("--mg-panel-height", `${Math.max(LOWEST_PANEL, panel)}px`);
    this.follow();
  }

  draw() {
    const { picture, names } = this.model.get("_pass");
    const graph = { names, facts_of: [], facts: [], inputs: [], groups: [] };
    const ungrouped = { ...graph, group_of: names.map(() => null) };
    const { scrollLeft, scrollTop } = this.canvas.element;
    this.drawing = picture.svg ? new Drawing(ungrouped, picture) : null;
    this.canvas.show(this.drawing, picture.message);
    this.canvas.rescale();
    this.canvas.element.scrollTo(scrollLeft, scrollTop);
    this.showStep();
  }

  /** A large graph is whole at the end, and readable around the current node while stepping. */
  follow() {
    const { canvas, model } = this;
    if (!canvas.room.width) return;
    const step = model.get("_pass").steps[this.now];
    if (!step) return canvas.fit();
    if ((model.get("zoom") ?? Infinity) < canvas.openingScale) choose(model, { zoom: null });
    canvas.rescale();
    const box = this.drawing?.boxOf[step[1]];
    if (box) canvas.scrollTo(box);
  }

  showStep() {
    const { now, length } = this;
    const pointed = this.model.get("pointed");
    const { steps } = this.model.get("_pass");
    for (const part of this.drawing?.svg.querySelectorAll("g, path") ?? []) {
      if (!(part instanceof SVGElement) || !part.dataset.valueAt) continue;
      const [valueAt, gradientAt] = [Number(part.dataset.valueAt), Number(part.dataset.gradientAt)];
      const isBox = Boolean(part.dataset.box);
      const isNow = now === valueAt || (isBox && now === gradientAt && now < length);
      part.classList.toggle("mg-now", isNow);
      part.classList.toggle("mg-back", !isBox && now === gradientAt);
      part.classList.toggle("mg-has-value", isBox && now >= valueAt);
      part.classList.toggle("mg-has-gradient", isBox && now >= gradientAt);
      part.classList.toggle("mg-chosen", isBox && part.dataset.op === pointed);
    }
    const phase = steps[now]?.[0];
    const alike = steps.filter(([each]) => each === phase).length;
    const place = steps.slice(0, now + 1).filter(([each]) => each === phase).length;
    const word = phase === "forward" ? "Forward" : "Backward";
    this.element.dataset.phase = phase ?? "";
    this.slider.value = String(now);
    this.caption.textContent = phase ? `${word} step ${place} of ${alike}` : "Both passes";
    const isSummary = !phase && pointed === null && length > 0;
    setChildren(
      this.panel,
      explain(this.explanation()),
      isSummary && h("p.mg-quiet", {}, INVITATION),
    );
    this.panel.scrollTop = 0;
  }

  /** gradient_viewer.py makes the same choice for the still. */
  explanation() {
    const { names, steps, values, gradients, summary } = this.model.get("_pass");
    const node = names.indexOf(this.model.get("pointed") ?? "");
    if (node >= 0) {
      const ahead = steps.slice(this.now + 1);
      const isAhead = ahead.some(([phase, each]) => phase === "backward" && each === node);
      return isAhead ? values[node] : gradients[node];
    }
    const step = steps[this.now];
    if (!step) return summary;
    return step[0] === "forward" ? values[step[1]] : gradients[step[1]];
  }

  /** @param {Box | undefined} box */
  point(box) {
    const name = box ? this.model.get("_pass").names[Number(box.id.slice(1))] : null;
    choose(this.model, { pointed: name === this.model.get("pointed") ? null : name });
  }

  /** @param {number} place */
  go(place) {
    choose(this.model, { step: place < this.length ? place : null, pointed: null });
  }

  /** @param {number} by */
  move(by) {
    const places = this.length + 1;
    this.go((this.now + by + places) % places);
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    event.stopPropagation(); // JupyterLab would otherwise take the key for its own.
    if (targetOf(event).matches("input")) return;
    /** @type {Record<string, number>} */
    const moves = { ",": -1, ".": 1 };
    if (this.canvas.room.isPresenting) {
      Object.assign(moves, { ArrowLeft: -1, PageUp: -1, ArrowRight: 1, PageDown: 1 });
    }
    if (moves[event.key]) this.move(moves[event.key]);
    else if (event.key === "Escape") this.go(this.length);
    else return;
    event.preventDefault();
  }
}

export default {
  /** @param {Widget} widget */
  render({ model, el }) {
    const viewer = new GradientViewer(model);
    el.append(viewer.element);
    return () => viewer.closing.abort();
  },
};
