// What there is to know about the node or the group pointed at.
import { count, duration, h, plural } from "./dom.js";

/** @import { Drawing } from "./drawing.js" */

const POINTING_HELP =
  "Point at a node to see what it is, the line that made it, and why it runs or not.";

/**
 * @param {Drawing | null} drawing
 * @param {View} view
 * @param {string | null} name
 * @param {Reason | null} reason for that name
 * @returns {Child[]}
 */
export function inspect(drawing, view, name, reason) {
  const op = drawing?.numbers.get(name ?? "");
  const group = drawing?.groups.get(name?.replace(/\/$/, "") ?? "");
  const whys = reason && !view.blank && whysOf(view, reason);
  if (drawing && op !== undefined) return [aboutNode(drawing.graph, view, op), whys];
  if (group) return [aboutGroup(group), whys];
  return [h("span.mg-quiet", {}, POINTING_HELP)];
}

/** @param {Box} box */
function aboutGroup(box) {
  let action = box.open ? "Click its heading to fold it." : "Click to unfold it.";
  if (box.element.dataset.op) action = "Click its + to unfold it.";
  const facts = h("span.mg-quiet", {}, ` · ${plural(box.ops.length, "node")} · ${action}`);
  return h("div", {}, h("b", {}, box.group), facts);
}

/**
 * @param {GraphData} graph
 * @param {View} view
 * @param {number} op
 */
function aboutNode(graph, view, op) {
  const [type, outputs, where, line, isInLoop] = graph.facts[graph.facts_of[op]];
  const isWholeRun = view.step === null && !view.other;
  const seconds = isWholeRun && view.run?.op_seconds[op];
  const last = isWholeRun ? view.run?.last_values[op] : undefined;
  const [texts, kind] = view.labels[op] ?? [[], ""];
  const value = last ?? (kind !== "error" && kind !== "optimised" && texts[0]);
  const facts = [type, outputs, seconds && duration(seconds)].filter(Boolean).join(" · ");
  return [
    h(
      "div",
      {},
      h("b", {}, graph.names[op]),
      value && [" = ", h("code", {}, value), last && isInLoop && " the last time it ran"],
      h("span.mg-quiet", {}, ` · ${facts}`),
    ),
    h(
      "div.mg-source",
      { title: line },
      h("span.mg-quiet", {}, `${where}${line ? ": " : ""}`),
      h("code", {}, line),
    ),
  ];
}

/**
 * A run's reasons tell how it ended, so during a step only a node that has run gets its own.
 * @param {View} view
 * @param {Reason} reason
 */
function whysOf({ run, other, step, states }, reason) {
  if (run && other) {
    return [run, other].map((each, at) =>
      h("div.mg-why", {}, h("b", {}, `Run ${count(each.index)}: `), reason.whys[at]),
    );
  }
  let why = reason.whys[0];
  if (step !== null && states[reason.op] === "planned") why = reason.before;
  if (step !== null && states[reason.op] === "skipped") {
    why = `${reason.name.replace(/\/$/, "")} is skipped, because the run did not go its way.`;
  }
  return h("div.mg-why", {}, why);
}
