// Runs once, at the top of the first page, before any result arrives.

if (!window.knnPlotly) {
  // Streamlit does not let browsers keep the script, so it is asked for from their cache by name of its version.
  const fetchPlotly = async (attempt) => {
    try {
      const response = await fetch("PLOTLY_ADDRESS", { cache: attempt ? "reload" : "force-cache" });
      if (!response.ok) throw new Error(response.statusText);
      const script = Object.assign(document.createElement("script"), { src: URL.createObjectURL(await response.blob()) });
      await new Promise((resolve, reject) => document.head.append(Object.assign(script, { onload: resolve, onerror: reject })));
      URL.revokeObjectURL(script.src);
      if (!window.Plotly) throw new Error("not plotly.js");
      return window.Plotly;
    } catch {
      await new Promise((resolve) => setTimeout(resolve, Math.min(500 * 2 ** attempt, 15000)));
      return fetchPlotly(attempt + 1);
    }
  };
  window.knnPlotly = fetchPlotly(0);
  dispatchEvent(new Event("knn-plotly"));

  // One step of history for each thing the visitor does. Streamlit would add one for every write of the address,
  // and a change of page takes two: Back would then land on the half-written one. A run of moves of one slider is
  // one step too.
  const push = history.pushState.bind(history);
  let acted = false, slider = null, sliderOfStep = null;
  for (const type of ["pointerdown", "keydown", "change", "drop"]) {
    addEventListener(type, (event) => {
      if (event.target.files?.[0]?.isRestored) return;
      acted = true;
      slider = event.target.closest?.("[data-testid=stSlider]") ?? null;
    }, true);
  }
  addEventListener("popstate", () => { acted = false; sliderOfStep = null; });
  history.pushState = (...entry) => {
    if (acted && !(slider && slider === sliderOfStep)) push(...entry);
    else history.replaceState(...entry);
    [acted, sliderOfStep] = [false, slider];
  };
}
