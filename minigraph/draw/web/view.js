// What to show, from the traits: a state for each node, and what goes with it.
// highlight.py does the same for pictures that stand still.
import { bytesHeld, shownMemory } from "./memory.js";

const UNDECIDED_AT_START = ["executed", "failed", "skipped"];

/**
 * @param {Model} model
 * @returns {View}
 */
export function currentView(model) {
  const [looks, run, other] = [model.get("_looks"), model.get("_run"), model.get("_other")];
  const states = statesIn(model, run);
  /** @type {View} */
  const view = {
    looks,
    run,
    other,
    states,
    eachRun: [states],
    blank: !run || (run.is_plan && !run.fetched.length),
    step: null,
    notes: {},
    labels: {},
    sides: null,
    seconds: null,
    held: null,
  };
  const step = model.get("step");
  if (run && other) {
    showComparison(view, statesIn(model, other));
    const labels = [other, run].flatMap((each) => Object.entries(each.labels));
    view.labels = Object.fromEntries(labels.filter(([, [, kind]]) => kind === "optimised"));
  } else if (run && step !== null && step < run.steps.length) {
    showStep(view, run, step);
  } else if (run) {
    view.notes = run.notes;
    if (model.get("color_by") === "time" && hasTimes(run)) view.seconds = run.op_seconds;
    else view.labels = { ...run.labels, ...run.end_labels };
  }
  const memory = shownMemory(model);
  if (memory && !view.seconds) view.held = bytesHeld(memory, view.step);
  return view;
}

/** @param {RunData} run */
export const hasTimes = (run) => Object.keys(run.op_seconds).length > 0;

/**
 * A group takes the first state that any of its nodes is in.
 * @param {Record<string, Look>} looks
 * @param {string[]} states
 */
export const firstState = (looks, states) =>
  Object.keys(looks).find((state) => states.includes(state)) ?? "idle";

/**
 * @param {Model} model
 * @param {RunData | null} run
 */
function statesIn(model, run) {
  const names = Object.keys(model.get("_looks"));
  return model
    .get("_graph")
    .names.map((_, op) => (run ? (names[Number(run.states[op])] ?? "unbuilt") : "idle"));
}

/**
 * @param {View} view
 * @param {string[]} second
 */
function showComparison(view, second) {
  const first = view.states;
  view.eachRun = [first, second];
  view.states = first.map((state, op) => firstState(view.looks, [state, second[op]]));
  view.sides = first.map((state, op) => {
    if (state === "executed") return second[op] === "executed" ? "both" : "first";
    return second[op] === "executed" ? "second" : null;
  });
}

/**
 * Apply the changes that steps.py worked out, up to this step.
 * @param {View} view
 * @param {RunData} run
 * @param {number} step
 */
function showStep(view, run, step) {
  const states = view.states.map((state) =>
    UNDECIDED_AT_START.includes(state) ? "planned" : state,
  );
  /** @type {ByOp<string[]>} */
  const values = {};
  for (const change of run.steps.slice(0, step + 1)) {
    Object.assign(states, change.states);
    Object.assign(view.notes, change.notes);
    Object.assign(values, change.values);
  }
  Object.assign(view, { step, states, eachRun: [states], labels: { ...run.labels } });
  for (const op of Object.keys(values).map(Number)) {
    const kind = op === run.steps[step].op ? "result" : "plain";
    if (values[op].length) view.labels[op] = [values[op], kind];
  }
}
