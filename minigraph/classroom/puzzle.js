// Click the nodes that will run, then see which did. puzzle_widget.py holds the truth.
import {
  button,
  choose,
  h,
  parseSvg,
  section,
  setAttribute,
  setChildren,
  setText,
  targetOf,
  watch,
} from "../draw/web/dom.js";
import { watchKernel } from "../draw/web/kernel.js";

/** @param {string[]} names */
function asCode(names) {
  return names.length
    ? `{${[...names]
        .sort()
        .map((name) => `"${name}"`)
        .join(", ")}}`
    : "set()";
}

/** @param {Element} canvas */
const nodesOn = (canvas) => [...canvas.querySelectorAll("[data-op]")];

/** @param {Element} node */
const nameOf = (node) => node.getAttribute("data-op") ?? "";

/**
 * A node's look while the learner is guessing.
 * @param {Element} node
 * @param {Question} question
 * @param {string[]} guess
 */
function paintGuess(node, question, guess) {
  const name = nameOf(node);
  const chosen = guess.includes(name);
  const [state, mark] = chosen
    ? ["planned", "▸"]
    : question.fed.includes(name)
      ? ["fed", "↓"]
      : ["idle", ""];
  setAttribute(node, "data-state", state);
  setAttribute(node, "data-fetched", question.fetched.includes(name) && "");
  setAttribute(node, "role", "checkbox");
  setAttribute(node, "aria-checked", String(chosen));
  setAttribute(node, "aria-label", name);
  setAttribute(node, "tabindex", 0);
  setText(node.querySelector(".mg-mark"), mark);
}

/** @param {Question} question */
function instructions(question) {
  const feeds = question.fed.length ? " ↓ marks a fed node." : "";
  const waits = question.waits ? " A dotted arrow is a control dependency." : "";
  return h(
    "div",
    {},
    "Click every node that this call executes, constants too. A ring marks a fetch.",
    feeds,
    waits,
  );
}

/**
 * A ring of its own, outside the one that marks a fetch.
 * @param {Element} node
 */
function markMiss(node) {
  const inner = node.querySelector(".mg-ring");
  if (!inner) return;
  const ring = /** @type {Element} */ (inner.cloneNode());
  for (const [name, more] of Object.entries({ x: -4, y: -4, width: 8, height: 8, rx: 4 })) {
    setAttribute(ring, name, Number(inner.getAttribute(name)) + more);
  }
  setAttribute(ring, "class", "mg-miss-ring");
  inner.before(ring);
  setAttribute(node, "data-missed", "");
}

/**
 * @param {Element} canvas
 * @param {{ picture: string, misses?: Truth["misses"] }} shown
 */
function draw(canvas, { picture, misses = {} }) {
  canvas.replaceChildren(parseSvg(picture));
  const missed = nodesOn(canvas).filter((node) => nameOf(node) in misses);
  missed.forEach(markMiss);
  if (missed.length) canvas.append(h("div.mg-miss-key", {}, "you got this node wrong"));
}

/**
 * Gives no credit for a node that was merely left alone.
 * @param {Truth} truth
 */
function score({ ran, misses }) {
  const missed = Object.keys(misses);
  if (!missed.length) return "✓ Every node right";
  const leftOut = missed.filter((name) => ran.includes(name)).length;
  const extra = missed.length - leftOut;
  const found = `✗ You found ${ran.length - leftOut} of the ${ran.length} nodes that ran`;
  return extra ? `${found}, and chose ${extra} that did not` : found;
}

/**
 * The guess as code. One that is known to be wrong is not offered for copying.
 * @param {string | null} answerName
 * @param {Truth | null} truth
 * @param {string[]} guess
 */
function guessSection(answerName, truth, guess) {
  const isWrong = truth && Object.keys(truth.misses).length > 0;
  if (answerName && isWrong)
    return h(
      "div",
      {},
      "Press Try again and correct your guess, to get the line for the answer cell.",
    );
  if (answerName)
    return section(
      "Copy this into the answer cell",
      h("code.mg-guess", {}, `${answerName} = ${asCode(guess)}`),
    );
  return section(
    isWrong ? "Your guess, uncorrected" : "Your guess",
    h("code.mg-guess", {}, asCode(guess)),
  );
}

/**
 * @param {Truth} truth
 * @param {string[]} guess
 */
function outcome(truth, guess) {
  const reasons = Object.entries(truth.misses).map(([name, why]) =>
    h(
      "div.mg-miss",
      {},
      h("b", {}, guess.includes(name) ? `You chose ${name}. ` : `You left out ${name}. `),
      why,
    ),
  );
  return [h("strong", { role: "status" }, score(truth)), reasons];
}

/** @param {Widget} widget */
function render({ model, el }) {
  const canvas = h("div.mg-canvas");
  const side = h("div.mg-side");
  el.append(h("div.mg-viewer.mg-puzzle", {}, h("div.mg-body", {}, canvas, side)));
  watchKernel(model, el);

  /** @param {Event} event */
  function toggle(event) {
    const name = targetOf(event).closest("[data-op]")?.getAttribute("data-op");
    if (!name || model.get("revealed")) return;
    const guess = model.get("guess");
    choose(model, {
      guess: guess.includes(name) ? guess.filter((other) => other !== name) : [...guess, name],
    });
  }
  canvas.addEventListener("click", toggle);
  canvas.addEventListener("keydown", (event) => {
    if (event.key !== " " && event.key !== "Enter") return;
    event.preventDefault();
    event.stopPropagation();
    toggle(event);
  });

  /** @type {Truth | string} */
  let shown = "";
  watch(model, ["_question", "_truth", "guess"], () => {
    const [question, truth, guess] = [
      model.get("_question"),
      model.get("_truth"),
      model.get("guess"),
    ];
    if (!question.picture) return; // It is on its way.
    // A click only repaints the question, so that the node keeps the keyboard's focus.
    const wanted = truth ?? question.picture;
    if (wanted !== shown) draw(canvas, truth ?? question);
    shown = wanted;
    if (!truth) for (const node of nodesOn(canvas)) paintGuess(node, question, guess);
    const graded = question.answer_name;
    setChildren(
      side,
      section(graded ? "Which nodes run?" : question.title, h("code", {}, question.call)),
      truth ? outcome(truth, guess) : instructions(question),
      guessSection(graded, truth, guess),
      h(
        "div.mg-row",
        {},
        truth
          ? button("Try again", "Hide the truth and change your guess", () =>
              choose(model, { revealed: false }),
            )
          : button("Show the truth", "Compare your guess with the run", () =>
              choose(model, { revealed: true }),
            ),
        !graded && button("Another puzzle", "The next seed, at this level", () => model.send({})),
      ),
    );
  });
}

export default { render };
