// The picture on screen as a file.
import { h, svg } from "./dom.js";

/** @import { Drawing } from "./drawing.js" */

/**
 * @param {Drawing} drawing
 * @param {string} css
 */
export function saveSvg(drawing, css) {
  const copy = /** @type {SVGSVGElement} */ (drawing.svg.cloneNode(true));
  copy.removeAttribute("style");
  copy.prepend(svg("style", {}, css));
  download("graph.svg", "image/svg+xml", new XMLSerializer().serializeToString(copy));
}

/**
 * The picture's DOT has no run in it, so the states go in before its closing brace.
 * @param {Drawing} drawing
 * @param {View} view
 */
export function saveDot(drawing, view) {
  const painted = view.blank ? [] : drawing.boxes.filter((box) => !box.open);
  const lines = painted.map(
    ({ id, element }) => `\t${id} [${view.looks[element.dataset.state ?? "idle"].dot}]\n`,
  );
  const source = drawing.picture.dot ?? "";
  download("graph.dot", "text/vnd.graphviz", source.replace(/}\s*$/, `${lines.join("")}}\n`));
}

/**
 * @param {string} filename
 * @param {string} type
 * @param {string} text
 */
function download(filename, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  h("a", { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}
