// The one painter of all that follows K: the headline, the picture, the curve and the table.
//
// It shows the frames for the K on the slider, whether they were sent ahead or are the server's answer. When it
// has none, or the visitor has changed something else since they were made, it fades and says that it is waiting.

import { framesAt, takeAnswer, takeBatch } from "./frames.js";
import { gesturesAfter } from "./gestures.js";
import { part } from "./page.js";
import { drawChart } from "./plots.js";
import { isKHeld, kSlider, observeSlider } from "./slider.js";

/** @type {Mount<BoardData> | undefined} */
let boardMount;
/** What is on the board. @type {{mount: Mount<BoardData>, k: number} | undefined} */
let painted;

/** @param {Mount<BoardData>} mount */
export function board(mount) {
  if (!boardMount) {
    addEventListener("knn-gesture", update);
    addEventListener("knn-slider", update);
  }
  boardMount = mount;
  observeSlider();
  takeAnswer(mount.data);
  update();
}

/** @param {Mount<FramesData>} mount */
export function frames(mount) {
  takeBatch(mount);
  update();
}

function update() {
  if (!boardMount?.parentElement.isConnected) return;
  const { data } = boardMount;
  const k = kSlider()?.k ?? data.k;
  const isBehind = gesturesAfter(data.heard).length > 0;
  const hasFrames = framesAt(k) !== undefined;
  if (hasFrames && !isBehind) paintBoard(boardMount, k);
  else if (painted?.mount !== boardMount) paintBoard(boardMount, data.k); // the newest answer, faded

  let status = "";
  if (isBehind) status = "Waiting for the server…";
  else if (!hasFrames && isKHeld() && !data.offered.includes(k)) status = `Let go of the slider to see K = ${k}.`;
  else if (!hasFrames) status = `Working out K = ${k}…`;
  const element = part(boardMount.parentElement, ".knn-board");
  element.setAttribute("aria-busy", String(status !== ""));
  part(element, ".knn-status").textContent = status;
}

/**
 * @param {Mount<BoardData>} mount
 * @param {number} k
 */
function paintBoard(mount, k) {
  if (painted?.mount === mount && painted.k === k) return;
  painted = { mount, k };
  const { data, parentElement } = mount;
  /** @type {Frame[]} */
  const layers = (k === data.k ? Object.values(data.layers) : (framesAt(k) ?? [])).map((json) => JSON.parse(json));

  const scores = layers.flatMap((frame) => frame.headline).map(scoreElement);
  const hints = data.hint ? [textElement("p", "knn-hint", data.hint)] : [];
  part(parentElement, ".knn-headline").replaceChildren(...scores, ...hints);
  const notes = layers.flatMap((frame) => frame.notes).map((note) => textElement("p", "knn-note", note));
  part(parentElement, ".knn-notes").replaceChildren(...notes);
  part(parentElement, ".knn-small-print").textContent = layers.flatMap((frame) => frame.smallPrint).join(" ");

  for (const holder of parentElement.querySelectorAll("[data-chart]")) {
    const key = holder.getAttribute("data-chart") ?? "";
    const base = data.charts[key];
    if (!base) {
      holder.replaceChildren();
      continue;
    }
    if (!holder.firstChild) holder.append(textElement("div", "knn-chart", "", { role: "figure" }));
    const pieces = [base, ...layers.flatMap((frame) => frame.charts[key] ?? [])];
    drawChart(part(holder, ".knn-chart"), {
      ...base,
      traces: pieces.flatMap((piece) => piece.traces),
      layouts: pieces.flatMap((piece) => piece.layouts),
      alt: pieces.map((piece) => piece.alt).join(""),
    });
  }
}

/** @param {Headline} line */
function scoreElement(line) {
  const title = textElement("div", "knn-title", line.title);
  if (line.help) {
    title.append(textElement("span", "knn-help", "", { role: "note", tabindex: "0", "aria-label": line.help }));
  }
  const score = textElement("div", "knn-score", "");
  score.append(title, textElement("span", "knn-value", line.value), " ");
  score.append(textElement("span", "knn-detail", line.detail));
  return score;
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {string} text it is never read as HTML
 * @param {Record<string, string>} attributes
 */
function textElement(tag, className, text, attributes = {}) {
  const element = Object.assign(document.createElement(tag), { className, textContent: text });
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}
