// The key to the picture, with how many nodes are in each state.
import { count, h, svg } from "./dom.js";
import { legendOf, SIDE_MARKS } from "./paint.js";

/** @typedef {{ look: string, mark: string, words: string }} LegendKey */

/**
 * @param {View} view
 * @returns {Child[]}
 */
export function legendFor(view) {
  const keys = legendKeys(view).map((key) =>
    h(
      "span.mg-row",
      {},
      svg("svg", { class: "mg-graph", viewBox: "0 0 28 14" }, keySample(key)),
      key.words,
    ),
  );
  return [view.seconds && h("span.mg-row", {}, "quick", h("span.mg-scale"), "slowest"), keys];
}

/**
 * @param {View} view
 * @returns {LegendKey[]}
 */
export function legendKeys(view) {
  const { run, other, sides, seconds } = view;
  if (!run) return [];
  /** @type {(list: unknown[], wanted: string) => string} */
  const tally = (list, wanted) => count(list.filter((each) => each === wanted).length);
  /** @type {LegendKey[]} */
  const keys = [];
  if (other && sides) {
    const words = {
      first: `only in run ${count(run.index)}`,
      second: `only in run ${count(other.index)}`,
      both: "in both",
    };
    for (const side of /** @type {Side[]} */ (["first", "second", "both"])) {
      keys.push({
        look: side,
        mark: SIDE_MARKS[side],
        words: `${tally(sides, side)} ${words[side]}`,
      });
    }
  }
  let states = Object.keys(view.looks).filter((state) => view.states.includes(state));
  if (view.blank) states = ["planned", "fed", "pruned"];
  if (sides || seconds) states = states.filter((state) => state !== "executed");
  for (const state of states) {
    const number = view.blank ? "" : `${tally(view.states, state)} `;
    keys.push({ look: state, mark: view.looks[state].mark, words: number + legendOf(state, view) });
  }
  if (view.held) {
    const words = view.step === null ? "held at the peak" : "held now";
    keys.push({ look: "memory", mark: "", words });
  }
  return [...keys, { look: "fetched", mark: "", words: "fetched" }];
}

/** @param {LegendKey} key */
export function keySample({ look, mark }) {
  return svg(
    "g",
    { class: `mg-key-${look}` },
    svg("rect", { class: "mg-ring", x: -3, y: -3, width: 26, height: 20, rx: 6 }),
    svg("rect", { class: "mg-shape", width: 20, height: 14, rx: 3 }),
    svg("circle", { class: "mg-badge", cx: 20, cy: 2, r: 7 }),
    svg("text", { class: "mg-mark", x: 20, y: 5.5 }, mark),
  );
}
