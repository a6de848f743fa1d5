// Draws a Plotly figure in place, and reports taps and zooms. st.plotly_chart rebuilds its chart on every change,
// which is twice as slow, loses the zoom, and cannot report a click on an empty part of the plot.

import { gesturesAfter, tell } from "./gestures.js";
import { chosenPen } from "./page.js";
import { preview } from "./preview.js";

const TAP_PIXELS = 7; // a pointer that moves further is dragging
const NARROW_PIXELS = 520;

const resetButton = {
  name: "reset",
  title: "Reset axes",
  icon: null,
  // Plotly's own button returns to the range that the chart was first drawn with, which may be another table's.
  click: (/** @type {Plot} */ plot) =>
    window.Plotly.relayout(plot, { "xaxis.range": plot.home?.slice(0, 2), "yaxis.range": plot.home?.slice(2) }),
};

/**
 * @param {Plot} plot
 * @param {ChartData} data
 */
export function drawChart(plot, data) {
  const isFirst = !plot.wanted;
  plot.wanted = data;
  plot.style.height = data.height;
  plot.setAttribute("aria-label", data.alt);
  if (window.Plotly) {
    paint(plot);
    return;
  }
  preview(plot, data);
  // The main picture goes first, and the others follow once it is on screen.
  if (isFirst) addEventListener("knn-plotly", () => setTimeout(paint, data.hasToolbar ? 0 : 20, plot), { once: true });
}

/** @param {Plot} plot */
function paint(plot) {
  const data = plot.wanted;
  const style = getComputedStyle(plot);
  const swaps = Object.entries(data.colours).map(([light, name]) => [light, style.getPropertyValue(name)]);
  const theme = String(swaps);
  const unheardZoom = gesturesAfter(data.heard, data.zoomTarget).at(-1);
  const zoom = /** @type {number[] | null} */ (unheardZoom ? unheardZoom.value : data.zoom);
  const content = [theme, zoom, ...data.layouts, ...data.traces].join();
  if (!plot.isConnected || plot.drawn?.content === content) return;

  const colours = new Map(/** @type {[string, string][]} */ (swaps));
  // Plotly compares arrays by identity, so it does not redraw a trace that is handed back unchanged.
  const before = plot.drawn?.theme === theme ? plot.drawn.traces : [];
  const traces = data.traces.map((json, place) => (json === before[place] ? plot.data[place] : themed(json, colours)));
  const layout = Object.assign({}, ...data.layouts.map((json) => themed(json, colours)));
  layout.font.family = style.fontFamily;
  reuseTicks(plot, layout);
  fitToWidth(layout, plot.clientWidth);
  plot.home = layout.xaxis.range && layout.yaxis.range && [...layout.xaxis.range, ...layout.yaxis.range];
  if (zoom) [layout.xaxis.range, layout.yaxis.range] = [zoom.slice(0, 2), zoom.slice(2)];
  const isTouch = matchMedia("(pointer: coarse)").matches;
  if (isTouch) layout.dragmode = zoom ? "pan" : false; // until there is a zoom to move, a finger scrolls the page

  const isNew = !plot.drawn;
  plot.drawn = { content, theme, traces: data.traces };
  if (isNew) plot.replaceChildren(); // the preview
  window.Plotly.react(plot, traces, layout, configOf(data, isTouch)).then(() => (plot.dataset.drawn = data.alt));
  if (isNew) listen(plot);
}

/**
 * Figures are written for a light page. Only values under a colour key are swapped, and never a user's text.
 * @param {string} json
 * @param {Map<string, string>} colours
 */
function themed(json, colours) {
  return JSON.parse(json, (key, value) => (key.endsWith("color") && colours.get(value)) || value);
}

/**
 * A new list of the same ticks would make Plotly draw the whole chart again.
 * @param {Plot} plot
 * @param {any} layout
 */
function reuseTicks(plot, layout) {
  for (const side of ["xaxis", "yaxis"]) {
    for (const ticks of ["tickvals", "ticktext"]) {
      const old = plot.layout?.[side]?.[ticks];
      if (old && JSON.stringify(old) === JSON.stringify(layout[side][ticks])) layout[side][ticks] = old;
    }
  }
}

/**
 * @param {any} layout
 * @param {number} width
 */
function fitToWidth(layout, width) {
  if (layout.legend2 && width < NARROW_PIXELS) { // there is no room for it beside the title
    layout.margin.t += 24;
    layout.modebar.orientation = "h";
  }
  shrinkToFit(layout.title, width - 8, layout.font.size);
  const axes = Object.keys(layout).filter((name) => /^[xy]axis/.test(name));
  if (axes.length > 2) { // a matrix of small plots
    for (const axis of axes) shrinkToFit(layout[axis].title, ((width - 80) * 2) / axes.length, layout.font.size);
  }
}

/**
 * @param {{text: string, font?: {size?: number}}} title
 * @param {number} room in pixels
 * @param {number} usualSize
 */
function shrinkToFit(title, room, usualSize) {
  const lines = title.text.split("<br>").map((line) => line.replace(/<.*?>/g, "").replace(/&#\d+;/g, "x"));
  const fittingSize = (2 * room) / Math.max(...lines.map((line) => line.length)); // a letter is half as wide as high
  title.font = { ...title.font, size: Math.min(title.font?.size ?? usualSize, Math.max(fittingSize, 8)) };
}

/**
 * @param {ChartData} data
 * @param {boolean} isTouch
 */
function configOf(data, isTouch) {
  resetButton.icon = window.Plotly.Icons.home;
  return {
    displaylogo: false,
    showTips: false,
    doubleClick: false,
    displayModeBar: data.hasToolbar && (isTouch || "hover"),
    modeBarButtons: [["zoomIn2d", "zoomOut2d", resetButton]],
  };
}

/** @param {Plot} plot */
function listen(plot) {
  reportTaps(plot);
  plot.on("plotly_relayout", (change) => {
    if (!plot.wanted.zoomTarget || !Object.keys(change).some((name) => name.includes("axis.range"))) return;
    const box = [...plot.layout.xaxis.range, ...plot.layout.yaxis.range];
    tell(plot.wanted.zoomTarget, String(box) === String(plot.home) ? null : box);
    paint(plot);
  });
  new ResizeObserver(() => {
    const { width, height } = plot._fullLayout;
    const hasChanged = Math.abs(width - plot.clientWidth) > 1 || Math.abs(height - plot.clientHeight) > 1;
    if (hasChanged && plot.clientWidth) window.Plotly.Plots.resize(plot);
  }).observe(plot);
}

/** @param {Plot} plot */
function reportTaps(plot) {
  plot.addEventListener("pointerdown", (down) => {
    const target = plot.wanted.tapTarget;
    if (!target || down.button !== 0 || !(down.target instanceof Element && down.target.closest(".nsewdrag"))) return;
    // The spot is read now, because the server's answer may change the picture before the pointer is lifted.
    const { xaxis, yaxis } = plot._fullLayout;
    const { left, top } = plot.getBoundingClientRect();
    const x = xaxis.p2d(down.clientX - left - xaxis._offset);
    const y = yaxis.p2d(down.clientY - top - yaxis._offset);
    const ended = new AbortController();
    const options = { capture: true, signal: ended.signal };
    document.addEventListener("pointercancel", () => ended.abort(), options);
    document.addEventListener("pointerup", (up) => {
      ended.abort();
      const moved = Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY);
      if (moved <= TAP_PIXELS) tell(target, { x, y, pen: chosenPen() });
    }, options);
  }, true);
}
