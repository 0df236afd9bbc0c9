// What gradient_viewer.py sends to the browser. backward_pass/steps.py makes the explanations.

interface Quantity {
  label: string;
  text: string;
  shape: string;
  look: "value" | "gradient" | "local";
}

interface Explanation {
  heading: string;
  equations: { caption: string; parts: (Quantity | string)[]; note: string }[];
  remarks: { health: string; text: string }[];
}

interface InputField {
  name: string;
  text: string;
  hint: string;
}

/** `values` and `gradients` have an explanation for each of `names`. */
interface BackwardPass {
  picture: Picture;
  names: string[];
  values: Explanation[];
  gradients: Explanation[];
  summary: Explanation;
  steps: [phase: "forward" | "backward", node: number][];
  fields: InputField[];
  is_changed: boolean;
  caveat: string;
}

interface Traits {
  _pass: BackwardPass;
  _typed: Record<string, string>;
}
