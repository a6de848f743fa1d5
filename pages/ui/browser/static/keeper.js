// Keeps the visitor's choices and files in this tab, and hands them to a server that does not have them.

import { tell, tellFirst } from "./gestures.js";
import { isConnected, keyAround, onReconnect } from "./page.js";
import { checksumOf, fetchFile, keepOnly, storeFile } from "./vault.js";

const LOOK_MS = 250;
const FIRST_WAIT_MS = 2000; // before a file is handed back again; the wait then grows
const LONGEST_WAIT_MS = 20000;

/** What the server said last. @type {CourierData | undefined} */
let server;
/** The choices, and the session that they came from. @type {{visitor: string, snapshot: unknown} | undefined} */
let kept;
let restoringFor = "";
/** The checksum of the last file given to each uploader, until the server has it. @type {Map<string, string>} */
const onTheirWay = new Map();
/** For each uploader that was given a file. @type {Map<string, {wait: number, next: number}>} */
const retries = new Map();
/** @type {WeakSet<File>} */
const handedBack = new WeakSet();

export function watchFiles() {
  try {
    kept = JSON.parse(sessionStorage["knn-kept"]);
  } catch {
    // Nothing was kept, or storage is forbidden.
  }
  document.addEventListener("change", (event) => {
    if (event.target instanceof HTMLInputElement) catchFile(event, event.target.files);
  }, true);
  document.addEventListener("drop", (event) => catchFile(event, event.dataTransfer?.files), true);
  for (const { uploader, file } of window.knnEarlyFiles?.splice(0) ?? []) {
    const inlet = inletAround(uploader);
    if (inlet) remember(inlet, file);
  }
  onReconnect(() => retries.clear());
  setInterval(handBack, LOOK_MS);
}

/** @param {CourierData} data */
export function keep(data) {
  if (kept && kept.visitor !== data.visitor && !data.restored) {
    if (restoringFor !== data.visitor) tellFirst("restore", kept.snapshot);
    restoringFor = data.visitor;
    server = undefined;
    return;
  }
  server = data;
  kept = { visitor: data.visitor, snapshot: data.snapshot };
  try {
    sessionStorage["knn-kept"] = JSON.stringify(kept);
  } catch {
    // Storage is full or forbidden. The copy in memory still serves for an outage.
  }
  forgetUnused();
  handBack();
}

/** @param {EventTarget | null} element */
function inletAround(element) {
  return keyAround(element, "inlet-")?.slice("inlet-".length);
}

/**
 * Sees a file on its way into an uploader. One that is too large goes no further, and the page says why.
 * @param {Event} event
 * @param {FileList | null | undefined} files
 */
function catchFile(event, files) {
  const inlet = inletAround(event.target);
  const file = files?.[0];
  if (!inlet || !file || handedBack.has(file)) return;
  if (server && file.size > server.limit) {
    tell("too large", { inlet, name: file.name, size: file.size });
    if (event.type === "change") event.stopPropagation(); // a drop must go on, or the uploader would stay lit
  } else {
    postpone(inlet);
    remember(inlet, file);
  }
}

/**
 * @param {string} inlet
 * @param {File} file
 */
async function remember(inlet, file) {
  const bytes = await file.arrayBuffer();
  const checksum = checksumOf(bytes);
  onTheirWay.set(inlet, checksum);
  await storeFile(checksum, bytes);
  forgetUnused();
}

function forgetUnused() {
  if (!server) return;
  for (const [inlet, checksum] of onTheirWay) {
    if (server.checksums.includes(checksum)) onTheirWay.delete(inlet);
  }
  keepOnly([...server.checksums, ...onTheirWay.values()]);
}

/** @param {string} inlet */
function postpone(inlet) {
  const wait = Math.min(1.5 * (retries.get(inlet)?.wait ?? 0) || FIRST_WAIT_MS, LONGEST_WAIT_MS);
  retries.set(inlet, { wait, next: performance.now() + wait });
}

/** Gives each missing file to its uploader, so that it meets the same limits as any other. A failure is tried again. */
function handBack() {
  for (const [inlet, file] of Object.entries(server?.missing ?? {})) {
    const uploader = document.querySelector(`.st-key-inlet-${inlet}`);
    const input = uploader?.querySelector("input[type=file]:enabled");
    if (!(input instanceof HTMLInputElement) || !isConnected()) continue;
    const retry = retries.get(inlet);
    const isUploading = uploader?.querySelector("[data-testid=stFileChip]:not([aria-invalid])");
    if (retry && (isUploading || performance.now() < retry.next)) continue;
    postpone(inlet);
    give(input, file);
  }
}

/**
 * @param {HTMLInputElement} input
 * @param {KeptFile} file
 */
async function give(input, { checksum, name }) {
  const bytes = await fetchFile(checksum);
  if (!bytes) {
    tell("lost", checksum);
    return;
  }
  const transfer = new DataTransfer();
  transfer.items.add(new File([bytes], name));
  input.files = transfer.files;
  handedBack.add(input.files[0]);
  input.dispatchEvent(new Event("change", { bubbles: true }));
}
