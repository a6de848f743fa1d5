// A chart with a slider and a Play button. It holds every frame, and tells the server only where it comes to rest.

import { gesturesAfter, tell } from "./gestures.js";
import { part } from "./page.js";
import { drawChart } from "./plots.js";

const FRAME_MS = 300;

let playTimer = 0;
let isSliding = false;
let playedTarget = "";

/** @param {Mount<PlayerData>} mount */
export function player({ data, parentElement }) {
  /** @type {HTMLInputElement} */
  const slider = part(parentElement, "input");
  /** @type {HTMLButtonElement} */
  const button = part(parentElement, "button");
  const last = data.frames.length - 1;

  const show = () => {
    const frame = data.frames[slider.valueAsNumber];
    slider.setAttribute("aria-valuetext", frame.name);
    drawChart(part(parentElement, ".knn-chart"), { ...data.chart, layouts: [...data.chart.layouts, frame.layout] });
  };
  const stop = () => {
    clearInterval(playTimer);
    playTimer = 0;
    isSliding = false;
    button.textContent = "Play";
  };
  const rest = () => {
    stop();
    tell(data.target, slider.valueAsNumber);
  };
  const advance = () => {
    if (!slider.isConnected) return stop();
    slider.stepUp();
    show();
    if (slider.valueAsNumber === last) rest();
  };

  slider.oninput = () => {
    stop();
    isSliding = true;
    show();
  };
  slider.onchange = rest;
  slider.onpointerup = () => (isSliding = false); // a drag that ends where it began changes nothing
  button.onclick = () => {
    if (playTimer) return rest();
    if (slider.valueAsNumber === last) slider.value = "0";
    show();
    button.textContent = "Pause";
    playTimer = setInterval(advance, FRAME_MS);
  };

  if (playedTarget !== data.target) stop();
  playedTarget = data.target;
  slider.max = String(last);
  const unheard = gesturesAfter(data.chart.heard, data.target).at(-1);
  if (!playTimer && !isSliding) slider.value = String(unheard ? unheard.value : data.frame);
  show();
}
