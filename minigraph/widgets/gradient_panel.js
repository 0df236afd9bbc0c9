// The panel under the picture: one step's equations, with their numbers.
import { h } from "../draw/web/dom.js";

/**
 * @param {Explanation} explanation
 * @returns {Child}
 */
export function explain({ heading, equations, remarks }) {
  return [
    h("div.mg-step-heading", {}, heading),
    h("div.mg-equations", {}, equations.map(showEquation)),
    remarks.map(({ health, text }) => h("div.mg-remark", { "data-health": health }, text)),
  ];
}

/** @param {Explanation["equations"][number]} equation */
function showEquation({ caption, parts, note }) {
  return h(
    "div.mg-equation",
    {},
    caption && h("div.mg-caption", {}, caption),
    h("div.mg-parts", {}, parts.map(showPart)),
    note && h("div.mg-quiet", {}, note),
  );
}

/** @param {Quantity | string} part */
function showPart(part) {
  if (typeof part === "string") return h("span.mg-sign", {}, part);
  return h(
    "div.mg-quantity",
    { "data-look": part.look },
    h("div.mg-quiet", {}, part.label, part.shape && h("span.mg-its-shape", {}, part.shape)),
    h("pre", {}, part.text),
  );
}
