// Draws a Plotly figure in place. st.plotly_chart rebuilds its chart on every change, which is twice as slow,
// loses the zoom, and cannot report a click on empty plot area.

// assets.py starts loading plotly.js at the top of the page.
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

export default function ({ data, parentElement, setTriggerValue }) {
  const plot = parentElement.querySelector(".knn-chart");
  const style = getComputedStyle(plot);
  const swaps = Object.fromEntries(Object.entries(data.colours).map(([light, name]) => [light, style.getPropertyValue(name)]));
  plot.style.height = data.height;
  plot.setAttribute("aria-label", data.alt);
  plot.onTap = data.taps ? (place) => setTriggerValue("tap", place) : null;
  plot.wanted = data;

  loadedPlotly().then(async (Plotly) => {
    const theme = JSON.stringify(swaps);
    const content = [theme, data.layout, data.frames, ...data.traces].join();
    if (plot.wanted !== data || plot.content === content) return;
    // Plotly compares arrays by identity: handing back an unchanged trace spares redrawing its points.
    const before = plot.theme === theme ? plot.traces : [];
    const traces = data.traces.map((json, place) => (json === before[place] ? plot.data[place] : themed(json, swaps)));
    Object.assign(plot, { content, theme, traces: data.traces });
    const layout = themed(data.layout, swaps);
    layout.font.family = style.fontFamily;
    if (matchMedia("(pointer: coarse)").matches) layout.dragmode = false; // a finger drag scrolls the page
    await Plotly.react(plot, { data: traces, layout, frames: themed(data.frames, swaps), config: data.config });
    if (!plot.watcher) {
      reportTaps(plot);
      plot.watcher = new ResizeObserver(() => {
        const { width, height } = plot._fullLayout;
        const moved = Math.abs(width - plot.clientWidth) > 1 || Math.abs(height - plot.clientHeight) > 1;
        if (moved && plot.clientWidth) Plotly.Plots.resize(plot);
      });
      plot.watcher.observe(plot);
    }
    plot.dataset.drawn = data.alt;
  });

  return () => {
    plot.wanted = null;
    plot.watcher?.disconnect();
  };
}
