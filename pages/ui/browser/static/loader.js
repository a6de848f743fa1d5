// Runs at the top of the first page, before any result and before the other scripts.

if (!window.knnEarlyFiles) {
  // A quick visitor can upload a file before keeper.js has started. It finds them here.
  const early = (window.knnEarlyFiles = /** @type {EarlyFile[]} */ ([]));
  const note = (/** @type {any} */ element, /** @type {FileList | null | undefined} */ files) => {
    if (files?.[0] && !window.knn) early.push({ uploader: element.closest("[class*=st-key-inlet-]"), file: files[0] });
  };
  for (const input of document.querySelectorAll("input")) note(input, input.files);
  addEventListener("change", ({ target }) => note(target, /** @type {HTMLInputElement} */ (target).files), true);
  addEventListener("drop", (event) => note(event.target, event.dataTransfer?.files), true);

  /**
   * Streamlit does not let browsers keep the script, so their cache is asked for it by the name of its version.
   * @param {number} attempt
   */
  const loadPlotly = async (attempt) => {
    try {
      const response = await fetch("PLOTLY_ADDRESS", { cache: attempt ? "reload" : "force-cache" });
      if (!response.ok) throw new Error(response.statusText);
      const script = document.createElement("script");
      script.src = URL.createObjectURL(await response.blob());
      await new Promise((onload, onerror) => document.head.append(Object.assign(script, { onload, onerror })));
      URL.revokeObjectURL(script.src);
      if (!window.Plotly) throw new Error("This is not plotly.js.");
      dispatchEvent(new Event("knn-plotly"));
    } catch {
      setTimeout(loadPlotly, Math.min(500 * 2 ** attempt, 15000), attempt + 1);
    }
  };
  loadPlotly(0);
}
