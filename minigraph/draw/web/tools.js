// The buttons at the right of the toolbar, and the More menu.
import { button, choose, h, targetOf, watch } from "./dom.js";
import { shownMemory } from "./memory.js";
import { saveDot, saveSvg } from "./saving.js";
import { hasTimes } from "./view.js";

/** @import { Viewer } from "./viewer.js" */

export const ZOOM_STEP = 1.25;
const KEYS_HELP = `Arrows: move between nodes
Enter: click the node
+ − 0: zoom in, out, fit
, . p: step back, forward, play
/: search     Esc: let go`;

/** @param {Viewer} viewer */
export function makeTools(viewer) {
  const { model, canvas } = viewer;
  const time = button("Time", "Colour the nodes by their measured time", () => {
    const color_by = model.get("color_by") === "time" ? "state" : "time";
    choose(model, { color_by, step: null, playing: false });
  });
  watch(model, ["_run", "_other", "color_by"], () => {
    const run = model.get("_run");
    time.hidden = !run || Boolean(model.get("_other")) || !hasTimes(run);
    time.setAttribute("aria-pressed", String(model.get("color_by") === "time"));
  });
  return [
    time,
    button("−", "Zoom out (−)", () => canvas.zoomBy(1 / ZOOM_STEP)),
    button("+", "Zoom in (+, or Ctrl and the wheel)", () => canvas.zoomBy(ZOOM_STEP)),
    button("Fit", "Show the whole graph (0)", () => canvas.fit()),
    presentButton(viewer),
    moreMenu(viewer),
  ];
}

/** @param {Viewer} viewer */
function presentButton({ model, element, canvas }) {
  const present = button("Present", "Fill the screen. The arrow keys then step.", () => {
    if (document.fullscreenElement === element) document.exitFullscreen();
    else element.requestFullscreen();
  });
  present.hidden = !document.fullscreenEnabled;
  element.addEventListener("fullscreenchange", () => {
    const isPresenting = document.fullscreenElement === element;
    present.textContent = isPresenting ? "Leave" : "Present";
    canvas.element.style.height = "";
    canvas.element.focus({ preventScroll: true });
    choose(model, { zoom: null });
  });
  return present;
}

/** @param {Viewer} viewer */
function moreMenu(viewer) {
  const { model } = viewer;
  const shapes = button("", null, () => choose(model, { shapes: !model.get("shapes") }));
  const memory = button("", null, () => choose(model, { memory: !shownMemory(model) }));
  watch(model, ["_run", "_other", "memory"], () => {
    memory.textContent = shownMemory(model) ? "Hide memory" : "Show memory";
    memory.hidden = !model.get("_run")?.memory || Boolean(model.get("_other"));
  });
  const flowsDown = () => model.get("_picture").direction === "TB";
  const turn = button("", null, () => choose(model, { direction: flowsDown() ? "LR" : "TB" }));
  const allGroups = () => model.get("_graph").groups.map((group) => group.name);
  const folding = [
    button("Fold to fit", null, () => choose(model, { unfolded: null, zoom: null })),
    button("Unfold all", null, () => choose(model, { unfolded: allGroups() })),
    button("Fold all", null, () => choose(model, { unfolded: [] })),
  ];
  const savePicture = () => {
    const { drawing, view, stepper } = viewer;
    const caption = view.step === null ? "" : (stepper.caption.textContent ?? "");
    if (drawing) saveSvg(drawing, view, caption, model.get("_picture_css"));
  };
  const saving = [
    button("Save as SVG", null, savePicture),
    button("Save as DOT", null, () => viewer.drawing && saveDot(viewer.drawing, viewer.view)),
  ];
  watch(model, ["_graph", "_picture", "shapes"], () => {
    shapes.textContent = model.get("shapes") ? "Hide shapes" : "Show shapes";
    turn.textContent = flowsDown() ? "Flow left to right" : "Flow downwards";
    turn.hidden = model.get("direction") === undefined; // An exported page has one direction.
    for (const each of folding) each.hidden = !allGroups().length;
    for (const each of [shapes, turn, ...saving]) each.disabled = !model.get("_picture").svg;
  });

  // It stays open wherever the pointer goes, until a choice, a click elsewhere or Escape.
  /** @type {() => void} */
  const close = () => menu.removeAttribute("open");
  const items = [shapes, memory, turn, folding, saving, h("p.mg-quiet", {}, KEYS_HELP)];
  const menu = h(
    "details.mg-menu",
    {},
    h("summary", { title: "Shapes, memory, folding, saving and keys" }, "More"),
    h("div", { onclick: close }, items),
  );
  menu.addEventListener("keydown", (event) => event.key === "Escape" && close());
  document.addEventListener("pointerdown", (event) => menu.contains(targetOf(event)) || close(), {
    signal: viewer.closing.signal,
    capture: true,
  });
  return menu;
}
