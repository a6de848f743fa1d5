// Sends the visitor's gestures to the server in order, so that none is lost.
//
// Streamlit drops a request when a newer one arrives. So every gesture gets a number, and every request carries
// all the gestures that the server has not yet confirmed. The server skips those that it has heard before.

import { isIdle, keyAround, onReconnect, onRerunRequest, onStop } from "./page.js";
import { kSlider, wasKLastUsed } from "./slider.js";

const REPEAT_MS = 4000;
const CONFIRMED_KEPT = 100; // a chart may be drawn some time after its gestures were confirmed

/** @type {Gesture[]} */
let gestures = [];
/** @type {Mount<CourierData> | undefined} */
let courierMount;
let lastNumber = 0;
let attempts = 0;
let repeatTimer = 0;
let isOwnRequest = false;

/**
 * Queues a gesture. A "knn-change" event says that the visitor has changed something, and "knn-gesture" follows any.
 * @param {string} target the name under which the server listens
 * @param {unknown} value
 * @returns {number} the gesture's number
 */
export function tell(target, value = null) {
  if (/^(press-|tap |zoom |frame )/.test(target)) dispatchEvent(new Event("knn-change"));
  gestures.push({ number: ++lastNumber, target, value, slider: kSlider() });
  post();
  dispatchEvent(new Event("knn-gesture"));
  return lastNumber;
}

/**
 * The gestures that the server had not yet heard when it drew something.
 * @param {number} heard the number of the last one that it had heard
 * @param {string | null} [target] only those for this target
 */
export function gesturesAfter(heard, target) {
  return gestures.filter((gesture) => gesture.number > heard && (target === undefined || gesture.target === target));
}

/** Says that the next request comes from these scripts, and not from a widget. */
export function markOwnRequest() {
  isOwnRequest = true;
}

/** @param {Mount<CourierData>} mount */
export function hearFromServer(mount) {
  const before = courierMount?.data;
  courierMount = mount;
  if (before?.visitor !== mount.data.visitor) {
    // A new session has heard nothing, and must not be told again what the old one has done.
    gestures = gesturesAfter(before?.heard ?? 0);
    if (gestures.length) post();
  }
  gestures = gesturesAfter(mount.data.heard - CONFIRMED_KEPT);
  showCount();
}

/**
 * Puts a gesture ahead of all that a new session has yet to hear.
 * @param {string} target
 * @param {unknown} value
 */
export function tellFirst(target, value) {
  const later = gesturesAfter(courierMount?.data.heard ?? 0);
  gestures = [{ number: ++lastNumber, target, value, slider: null }];
  for (const gesture of later) gestures.push({ ...gesture, number: ++lastNumber });
  post();
}

function showCount() {
  document.body.dataset.unheard = String(gesturesAfter(courierMount?.data.heard ?? 0).length);
}

function post() {
  showCount();
  if (!courierMount) return;
  const { visitor, heard } = courierMount.data;
  markOwnRequest();
  courierMount.setStateValue("outbox", { visitor, gestures: gesturesAfter(heard), attempt: ++attempts });
  clearInterval(repeatTimer);
  repeatTimer = setInterval(() => {
    if (!gesturesAfter(courierMount?.data.heard ?? 0).length) clearInterval(repeatTimer);
    else if (isIdle()) post();
  }, REPEAT_MS);
}

/** Streamlit draws our buttons, but it would count two quick presses as one. So the queue takes the click. */
function watchButtons() {
  addEventListener("click", (event) => {
    const button = event.target instanceof Element ? event.target.closest("button:enabled") : null;
    const key = keyAround(button, "press-");
    if (!key) return;
    event.stopPropagation();
    tell(key);
  }, true);
}

/** Once any widget but K has changed, the board is out of date. A gesture after the change tells it for how long. */
function watchWidgets() {
  onRerunRequest(() => {
    const isWidget = !isOwnRequest && !wasKLastUsed();
    if (!isOwnRequest) dispatchEvent(new Event("knn-change"));
    isOwnRequest = false;
    if (isWidget && document.querySelector(".knn-board")) setTimeout(() => tell("widgets"));
  });
}

export function watchGestures() {
  watchButtons();
  watchWidgets();
  onStop(() => tell("stop"));
  onReconnect(post); // an idle page would not rerun, and so not learn that the server has forgotten it
}
