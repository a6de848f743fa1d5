// Writes the browser's history: one entry for each step that the server lists, and one for each change of page.

import { gesturesAfter, tell } from "./gestures.js";
import { isIdle } from "./page.js";

const pushEntry = history.pushState.bind(history);
const replaceEntry = history.replaceState.bind(history);

/** The state of the entry that the browser was last known to be on. @type {{step?: string, isSpare?: boolean}} */
let entry = {};
let hasActed = false; // the visitor has used the page since the last change, or the last Back or Forward
let isUnanswered = false;
let heard = 0; // the number of the last gesture that the entries include
let lastJump = 0; // the number of the last gesture for Back or Forward

/** Streamlit would add an entry for every address that it is given, and would empty the address on a new page. */
export function takeOverHistory() {
  entry = history.state ?? {};
  history.pushState = (_state, _title, url) => {
    const path = new URL(url ?? "", location.href).pathname;
    if (path !== location.pathname) addEntry({ step: entry.step }, path + location.search);
  };
  history.replaceState = () => {};
  for (const kind of ["pointerup", "keydown", "click"]) addEventListener(kind, () => (hasActed = true), true);
  addEventListener("knn-change", keepEntryReady);
  addEventListener("popstate", jump);
}

/** @param {Mount<HistoryData>} mount */
export function showSteps({ data }) {
  if (data.heard < lastJump) return;
  isUnanswered = false;
  heard = data.heard;
  // After a reload the server knows none of the entries, and its first step takes the place of the current one.
  const place = Math.max(data.steps.findIndex((step) => step.id === entry.step), 0);
  const [current, ...later] = data.steps.slice(place);
  // Safari allows only so many writes in a few seconds, so none is wasted.
  if (current.id !== entry.step || withAddress(current.address) !== location.href) {
    entry = { ...entry, step: current.id };
    replaceEntry(entry, "", withAddress(current.address));
  }
  for (const step of later) addEntry({ step: step.id }, withAddress(step.address));
}

/**
 * A step gets its entry only when the server answers. Until then Back would leave the page, so a spare entry is added
 * at once. The next step takes its place.
 */
function keepEntryReady() {
  if (!hasActed) return;
  hasActed = false;
  isUnanswered = true;
  if (!entry.isSpare) addEntry({ step: entry.step, isSpare: true }, location.href);
}

/**
 * @param {typeof entry} state
 * @param {string} url
 */
function addEntry(state, url) {
  (entry.isSpare ? replaceEntry : pushEntry)(state, "", url);
  entry = state;
}

function jump() {
  const left = entry;
  entry = history.state ?? {};
  hasActed = false;
  const isFromSpare = Boolean(left.isSpare) && left.step === entry.step;
  const isWaiting = gesturesAfter(heard).length > 0 || (isUnanswered && !isIdle());
  if (isFromSpare && !isWaiting) history.back(); // nothing had changed, so Back must go further
  else lastJump = tell("history", { step: entry.step ?? "", address: location.search.slice(1), isFromSpare });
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
