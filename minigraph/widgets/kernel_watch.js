import { watchKernel } from "../draw/web/kernel.js";

export default {
  /** @param {Widget} widget */
  render: ({ model, el }) => watchKernel(model, el),
};
