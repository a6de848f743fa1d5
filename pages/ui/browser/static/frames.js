// Holds the frames of the board, and asks the server for those around the slider. Nothing is computed here.
//
// A frame is filed under its layer's name, which stands for everything that it depends on except K. Only the
// layers that the server named last are kept, so a frame of other settings can never be found.

import { gesturesAfter, markOwnRequest } from "./gestures.js";
import { isIdle } from "./page.js";

const BATCH = 4;
const NEAR = 5; // so many Ks around the slider are fetched whatever their size
const BYTES_AHEAD = 300_000; // for the others
const QUIET_MS = 600; // a visitor who is still changing things needs no frames yet
const RETRY_MS = 1500;

/** Layer's name -> K -> frame as JSON. @type {Map<string, Map<number, string>>} */
const layers = new Map();
/** @type {Mount<FramesData> | undefined} */
let framesMount;
/** @type {BoardData | undefined} */
let drawn;
let wantedK = 0;
let askTimer = 0;
let tickets = 0;
let isAsking = false;

/**
 * Takes the server's own answer, which also says which layers are now true.
 * @param {BoardData} data
 */
export function takeAnswer(data) {
  for (const name of layers.keys()) {
    if (!(name in data.layers)) layers.delete(name);
  }
  for (const [name, frame] of Object.entries(data.layers)) {
    layers.set(name, (layers.get(name) ?? new Map()).set(data.k, frame));
  }
  drawn = data;
  isAsking = false;
  askIn(QUIET_MS);
}

/** @param {Mount<FramesData>} mount */
export function takeBatch(mount) {
  framesMount = mount;
  if (!mount.data.layers) return;
  for (const [name, batch] of Object.entries(mount.data.layers)) {
    for (const [k, frame] of Object.entries(batch)) layers.get(name)?.set(Number(k), frame);
  }
  isAsking = false;
  askIn(0);
}

/**
 * The frame of every layer for this K, as JSON, or nothing if one of them has yet to come.
 * @param {number} k
 */
export function framesAt(k) {
  wantedK = k;
  if (isHeld(k)) return Object.keys(drawn?.layers ?? {}).map((name) => layers.get(name)?.get(k) ?? "");
  if (!isAsking) askIn(0);
  return undefined;
}

/** @param {number} k */
function isHeld(k) {
  return [...layers.values()].every((layer) => layer.has(k));
}

/** The Ks that are worth asking for, nearest first. */
function missingKs() {
  const offered = drawn?.offered ?? [];
  const place = offered.filter((k) => k < wantedK).length;
  const nearestFirst = [...offered.keys()].sort((a, b) => Math.abs(a - place) - Math.abs(b - place));
  const held = [...layers.values()].flatMap((layer) => [...layer.values()]);
  const bytes = held.reduce((sum, json) => sum + json.length, 0);
  const wanted = bytes < BYTES_AHEAD ? nearestFirst : nearestFirst.slice(0, NEAR);
  return wanted.map((at) => offered[at]).filter((k) => !isHeld(k));
}

/** @param {number} milliseconds */
function askIn(milliseconds) {
  clearTimeout(askTimer);
  askTimer = setTimeout(ask, milliseconds);
  document.body.dataset.missingFrames = String(missingKs().length);
}

function ask() {
  const ks = missingKs().slice(0, BATCH);
  if (!ks.length || !drawn || !document.querySelector(".knn-board")) return;
  if (!framesMount || !isIdle() || document.hidden || gesturesAfter(drawn.heard).length) return askIn(50);
  const wanted = Object.fromEntries([...layers].map(([name, layer]) => [name, ks.filter((k) => !layer.has(k))]));
  const held = Math.min(...[...layers.values()].map((layer) => layer.size));
  isAsking = true;
  markOwnRequest();
  framesMount.setTriggerValue("wants", { layers: wanted, held, ticket: ++tickets });
  askIn(RETRY_MS);
}
