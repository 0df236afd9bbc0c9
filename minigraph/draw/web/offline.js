// The exported page. A stand-in for the widget's model answers from tables that page.py made,
// as the RunViewer class does from the recording.
import { renderRuns } from "./run_viewer.js";

const NO_SUCH_PICTURE = "This page has no room for that picture. RunViewer in a notebook draws it.";
const OTHERS_CHANGED = "To make room, other groups went back to how they were at first.";
const MISSES_THE_CLICK = 1000; // what that costs a picture, where any other difference costs 1

/** @implements {Model} */
class OfflineModel {
  /** @type {[trait: string, listener: () => void][]} */
  listeners = [];
  /** @type {Set<string>} */
  changed = new Set();

  /** @param {Tables} tables */
  constructor(tables) {
    this.tables = tables;
    this.traits = { ...tables.traits };
    this.save_changes();
  }

  /** @type {Model["get"]} */
  get(name) {
    return this.traits[name];
  }

  /** @type {Model["set"]} */
  set(name, value) {
    if (this.traits[name] !== value) this.changed.add(name);
    this.traits[name] = value;
  }

  /** @type {Model["on"]} */
  on(event, listener) {
    this.listeners.push([event.replace("change:", ""), listener]);
  }

  send() {}

  save_changes() {
    const index = this.get("run");
    if (index !== null) this.answer(this.tables.runs[index]);
    const changed = this.changed;
    this.changed = new Set();
    for (const [name, listener] of this.listeners) if (changed.has(name)) listener();
  }

  /** @param {Tables["runs"][number]} run */
  answer(run) {
    if (this.changed.size > Number(this.changed.has("pointed"))) this.set("_notice", "");
    const other = this.comparedWith(run);
    const { graph, pictures } = this.tables.graphs[run.entry];
    if (graph !== this.get("_graph") || this.get("unfolded") === null) {
      this.set("_picture", pictures[0]);
    } else if (this.changed.has("unfolded") || this.changed.has("shapes")) {
      this.set("_picture", this.closestPicture(pictures));
    }
    this.set("unfolded", this.get("_picture").unfolded ?? []);
    this.set("shapes", this.get("_picture").shapes ?? false);
    this.set("_graph", graph);
    this.set("_run", run);
    this.set("_other", other);
    this.set("_reason", this.reasonFor(other ? [run, other] : [run]));
  }

  /** @param {RunData} run */
  comparedWith(run) {
    const other = this.tables.runs[this.get("compare") ?? -1];
    if (other && other !== run && other.graph === run.graph) return other;
    if (other && other !== run && this.changed.has("compare")) {
      this.set("_notice", this.tables.different_graphs);
    }
    this.set("compare", null);
    return null;
  }

  /**
   * The page holds a limited set of layouts. Honour the click, and as much else as possible.
   * @param {Picture[]} pictures
   */
  closestPicture(pictures) {
    const wanted = this.get("unfolded") ?? [];
    /** @param {Picture} picture */
    const differences = ({ unfolded = [] }) =>
      [...unfolded, ...wanted].filter((name) => unfolded.includes(name) !== wanted.includes(name));
    const clicked = differences(this.get("_picture"));
    /** @param {Picture} picture */
    const cost = (picture) => {
      const misses = differences(picture).map((name) => clicked.includes(name));
      if (picture.shapes !== this.get("shapes")) misses.push(this.changed.has("shapes"));
      return misses.reduce((sum, wasClicked) => sum + (wasClicked ? MISSES_THE_CLICK : 1), 0);
    };
    const best = pictures.reduce((a, b) => (cost(b) < cost(a) ? b : a));
    if (cost(best) >= MISSES_THE_CLICK) this.set("_notice", NO_SUCH_PICTURE);
    else if (cost(best)) this.set("_notice", OTHERS_CHANGED);
    return best;
  }

  /**
   * @param {Tables["runs"][number][]} runs
   * @returns {Reason | null}
   */
  reasonFor(runs) {
    const name = this.get("pointed");
    const tables = runs.map((run) => this.tables.reasons[run.reasons]);
    const { whys, hops } = tables[0];
    if (name === null || !Object.hasOwn(whys, name)) return null;
    const [op, , before] = whys[name];
    const path = Object.hasOwn(hops, op) ? [op] : [];
    for (let next = hops[op]; typeof next === "number"; next = hops[next]) path.push(next);
    return { name, op, path, before, whys: tables.map((table) => table.whys[name][1]) };
  }
}

/**
 * @param {string} base64
 * @returns {Promise<Tables>}
 */
function unpack(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

// The style sheet follows the attribute that JupyterLab sets for its theme.
const dark = matchMedia("(prefers-color-scheme: dark)");
const followTheme = () => document.body.setAttribute("data-jp-theme-light", String(!dark.matches));
dark.addEventListener("change", followTheme);
followTheme();

const holder = /** @type {HTMLElement} */ (document.getElementById("mg-recording"));
const offlineModel = new OfflineModel(await unpack(holder.dataset.tables ?? ""));
holder.replaceChildren();
renderRuns({ model: offlineModel, el: holder });
