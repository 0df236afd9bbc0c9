// The bytes that a run holds: a curve over its steps, and the nodes that made them.
// memory.py does the same for pictures that stand still.
import { choose, count, h, setChildren, svg, watch } from "./dom.js";

const WORTH_SHOWING = 1000; // bytes at the peak
const UNITS = ["B", "kB", "MB", "GB", "TB"];

/**
 * The shown run's memory, if it is to be shown.
 * @param {Model} model
 */
export function shownMemory(model) {
  const memory = model.get("_other") ? null : model.get("_run")?.memory;
  return memory && (model.get("memory") ?? memory.peak >= WORTH_SHOWING) ? memory : null;
}

/**
 * By the node that made them, at a step or else at the peak, if its step was kept.
 * @param {Memory} memory
 * @param {number | null} step
 */
export function bytesHeld({ alive, peak, allocations }, step) {
  const at = step ?? alive.indexOf(peak);
  /** @type {ByOp<number>} */
  const held = {};
  for (const [op, size, first, last] of allocations) {
    if (first <= at && at <= last) held[op] = (held[op] ?? 0) + size;
  }
  return held;
}

/** @param {number} size */
export function sizeText(size) {
  const power = Math.min(Math.floor((String(size).length - 1) / 3), UNITS.length - 1);
  const amount = size / 1000 ** power;
  const rounded = Number(amount.toPrecision(3));
  return `${rounded === amount ? "" : "≈"}${rounded} ${UNITS[power]}`;
}

/** @param {Model} model */
export function makeMemoryCurve(model) {
  const [outline, marker] = [svg("path"), svg("rect", { width: 1, height: 1 })];
  const label = "The bytes alive at each step";
  const chart = svg("svg", { preserveAspectRatio: "none", role: "img", "aria-label": label });
  chart.append(outline, marker);
  /** @param {PointerEvent} event */
  const goToStep = (event) => {
    const steps = shownMemory(model)?.alive.length;
    if (event.buttons !== 1 || !steps) return;
    const { left, width } = chart.getBoundingClientRect();
    const step = Math.floor(((event.clientX - left) / width) * steps);
    choose(model, { step: Math.max(0, Math.min(steps - 1, step)), playing: false });
  };
  chart.addEventListener("pointerdown", goToStep);
  chart.addEventListener("pointermove", goToStep);
  const words = h("span");
  const element = h("div.mg-memory.mg-row", {}, h("span.mg-quiet", {}, "Memory"), chart, words);
  watch(model, ["_run", "_other", "step", "memory"], () => {
    const [memory, step] = [shownMemory(model), model.get("step")];
    element.hidden = !memory;
    if (!memory) return;
    const { alive, peak } = memory;
    const heights = alive.map((size) => `V${1 - size / peak}h1`).join("");
    chart.setAttribute("viewBox", `0 0 ${alive.length} 1`);
    outline.setAttribute("d", `M0 1${heights}V1Z`);
    marker.setAttribute("x", String(step ?? alive.indexOf(peak)));
    setChildren(words, describeMemory(memory, step, !model.get("_run")?.steps_dropped));
  });
  return element;
}

/**
 * @param {Memory} memory
 * @param {number | null} step
 * @param {boolean} hasEveryStep
 */
function describeMemory({ alive, peak }, step, hasEveryStep) {
  const at = alive.indexOf(peak);
  const afterSteps = hasEveryStep ? " after the last step" : " after the kept steps";
  const when = at < 0 ? afterSteps : ` at step ${count(at + 1)}`;
  const now = step !== null && step < alive.length;
  return [
    now && [h("b", {}, sizeText(alive[step])), " alive · "],
    "peak ",
    h("b", { title: `${count(peak)} bytes` }, sizeText(peak)),
    when,
  ];
}
