// Runs once, at the top of the first page, before any result arrives.

if (!window.knnPlotly) {
  const fetchPlotly = (attempt) => new Promise((resolve) => {
    const script = document.createElement("script");
    script.src = "PLOTLY_ADDRESS";
    script.onload = () => resolve(window.Plotly);
    script.onerror = () => {
      script.remove();
      setTimeout(() => resolve(fetchPlotly(attempt + 1)), Math.min(500 * 2 ** attempt, 15000));
    };
    document.head.append(script);
  });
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
