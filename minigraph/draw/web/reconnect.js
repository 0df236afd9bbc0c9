// A way round a fault of anywidget 0.11. If a widget's script takes more than two seconds to load,
// as it can on a busy machine, anywidget draws the widget but drops all that the kernel sends it.

/**
 * @typedef {object} InnerModel The ipywidgets model behind the one that anywidget hands out.
 * @property {(message: object) => Promise<void>} [_handle_comm_msg]
 * @property {(event: string, handler: (model: unknown, value: string[]) => void) => void} on
 * @property {{ on_msg(handler: unknown): void, send(data: object): void }} [comm]
 */

const EMPTY_MESSAGE = { content: { data: {} } };

/**
 * If messages are being dropped, let ipywidgets handle them itself, and ask for what was missed.
 * @param {Model} model
 * @param {HTMLElement} element in the widget
 */
export async function reconnectIfLate(model, element) {
  if (!model.widget_manager) return;
  // Setting nothing changes nothing, and returns the inner model.
  /** @type {InnerModel | undefined} */
  const inner = Reflect.apply(model.set, model, [{}]);
  if (!inner?.comm || !inner._handle_comm_msg) return;
  try {
    await inner._handle_comm_msg(EMPTY_MESSAGE);
  } catch {
    // anywidget does not apply classes that come after drawing, and with_still.py needs one.
    inner.on("change:_dom_classes", (_, classes) =>
      element.closest(".lm-Widget")?.classList.add(...classes),
    );
    const ipywidgetsModel = Object.getPrototypeOf(Object.getPrototypeOf(inner));
    inner.comm.on_msg(ipywidgetsModel._handle_comm_msg.bind(inner));
    inner.comm.send({ method: "request_state" });
  }
}
