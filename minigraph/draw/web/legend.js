// The key to the picture, with how many nodes are in each state.
import { count, h, svg } from "./dom.js";
import { legendOf, SIDE_MARKS } from "./paint.js";

/**
 * @param {View} view
 * @returns {Child[]}
 */
export function legendFor(view) {
  const { run, other, sides, seconds } = view;
  if (!run) return [];
  /** @type {(list: unknown[], wanted: string) => string} */
  const tally = (list, wanted) => count(list.filter((each) => each === wanted).length);
  let states = Object.keys(view.looks).filter((state) => view.states.includes(state));
  if (view.blank) states = ["planned", "fed", "pruned"];
  if (sides || seconds) states = states.filter((state) => state !== "executed");
  /** @type {(side: Side, words: string) => Child} */
  const sideKey = (side, words) =>
    legendKey(side, SIDE_MARKS[side], `${tally(sides ?? [], side)} ${words}`);
  return [
    seconds && h("span.mg-row", {}, "quick", h("span.mg-scale"), "slowest"),
    other && [
      sideKey("first", `only in run ${count(run.index)}`),
      sideKey("second", `only in run ${count(other.index)}`),
      sideKey("both", "in both"),
    ],
    states.map((state) => {
      const number = view.blank ? "" : `${tally(view.states, state)} `;
      return legendKey(state, view.looks[state].mark, number + legendOf(state, view));
    }),
    view.held && legendKey("memory", "", view.step === null ? "held at the peak" : "held now"),
    legendKey("fetched", "", "fetched"),
  ];
}

/**
 * @param {string} look
 * @param {string} mark
 * @param {string} words
 */
function legendKey(look, mark, words) {
  const sample = svg(
    "g",
    { class: `mg-key-${look}` },
    svg("rect", { class: "mg-ring", x: -3, y: -3, width: 26, height: 20, rx: 6 }),
    svg("rect", { class: "mg-shape", width: 20, height: 14, rx: 3 }),
    svg("circle", { class: "mg-badge", cx: 20, cy: 2, r: 7 }),
    svg("text", { class: "mg-mark", x: 20, y: 5.5 }, mark),
  );
  return h(
    "span.mg-row",
    {},
    svg("svg", { class: "mg-graph", viewBox: "0 0 28 14" }, sample),
    words,
  );
}
