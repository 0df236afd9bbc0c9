import { watchKernel } from "../draw/web/kernel.js";

export default {
  /** @param {import("../draw/web/types.js").Widget} widget */
  render: ({ model, el }) => watchKernel(model, el),
};
