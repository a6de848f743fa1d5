// Files that outlive a reload, but not the tab. IndexedDB has the room, but every tab can read it and it stays on
// the disk, so what goes there is encrypted with a key that lives in this tab's sessionStorage alone.

const WEEK = 7 * 24 * 3600 * 1000;
const toText = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
const fromText = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
const random = (count) => crypto.getRandomValues(new Uint8Array(count));

async function inDatabase(use) {
  const opening = indexedDB.open("knn-lab");
  opening.onupgradeneeded = () => opening.result.createObjectStore("files");
  await new Promise((resolve, reject) => Object.assign(opening, { onsuccess: resolve, onerror: reject }));
  const transaction = opening.result.transaction("files", "readwrite");
  const request = use(transaction.objectStore("files"));
  await new Promise((resolve, reject) => Object.assign(transaction, { oncomplete: resolve, onabort: reject }));
  opening.result.close();
  return request.result;
}

const cipherKey = (text) => crypto.subtle.importKey("raw", fromText(text), "AES-GCM", false, ["encrypt", "decrypt"]);

// Each returns or takes a ticket, which is what sessionStorage holds.
async function deposit(bytes) {
  if (!crypto.subtle) return { plain: toText(new Uint8Array(bytes)) }; // over plain http only small files fit
  const ticket = { key: toText(random(32)), iv: toText(random(12)), id: [Date.now(), toText(random(12))] };
  const sealed = await crypto.subtle.encrypt({ name: "AES-GCM", iv: fromText(ticket.iv) }, await cipherKey(ticket.key), bytes);
  await inDatabase((files) => {
    files.delete(IDBKeyRange.upperBound([Date.now() - WEEK])); // what closed tabs left behind, unreadable
    return files.put(sealed, ticket.id);
  });
  return ticket;
}

async function withdraw(ticket) {
  if (!ticket.id) return fromText(ticket.plain);
  const sealed = await inDatabase((files) => files.get(ticket.id));
  return crypto.subtle.decrypt({ name: "AES-GCM", iv: fromText(ticket.iv) }, await cipherKey(ticket.key), sealed);
}

// Storage can be full or forbidden. The copy in memory then still serves for an outage, if not for a reload.
const vault = {
  inMemory: new Map(),

  async put(digest, bytes) {
    this.inMemory.set(digest, bytes);
    try {
      if (!sessionStorage[`knn-file-${digest}`]) sessionStorage[`knn-file-${digest}`] = JSON.stringify(await deposit(await bytes));
    } catch {}
  },

  async get(digest) {
    try {
      if (!this.inMemory.has(digest)) this.inMemory.set(digest, withdraw(JSON.parse(sessionStorage[`knn-file-${digest}`])));
      return await this.inMemory.get(digest);
    } catch {
      this.inMemory.delete(digest);
      return null;
    }
  },

  keepOnly(digests) {
    for (const digest of this.inMemory.keys()) if (!digests.includes(digest)) this.inMemory.delete(digest);
    for (const name of Object.keys(sessionStorage).filter((name) => name.startsWith("knn-file-"))) {
      if (digests.includes(name.slice("knn-file-".length))) continue;
      const { id } = JSON.parse(sessionStorage[name]);
      sessionStorage.removeItem(name);
      if (id) inDatabase((files) => files.delete(id)).catch(() => {});
    }
  },
};
