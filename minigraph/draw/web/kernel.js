// Noticing that a widget's kernel has gone. with_still.py then shows the still in its place.
import { reconnectIfLate } from "./reconnect.js";

const GONE = ["restarting", "autorestarting", "dead"];

/**
 * ipywidgets has a class for this, but sets it neither on an anywidget nor after a shutdown.
 * @param {Model} model
 * @param {HTMLElement} element
 */
export function watchKernel(model, element) {
  reconnectIfLate(model, element);
  const markDisconnected = () => {
    const widget = element.closest('[class*="mg-live-"]') ?? element;
    widget.classList.add("jupyter-widgets-disconnected");
  };
  model.on("comm_live_update", markDisconnected);
  const kernel = model.widget_manager?.kernel; // Only JupyterLab and Notebook 7 have it.
  kernel?.disposed?.connect(markDisconnected);
  kernel?.statusChanged?.connect((_, status) => GONE.includes(status) && markDisconnected());
}
