// Going through a run one step at a time.
import { button, choose, count, h, plural, setChildren, watch } from "./dom.js";

const STEP_MILLISECONDS = 700;

export class Stepper {
  timer = 0;

  /** @param {Model} model */
  constructor(model) {
    this.model = model;
    // The slider's last place, one past the last step, is the whole run.
    const slider = h("input", { type: "range", min: 0, "aria-label": "Step" });
    slider.addEventListener("input", () => this.go(Number(slider.value)));
    const play = button("", "Play the run step by step (p)", () => this.togglePlaying());
    play.classList.add("mg-play");
    const controls = h(
      "span.mg-row",
      {},
      button("‹ Back", "One step back (,)", () => this.move(-1)),
      play,
      button("Step ›", "One step forward (.)", () => this.move(1)),
    );
    this.caption = h("output");
    this.element = h("div.mg-stepper.mg-row", {}, controls, slider, this.caption);
    watch(model, ["_run", "_other", "step", "playing"], () => {
      const run = model.get("_run");
      this.element.hidden = !run || run.is_plan || Boolean(model.get("_other"));
      controls.hidden = !this.length;
      slider.hidden = !this.length;
      slider.max = String(this.length);
      slider.value = String(model.get("step") ?? this.length);
      play.textContent = model.get("playing") ? "Pause" : "Play";
      setChildren(this.caption, run && this.describe(run));
      this.stop();
      if (model.get("playing")) this.timer = setTimeout(() => this.move(1), STEP_MILLISECONDS);
    });
  }

  get length() {
    return this.model.get("_run")?.steps.length ?? 0;
  }

  /**
   * captions.py says the same under a picture that stands still.
   * @param {RunData} run
   * @returns {Child}
   */
  describe(run) {
    const at = this.model.get("step") ?? this.length;
    const step = run.steps[at];
    const total = this.length + run.steps_dropped;
    if (!step) {
      const dropped = run.steps_dropped
        ? ` The last ${count(run.steps_dropped)} were not kept.`
        : "";
      const words = `The whole run: ${plural(total, "step")}.${dropped}`;
      return h("span.mg-quiet", {}, this.length ? words : run.no_steps);
    }
    /** @param {string} text */
    const code = (text) => h("code", {}, text);
    const [variable, before, after] = step.update ?? ["", "", ""];
    const value = step.values[step.op][0];
    return [
      h("span.mg-quiet", {}, `Step ${count(at + 1)} of ${count(total)}`),
      step.place && [", ", h("span.mg-pass", {}, step.place)],
      ": ",
      h("b", {}, this.model.get("_graph").names[step.op]),
      step.update
        ? [" changes ", h("b", {}, variable), " from ", code(before), " to ", code(after)]
        : value && [" gives ", code(value)],
    ];
  }

  /** @param {number} place */
  go(place) {
    choose(this.model, place < this.length ? { step: place } : { step: null, playing: false });
  }

  /** @param {number} by */
  move(by) {
    const places = this.length + 1;
    this.go(((this.model.get("step") ?? this.length) + by + places) % places);
  }

  togglePlaying() {
    const playing = !this.model.get("playing") && this.length > 0;
    choose(this.model, playing ? { playing, step: this.model.get("step") ?? 0 } : { playing });
  }

  stop() {
    clearTimeout(this.timer);
  }
}
