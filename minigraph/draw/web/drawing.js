// One laid-out picture of a graph: which element shows which node.
import { parseSvg } from "./dom.js";

/**
 * The names of the groups around a node, outermost first.
 * @param {GraphData} graph
 * @param {number} op
 */
export function groupsAround(graph, op) {
  const names = [];
  for (let at = graph.group_of[op]; at !== null; at = graph.groups[at].parent) {
    names.unshift(graph.groups[at].name);
  }
  return names;
}

const PAINTED_PER_FRAME = 200;

export class Drawing {
  /** @type {Box[]} The box that shows each node. */
  boxOf = [];
  /** @type {Map<string, Box>} */
  groups = new Map();
  /** @type {Map<string, Element>} By the ids of two boxes. */
  edges = new Map();
  /** @type {Map<string, Set<Element>>} The elements that `single` gave each class to. */
  holders = new Map();
  /** @type {Map<Element, [source: Box, target: Box]>} */
  ends = new Map();
  turn = 0;

  /**
   * @param {GraphData} graph
   * @param {Picture} picture
   */
  constructor(graph, picture) {
    this.graph = graph;
    this.picture = picture;
    this.svg = parseSvg(picture.svg ?? "");
    this.width = Number(this.svg.getAttribute("width"));
    this.height = Number(this.svg.getAttribute("height"));
    this.numbers = new Map(graph.names.map((name, op) => [name, op]));
    this.boxes = [...this.svg.querySelectorAll("g")].map(describeBox);
    for (const edge of this.svg.querySelectorAll("path")) {
      for (const pair of edge.dataset.edge?.split(" ") ?? []) this.edges.set(pair, edge);
    }
    const heads = new Map(graph.groups.map(({ name, head }) => [name, head ?? undefined]));
    for (const box of this.boxes) {
      if (box.group) {
        this.groups.set(box.group, box);
        box.head = box.open ? undefined : heads.get(box.group);
      } else {
        box.head = this.numbers.get(box.element.dataset.op ?? "") ?? 0;
        box.ops.push(box.head);
        this.boxOf[box.head] = box;
      }
    }
    for (const op of graph.names.keys()) {
      for (const name of groupsAround(graph, op)) {
        const box = this.groups.get(name);
        box?.ops.push(op);
        if (box && !box.open) this.boxOf[op] = box;
      }
    }
    /** Each link between two nodes that an edge stands for. */
    this.links = graph.inputs.flatMap((sources, target) =>
      sources.flatMap((source) => {
        const edge = this.edgeBetween(source, target);
        return edge ? [{ source, target, edge }] : [];
      }),
    );
    for (const { source, target, edge } of this.links) {
      this.ends.set(edge, [this.boxOf[source], this.boxOf[target]]);
    }
  }

  /**
   * Do this work a part at a time, each after a frame. It replaces any that is left over.
   * @param {(() => void)[]} work
   */
  finishLater(work) {
    const turn = ++this.turn;
    const doPart = () => {
      if (turn !== this.turn) return;
      for (const each of work.splice(0, PAINTED_PER_FRAME)) each();
      this.finishLater(work);
    };
    if (work.length) requestAnimationFrame(() => setTimeout(doPart));
  }

  /** @param {Element} target */
  boxAt(target) {
    const element = target.closest("[data-box]");
    return element ? this.boxes.find((box) => box.element === element) : undefined;
  }

  /**
   * The edge that stands for the link between two nodes, unless it is folded away.
   * @param {number} source
   * @param {number} target
   */
  edgeBetween(source, target) {
    return this.edges.get(`${this.boxOf[source]?.id}-${this.boxOf[target]?.id}`);
  }

  /**
   * Give a class to these elements, and take it from all others.
   * @param {string} className
   * @param {(Element | undefined)[]} elements
   */
  single(className, elements) {
    const chosen = new Set(elements.filter((element) => element !== undefined));
    for (const old of this.holders.get(className) ?? []) {
      old.classList.toggle(className, chosen.has(old));
    }
    for (const element of chosen) element.classList.toggle(className, true);
    this.holders.set(className, chosen);
  }
}

/**
 * @param {SVGGElement} element
 * @returns {Box}
 */
function describeBox(element) {
  const [x, y] = element.getAttribute("transform")?.match(/-?\d+/g)?.map(Number) ?? [0, 0];
  const outline = element.querySelector(".mg-shape, .mg-frame");
  const subtitle = element.querySelector(".mg-subtitle");
  return {
    element,
    x,
    y,
    width: Number(outline?.getAttribute("width")),
    height: Number(outline?.getAttribute("height")),
    id: element.dataset.box ?? "",
    group: element.dataset.group,
    head: undefined,
    ops: [],
    open: element.classList.contains("mg-cluster"),
    isConstant: element.classList.contains("mg-const"),
    subtitle,
    plainSubtitle: subtitle?.textContent ?? "",
    mark: element.querySelector(".mg-mark"),
  };
}
