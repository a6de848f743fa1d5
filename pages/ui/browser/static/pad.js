// A square to draw in. A stroke appears at once, and the server hears of it when it ends.

import { gesturesAfter, tell } from "./gestures.js";
import { part } from "./page.js";

/** The stroke that is being drawn, as points from 0 to 99. @type {number[][]} */
let stroke = [];

/** @param {Mount<PadData>} mount */
export function pad({ data, parentElement }) {
  /** @type {SVGElement} */
  const square = part(parentElement, ".knn-pad");

  const strokePath = () => (stroke.length ? `M${stroke[0]}L${stroke.join("L")}` : "");
  const show = () => {
    const unheard = gesturesAfter(data.heard, data.target).map((gesture) => gesture.value);
    part(square, "path").setAttribute("d", [data.path, ...unheard, strokePath()].join(""));
  };
  const spotOf = (/** @type {PointerEvent} */ event) => {
    const { left, top, width } = square.getBoundingClientRect();
    const inPixels = [event.clientX - left, event.clientY - top];
    return inPixels.map((along) => Math.min(Math.max(Math.round((along / width) * 100), 0), 99));
  };

  square.onpointerdown = (event) => {
    if (event.button !== 0) return;
    square.setPointerCapture(event.pointerId);
    stroke = [spotOf(event)];
    show();
  };
  square.onpointermove = (event) => {
    const [x, y] = spotOf(event);
    const last = stroke.at(-1);
    if (!last || Math.hypot(x - last[0], y - last[1]) <= 2) return;
    stroke.push([x, y]);
    show();
  };
  square.onpointerup = square.onpointercancel = () => {
    if (stroke.length) tell(data.target, strokePath());
    stroke = [];
  };
  show();
}
