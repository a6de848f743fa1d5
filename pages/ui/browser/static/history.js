// Writes the browser's history: one entry for each step that the server lists, and one for each change of page.

import { tell } from "./gestures.js";

const pushEntry = history.pushState.bind(history);
const replaceEntry = history.replaceState.bind(history);

let shownStep = "";
let lastJump = 0; // the number of the last gesture for Back or Forward

/** Streamlit would add an entry for every address that it is given, and would empty the address on a new page. */
export function takeOverHistory() {
  history.pushState = (_state, _title, url) => {
    const path = new URL(url ?? "", location.href).pathname;
    if (path !== location.pathname) pushEntry(history.state, "", path + location.search);
  };
  history.replaceState = () => {};
  addEventListener("popstate", () => {
    const step = history.state?.step ?? "";
    lastJump = tell("history", { step, address: location.search.slice(1), left: shownStep });
    shownStep = step;
  });
}

/** @param {Mount<HistoryData>} mount */
export function showSteps({ data }) {
  if (data.heard < lastJump) return;
  // After a reload the server knows none of the entries, and its first step takes the place of the current one.
  const place = Math.max(data.steps.findIndex((step) => step.id === history.state?.step), 0);
  for (const [at, step] of data.steps.entries()) {
    if (at < place) continue;
    const write = at === place ? replaceEntry : pushEntry;
    const url = withAddress(step.address);
    // Safari allows only so many writes in a few seconds, so none is wasted.
    if (step.id !== history.state?.step || url !== location.href) write({ step: step.id }, "", url);
    shownStep = step.id;
  }
}

/**
 * The page's URL with this query. The parameters that embed the page are Streamlit's, so they stay.
 * @param {string} address
 */
function withAddress(address) {
  const url = new URL(location.href);
  const embedding = [...url.searchParams].filter(([name]) => name.toLowerCase().startsWith("embed"));
  url.search = [address, String(new URLSearchParams(embedding))].filter(Boolean).join("&");
  return url.href;
}
