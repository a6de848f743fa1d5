// Holds files that outlive a reload, but not the tab. A file is known by the checksum of its content.
//
// IndexedDB has the room, but every tab can read it and it stays on the disk. So a file is encrypted there, and its
// key is in a "ticket" that only this tab's sessionStorage holds.

/** @typedef {{id: [number, string], key: string, iv: string} | {id?: undefined, plain: string}} Ticket */

const WEEK_MS = 7 * 24 * 3600 * 1000;
const TICKET = "knn-file-";
const CRC_TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  for (let bit = 0; bit < 8; bit++) byte = byte & 1 ? 0xedb88320 ^ (byte >>> 1) : byte >>> 1;
  return byte;
});

/** Storage can be full or forbidden. These copies then still serve for an outage. @type {Map<string, ArrayBuffer>} */
const inMemory = new Map();
/** For each record that this tab needs, the function that gives up its claim. @type {Map<string, () => void>} */
const claims = new Map();

/**
 * The size and the CRC-32, as the server writes them. Browsers offer SHA-256 only over https.
 * @param {ArrayBuffer} content
 */
export function checksumOf(content) {
  const bytes = new Uint8Array(content);
  let crc = -1;
  for (let at = 0; at < bytes.length; at++) crc = CRC_TABLE[(crc ^ bytes[at]) & 255] ^ (crc >>> 8);
  return `${bytes.length}-${~crc >>> 0}`;
}

/**
 * @param {string} checksum
 * @param {ArrayBuffer} bytes
 */
export async function storeFile(checksum, bytes) {
  inMemory.set(checksum, bytes);
  try {
    if (!sessionStorage[TICKET + checksum]) sessionStorage[TICKET + checksum] = JSON.stringify(await deposit(bytes));
  } catch {
    // After a reload, the page will ask for the file again.
  }
}

/**
 * @param {string} checksum
 * @returns {Promise<ArrayBuffer | undefined>}
 */
export async function fetchFile(checksum) {
  try {
    if (!inMemory.has(checksum)) inMemory.set(checksum, await withdraw(JSON.parse(sessionStorage[TICKET + checksum])));
  } catch {
    keepOnly([...ticketed().filter((other) => other !== checksum), ...inMemory.keys()]); // its ticket is worthless
  }
  return inMemory.get(checksum);
}

/** @param {string[]} checksums */
export function keepOnly(checksums) {
  for (const checksum of inMemory.keys()) {
    if (!checksums.includes(checksum)) inMemory.delete(checksum);
  }
  for (const checksum of ticketed()) {
    const { id } = /** @type {Ticket} */ (JSON.parse(sessionStorage[TICKET + checksum]));
    if (checksums.includes(checksum)) {
      if (id) claim(id);
    } else {
      sessionStorage.removeItem(TICKET + checksum);
      if (id) discard(id);
    }
  }
}

/** The checksums of the files for which this tab has a ticket. */
function ticketed() {
  try {
    const names = Object.keys(sessionStorage).filter((name) => name.startsWith(TICKET));
    return names.map((name) => name.slice(TICKET.length));
  } catch {
    return []; // storage is forbidden
  }
}

/**
 * A duplicated tab has a copy of every ticket. Each tab holds a shared lock on the records that it needs.
 * @param {[number, string]} id
 */
function claim(id) {
  if (claims.has(String(id))) return;
  const givenUp = new Promise((resolve) => claims.set(String(id), () => resolve(null)));
  navigator.locks.request(String(id), { mode: "shared" }, () => givenUp);
}

/**
 * Deletes a record unless another tab needs it. This tab has already lost the key.
 * @param {[number, string]} id
 */
function discard(id) {
  claims.get(String(id))?.();
  claims.delete(String(id));
  setTimeout(() => navigator.locks.request(String(id), { ifAvailable: true }, async (lock) => {
    if (lock) await inDatabase((files) => files.delete(id));
  }), 100); // the lock is released a moment after it is given up
}

/**
 * @param {ArrayBuffer} bytes
 * @returns {Promise<Ticket>}
 */
async function deposit(bytes) {
  if (!crypto.subtle) return { plain: toText(new Uint8Array(bytes)) }; // over plain http, only small files fit
  /** @type {Ticket} */
  const ticket = { id: [Date.now(), randomText(12)], key: randomText(32), iv: randomText(12) };
  const sealed = await crypto.subtle.encrypt({ name: "AES-GCM", iv: fromText(ticket.iv) }, await keyOf(ticket), bytes);
  await inDatabase((files) => {
    files.delete(IDBKeyRange.upperBound([Date.now() - WEEK_MS])); // what closed tabs have left behind, unreadable
    return files.put(sealed, ticket.id);
  });
  return ticket;
}

/** @param {Ticket} ticket */
async function withdraw(ticket) {
  if (!ticket.id) return fromText(ticket.plain).buffer;
  const sealed = await inDatabase((files) => files.get(ticket.id));
  return crypto.subtle.decrypt({ name: "AES-GCM", iv: fromText(ticket.iv) }, await keyOf(ticket), sealed);
}

/** @param {(files: IDBObjectStore) => IDBRequest} use */
async function inDatabase(use) {
  const opening = indexedDB.open("knn-lab");
  opening.onupgradeneeded = () => opening.result.createObjectStore("files");
  await new Promise((onsuccess, onerror) => Object.assign(opening, { onsuccess, onerror }));
  const transaction = opening.result.transaction("files", "readwrite");
  const request = use(transaction.objectStore("files"));
  await new Promise((oncomplete, onabort) => Object.assign(transaction, { oncomplete, onabort }));
  opening.result.close();
  return request.result;
}

/** @param {{key: string}} ticket */
function keyOf(ticket) {
  return crypto.subtle.importKey("raw", fromText(ticket.key), "AES-GCM", false, ["encrypt", "decrypt"]);
}

/** @param {number} bytes */
function randomText(bytes) {
  return toText(crypto.getRandomValues(new Uint8Array(bytes)));
}

/** @param {Uint8Array} bytes */
function toText(bytes) {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

/** @param {string} text */
function fromText(text) {
  return Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
}
