// Lay a view over a drawing. Only attributes and short texts change; nothing moves.
import { count, duration, setAttribute, setText, svg } from "./dom.js";
import { sizeText } from "./memory.js";
import { firstState } from "./view.js";

/** @import { Drawing } from "./drawing.js" */

const ACTIVE = new Set(["failed", "executed", "planned", "optimised"]);
const GIVES_A_VALUE = new Set([...ACTIVE, "fed"]);
const LETTER_WIDTH = 6.7;
const LABEL_PADDING = 12;
const HEIGHT_WITH_A_VALUE_ROW = 50;
export const SIDE_MARKS = { first: "A", second: "B", both: "2×" };

/**
 * What is in sight is painted at once, and the rest over the next frames: the browser needs
 * several frames to restyle hundreds of boxes, and a click should show in the first.
 * @param {Drawing} drawing
 * @param {View} view
 * @param {(first: Box, second: Box) => boolean} isInSight of the area that two boxes span
 */
export function paint(drawing, view, isInSight) {
  const fetched = new Set([view.run, view.other].flatMap((run) => run?.fetched ?? []));
  const closed = drawing.boxes.filter((box) => !box.open);
  const slowest = Math.max(...closed.map((box) => secondsIn(box, view)));
  const used = usedEdges(drawing, view);
  /** @type {(() => void)[]} */
  const later = [];
  /** @type {(first: Box, second: Box, work: () => void) => void} */
  const schedule = (first, second, work) => (isInSight(first, second) ? work() : later.push(work));
  for (const box of drawing.boxes) {
    schedule(box, box, () => paintBox(box, view, fetched, slowest));
  }
  for (const [edge, [source, target]] of drawing.ends) {
    schedule(source, target, () => {
      edge.classList.toggle("mg-active", used.has(edge));
      edge.classList.toggle("mg-unused", !used.has(edge) && !view.blank);
    });
  }
  const current = view.step === null ? undefined : view.run?.steps[view.step].op;
  drawing.single("mg-current", current === undefined ? [] : [drawing.boxOf[current]?.element]);
  drawing.finishLater(later);
}

/**
 * @param {Box} box
 * @param {View} view
 * @param {Set<number>} fetched
 * @param {number} slowest
 */
function paintBox(box, view, fetched, slowest) {
  const { element } = box;
  const [state, side, seconds] = [stateOf(box, view), sideOf(box, view), secondsIn(box, view)];
  const share = `--mg-share: ${Math.round((100 * seconds) / slowest)}%`;
  const words = view.blank ? "" : legendOf(state, view);
  setAttribute(element, "data-state", state);
  setAttribute(element, "data-blank", view.blank && "");
  setAttribute(element, "data-compare", side);
  setAttribute(element, "data-fetched", !box.open && box.ops.some((op) => fetched.has(op)) && "");
  setAttribute(element, "data-timed", seconds > 0 && "");
  setAttribute(element, "style", seconds > 0 && share);
  setAttribute(element, "aria-label", `${box.group ?? element.dataset.op} ${words}`);
  setText(box.mark, side ? SIDE_MARKS[side] : view.looks[state].mark);
  setText(box.subtitle, seconds > 0 ? duration(seconds) : subtitleOf(box, view));
  element.querySelector(".mg-value")?.remove();
  paintValue(box, view);
}

/**
 * @param {string} state
 * @param {View} view
 */
export function legendOf(state, view) {
  const isOver = view.run && !view.run.is_plan && view.step === null;
  return state === "planned" && isOver ? "needed, not observed" : view.looks[state].legend;
}

/**
 * @param {Box} box
 * @param {View} view
 */
function subtitleOf(box, view) {
  if (view.blank || !view.run) return box.plainSubtitle;
  if (!box.group) {
    const note = view.notes[box.ops[0]];
    return note ? `${box.plainSubtitle} · ${note}` : box.plainSubtitle;
  }
  const [ran, planned] = ["executed", "planned"].map(
    (state) => box.ops.filter((op) => view.states[op] === state).length,
  );
  const total = count(box.ops.length);
  if (view.run.is_plan) return `${count(planned)} of ${total} will run`;
  if (planned && view.step === null) return `${count(ran + planned)} of ${total} needed`;
  return `${count(ran)} of ${total} ran`;
}

/**
 * A folded optimizer has a node's name too, and takes that node's state.
 * @param {Box} box
 * @param {View} view
 */
function stateOf(box, view) {
  if (box.head !== undefined && box.element.hasAttribute("data-op")) return view.states[box.head];
  const states = box.ops.map((op) => view.states[op]);
  return firstState(view.looks, states);
}

/**
 * @param {Box} box
 * @param {View} view
 */
const secondsIn = (box, { seconds }) =>
  seconds ? box.ops.reduce((sum, op) => sum + (seconds[op] ?? 0), 0) : 0;

/**
 * @param {Box} box
 * @param {View} view
 * @returns {Side | null}
 */
function sideOf(box, { sides }) {
  if (!sides || box.open) return null;
  const found = new Set(box.ops.map((op) => sides[op]));
  if (found.has("both")) return "both";
  // A group that each run used a different part of did nothing twice, so it takes no side.
  if (found.has("first") === found.has("second")) return null;
  return found.has("first") ? "first" : "second";
}

/**
 * @param {Drawing} drawing
 * @param {View} view
 */
function usedEdges(drawing, view) {
  const used = new Set();
  for (const states of view.eachRun) {
    for (const { source, target, edge } of drawing.links) {
      if (ACTIVE.has(states[target]) && GIVES_A_VALUE.has(states[source])) used.add(edge);
    }
  }
  return used;
}

/**
 * @param {Box} box
 * @param {View} view
 * @returns {Label | undefined}
 */
function labelOf(box, { held, labels }) {
  const label = box.head === undefined ? undefined : labels[box.head];
  const size = held && !box.open && box.ops.reduce((sum, op) => sum + (held[op] ?? 0), 0);
  if (size && label?.[1] !== "error") return [[sizeText(size)], "memory"];
  // A constant's title is its value already.
  return box.isConstant && label?.[1] !== "fed" ? undefined : label;
}

/**
 * A value covers its box's last row, so that it is never in the way of an edge.
 * @param {Box} box
 * @param {View} view
 */
function paintValue(box, view) {
  const label = labelOf(box, view);
  setAttribute(box.element, "data-covered", label && box.height < HEIGHT_WITH_A_VALUE_ROW && "");
  if (!label) return;
  const [texts, kind] = label;
  const letters = Math.floor((box.width - LABEL_PADDING) / LETTER_WIDTH);
  const text =
    texts.find((each) => each.length <= letters) ?? `${texts.at(-1)?.slice(0, letters - 1)}…`;
  box.element.append(
    svg(
      "g",
      { class: `mg-value mg-value-${kind}`, transform: `translate(0 ${box.height - 17})` },
      svg("rect", { x: 3, width: box.width - 6, height: 14, rx: 7 }),
      svg("text", { x: box.width / 2, y: 11 }, text),
    ),
  );
}
