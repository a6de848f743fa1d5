// Draws a Plotly figure in place. st.plotly_chart rebuilds its chart on every change, which is twice as slow,
// loses the zoom, and cannot report a click on empty plot area.

// loader.js starts loading plotly.js at the top of the page.
function loadedPlotly() {
  return window.knnPlotly ?? new Promise((resolve) => addEventListener("knn-plotly", () => resolve(window.knnPlotly), { once: true }));
}

// Figures are written for a light page. Only values under a colour key are swapped, never a user's text.
function themed(json, swaps) {
  return JSON.parse(json, (key, value) => (key.endsWith("color") && swaps[value]) || value);
}

function reportTaps(plot) {
  plot.addEventListener("pointerdown", (down) => {
    if (!plot.onTap || down.button !== 0 || !down.target.closest(".nsewdrag")) return;
    const finish = (up) => {
      for (const type of ["pointerup", "pointercancel"]) document.removeEventListener(type, finish, true);
      if (up.type !== "pointerup" || Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) > 7) return;
      const { xaxis, yaxis } = plot._fullLayout;
      const frame = plot.getBoundingClientRect();
      plot.onTap([xaxis.p2d(down.clientX - frame.left - xaxis._offset), yaxis.p2d(down.clientY - frame.top - yaxis._offset)]);
    };
    for (const type of ["pointerup", "pointercancel"]) document.addEventListener(type, finish, true);
  }, true);
}

// Plotly's own button returns to the range that the chart was first drawn with, which may be another table's.
const resetButton = (Plotly) => (window.knnReset ??= {
  name: "reset",
  title: "Reset axes",
  icon: Plotly.Icons.home,
  click: (plot) => Plotly.relayout(plot, { "xaxis.range": plot.home.slice(0, 2), "yaxis.range": plot.home.slice(2) }),
});

function showFrame(layout, frames, number) {
  layout.images = frames[number].layout.images;
  layout.title.text = frames[number].layout["title.text"];
  layout.sliders[0].active = number;
}

function shrinkToFit(title, room, usualSize) {
  const letters = Math.max(...title.text.split("<br>").map((line) => line.replace(/<.*?>/g, "").replace(/&#\d+;/g, "x").length));
  title.font = { ...title.font, size: Math.min(title.font?.size ?? usualSize, Math.max(room / letters / 0.5, 8)) };
}

function listen(plot) {
  plot.listening = true;
  reportTaps(plot);
  plot.on("plotly_relayout", (change) => {
    if (!Object.keys(change).some((name) => name.includes("axis.range"))) return;
    const box = [...plot.layout.xaxis.range, ...plot.layout.yaxis.range];
    plot.tell({ zoom: String(box) === String(plot.home) ? null : box });
  });
  for (const end of ["plotly_sliderend", "plotly_animated"]) {
    plot.on(end, () => plot.tell({ frame: plot._fullLayout.sliders[0].active }));
  }
}

async function draw(plot, data) {
  plot.wanted = data;
  plot.setAttribute("aria-label", data.alt);
  if (!window.Plotly) preview(plot, data);
  const Plotly = await loadedPlotly();
  const isMainPicture = data.config.displayModeBar;
  if (!plot.content && !isMainPicture) await new Promise((resolve) => setTimeout(resolve, 20)); // that is painted first
  const style = getComputedStyle(plot);
  const swaps = Object.fromEntries(Object.entries(data.colours).map(([light, name]) => [light, style.getPropertyValue(name)]));
  const theme = JSON.stringify(swaps);
  const content = [theme, data.layout, data.frames, data.zoom, data.frame, ...data.traces].join();
  if (plot.wanted !== data || plot.content === content) return;
  // Plotly compares arrays by identity: handing back an unchanged trace, or list of ticks, spares redrawing it.
  const before = plot.theme === theme ? plot.traces : [];
  const traces = data.traces.map((json, place) => (json === before[place] ? plot.data[place] : themed(json, swaps)));
  Object.assign(plot, { content, theme, traces: data.traces });
  const layout = themed(data.layout, swaps);
  layout.font.family = style.fontFamily;
  for (const side of ["xaxis", "yaxis"]) {
    for (const ticks of ["tickvals", "ticktext"]) {
      const old = plot.layout?.[side]?.[ticks];
      if (old && JSON.stringify(old) === JSON.stringify(layout[side][ticks])) layout[side][ticks] = old;
    }
  }
  if (layout.legend2 && plot.clientWidth < 520) { // no room for it beside the title
    layout.margin.t += 24;
    layout.modebar.orientation = "h";
  }
  shrinkToFit(layout.title, plot.clientWidth - 8, layout.font.size);
  const sides = Object.keys(layout).filter((name) => /^[xy]axis/.test(name));
  for (const side of sides.length > 2 ? sides : []) { // a matrix of small plots
    shrinkToFit(layout[side].title, (plot.clientWidth - 80) * 2 / sides.length, layout.font.size);
  }
  const config = { ...data.config, modeBarButtons: [["zoomIn2d", "zoomOut2d", resetButton(Plotly)]] };
  if (matchMedia("(pointer: coarse)").matches) {
    layout.dragmode = data.zoom ? "pan" : false; // until there is a zoom to move, a finger drag scrolls the page
    config.displayModeBar &&= true;
  }
  plot.home = layout.xaxis.range && layout.yaxis.range && [...layout.xaxis.range, ...layout.yaxis.range];
  if (data.zoom) [layout.xaxis.range, layout.yaxis.range] = [data.zoom.slice(0, 2), data.zoom.slice(2)];
  const frames = themed(data.frames, swaps);
  if (frames.length) showFrame(layout, frames, data.frame);
  plot.querySelector(".knn-preview")?.remove();
  await Plotly.react(plot, { data: traces, layout, frames, config });
  if (!plot.listening) listen(plot);
  if (!plot.watcher) {
    plot.watcher = new ResizeObserver(() => {
      const { width, height } = plot._fullLayout;
      const moved = Math.abs(width - plot.clientWidth) > 1 || Math.abs(height - plot.clientHeight) > 1;
      if (moved && plot.clientWidth) Plotly.Plots.resize(plot);
    });
    plot.watcher.observe(plot);
  }
  plot.dataset.drawn = data.alt;
}

export default function ({ data, parentElement, setTriggerValue }) {
  const plot = parentElement.querySelector(".knn-chart");
  plot.style.height = data.height;
  plot.tell = (news) => setTriggerValue("news", news);
  plot.onTap = data.taps ? (tap) => plot.tell({ tap }) : null;
  plot.showPart = (part) => draw(plot, { ...data, ...part, traces: [...data.traces.slice(0, part.steady), ...part.traces] });
  draw(plot, data);
  return () => {
    plot.wanted = null;
    plot.watcher?.disconnect();
    plot.watcher = null;
  };
}
