// The data that Python sends to the browser. viewer_data.py and history.py make it.
// An "op" is the number of a node: its position in the graph.

type ByOp<Value> = Record<number, Value>;
type Side = "first" | "second" | "both";
type Child = Node | string | number | false | null | undefined | Child[];
type Attributes = Record<string, string | number | boolean | null | undefined | (() => void)>;

interface Look {
  mark: string;
  legend: string;
  dot: string;
}

interface GraphData {
  names: string[];
  facts_of: number[];
  facts: [type: string, outputs: string, where: string, line: string, isInLoop: boolean][];
  inputs: number[][];
  group_of: (number | null)[];
  groups: { name: string; parent: number | null; head: number | null }[];
}

/** Either `svg` and what goes with it, or a `message`. */
interface Picture {
  svg?: string;
  dot?: string;
  message?: string;
  unfolded?: string[];
  direction?: "TB" | "LR";
  shapes?: boolean;
}

/** Texts that say the same ever more briefly. */
type Label = [texts: string[], kind: string];

interface StepData {
  op: number;
  place: string;
  update: [variable: string, before: string, after: string] | null;
  states: ByOp<string>;
  notes: ByOp<string>;
  values: ByOp<string[]>;
}

interface Memory {
  peak: number;
  alive: number[];
  allocations: [op: number, size: number, firstStep: number, lastStep: number][];
}

/** A plan has only the fields up to `last_values`. */
interface RunData {
  is_plan: boolean;
  states: string;
  fetched: number[];
  failed: number | null;
  notes: ByOp<string>;
  labels: ByOp<Label>;
  end_labels: ByOp<Label>;
  steps: StepData[];
  op_seconds: ByOp<number>;
  last_values: ByOp<string>;
  index: number;
  graph: number;
  where: string;
  session: number | null;
  seconds: number;
  plan_reused: boolean;
  rows: [fetch: string, result: string][];
  feeds: [name: string, value: string][];
  error: string | null;
  error_type: string | null;
  steps_dropped: number;
  no_steps: string;
  memory: Memory | null;
}

interface Reason {
  name: string;
  op: number;
  whys: string[];
  before: string;
  path: number[];
}

interface Chip {
  first: number;
  count: number;
  seconds: number;
  label: string;
  feeds: string;
  where: string;
  size: number;
  graph: number;
  failed: boolean;
}

interface Timeline {
  total: number;
  kept: [first: number, last: number][];
  dropped: string;
  sizes: [run: number, size: number][];
  chips: Chip[];
}

/** A widget adds its own traits by declaring this interface again. */
interface Traits {
  unfolded: string[] | null;
  direction: "TB" | "LR" | null;
  shapes: boolean;
  memory: boolean | null;
  step: number | null;
  playing: boolean;
  color_by: "state" | "time";
  pointed: string | null;
  search: string;
  zoom: number | null;
  run: number | null;
  compare: number | null;
  _room: [width: number, height: number] | undefined;
  _looks: Record<string, Look>;
  _picture_css: string;
  _graph: GraphData;
  _picture: Picture;
  _run: RunData | null;
  _other: RunData | null;
  _reason: Reason | null;
  _notice: string;
  _timeline: Timeline;
}

interface Signal<Value> {
  connect(listener: (sender: unknown, value: Value) => void): void;
}

/** What anywidget provides, and offline.js imitates. */
interface Model {
  get<Name extends keyof Traits>(name: Name): Traits[Name];
  set<Name extends keyof Traits>(name: Name, value: Traits[Name]): void;
  on(event: string, listener: () => void): void;
  save_changes(): void;
  send(message: object): void;
  widget_manager?: { kernel?: { disposed?: Signal<void>; statusChanged?: Signal<string> } };
}

interface Widget {
  model: Model;
  el: HTMLElement;
}

/** One box of a drawing. */
interface Box {
  element: SVGGElement;
  id: string;
  x: number;
  y: number;
  width: number;
  height: number;
  group: string | undefined;
  head: number | undefined;
  ops: number[];
  open: boolean;
  isConstant: boolean;
  subtitle: Element | null;
  plainSubtitle: string;
  mark: Element | null;
}

/** What to show of a run, or of two. view.js works it out from the traits. */
interface View {
  looks: Record<string, Look>;
  run: RunData | null;
  other: RunData | null;
  blank: boolean;
  step: number | null;
  states: string[];
  eachRun: string[][];
  notes: ByOp<string>;
  labels: ByOp<Label>;
  sides: (Side | null)[] | null;
  seconds: ByOp<number> | null;
  held: ByOp<number> | null;
}

/** What page.py works out in advance. */
interface Tables {
  traits: Traits;
  runs: Record<number, RunData & { entry: number; reasons: number }>;
  graphs: { graph: GraphData; pictures: Picture[] }[];
  reasons: {
    whys: Record<string, [op: number, why: string, before: string]>;
    hops: ByOp<number | null>;
  }[];
  different_graphs: string;
}
