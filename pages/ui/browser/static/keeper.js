// Keeps the visitor's choices and files in this tab, and hands them to a server that does not have them.

import { tell, tellFirst } from "./gestures.js";
import { isConnected, isIdle, keyAround, onReconnect } from "./page.js";
import { checksumOf, fetchFile, keepOnly, storeFile } from "./vault.js";

const LOOK_MS = 250;
const FIRST_WAIT_MS = 2000; // before a file is handed back again; the wait then grows
const LONGEST_WAIT_MS = 20000;

/** What the server said last. @type {CourierData | undefined} */
let server;
/** The choices, and the session that they came from. @type {{visitor: string, snapshot: unknown} | undefined} */
let kept;
let restoringFor = "";
/** The last file given to each uploader, until the server has it. @type {Record<string, KeptFile>} */
let onTheirWay = {};
let needsReload = false;
/** For each uploader that was given a file. @type {Map<string, {wait: number, next: number}>} */
const retries = new Map();
/** @type {WeakSet<File>} */
const handedBack = new WeakSet();

export function watchFiles() {
  try {
    const stored = JSON.parse(sessionStorage["knn-kept"]);
    kept = { visitor: stored.visitor, snapshot: stored.snapshot };
    onTheirWay = stored.onTheirWay ?? {};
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
  document.addEventListener("click", ({ target }) => { // the visitor cancels an upload
    if (!(target instanceof Element && target.closest("[data-testid=stFileChipDeleteBtn]"))) return;
    delete onTheirWay[inletAround(target) ?? ""];
    save();
  }, true);
  // Streamlit loads its code for uploading on first use. If that fails, the browser never tries again until a reload.
  addEventListener("vite:preloadError", () => (needsReload = true));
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
  save();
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
    remember(inlet, file);
  }
}

/**
 * @param {string} inlet
 * @param {File} file
 */
async function remember(inlet, file) {
  retries.delete(inlet);
  postpone(inlet);
  const bytes = await file.arrayBuffer();
  const checksum = checksumOf(bytes);
  onTheirWay[inlet] = { checksum, name: file.name };
  await storeFile(checksum, bytes);
  save();
}

/** Stores the choices, and forgets the files that are no longer used. */
function save() {
  if (!server) return;
  for (const [inlet, file] of Object.entries(onTheirWay)) {
    if (server.checksums.includes(file.checksum)) delete onTheirWay[inlet];
  }
  try {
    sessionStorage["knn-kept"] = JSON.stringify({ ...kept, onTheirWay });
  } catch {
    // Storage is full or forbidden. The copy in memory still serves for an outage.
  }
  keepOnly([...server.checksums, ...Object.values(onTheirWay).map((file) => file.checksum)]);
}

/** @param {string} inlet */
function postpone(inlet) {
  const wait = Math.min(1.5 * (retries.get(inlet)?.wait ?? 0) || FIRST_WAIT_MS, LONGEST_WAIT_MS);
  retries.set(inlet, { wait, next: performance.now() + wait });
}

/** Gives each missing file to its uploader, so that it meets the same limits as any other. A failure is tried again. */
function handBack() {
  const files = Object.entries(server ? { ...server.missing, ...onTheirWay } : {});
  if (needsReload && files.length && isIdle() && navigator.onLine) {
    needsReload = false;
    location.reload();
  }
  for (const [inlet, file] of files) {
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
    delete onTheirWay[inletAround(input) ?? ""];
    tell("lost", checksum);
    return;
  }
  const transfer = new DataTransfer();
  transfer.items.add(new File([bytes], name));
  input.files = transfer.files;
  handedBack.add(input.files[0]);
  input.dispatchEvent(new Event("change", { bubbles: true }));
}
