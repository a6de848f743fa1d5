// Keeps the visitor's choices and files in this tab, and hands them to a server that does not have them.

function start() {
  const keeper = { vault, offered: {}, asked: new Set(), kept: null };
  try {
    keeper.kept = JSON.parse(sessionStorage["knn-kept"]);
  } catch {}

  // Files are caught on their way into an uploader. One that is too large would never reach the server.
  const catchFile = (event) => {
    const inlet = event.target.closest?.("[class*=st-key-inlet-]")?.className.match(/st-key-inlet-(\w+)/)[1];
    const file = (event.dataTransfer ?? event.target).files?.[0];
    if (!inlet || !file || file.isRestored) return;
    if (file.size > keeper.data.limit) keeper.tell({ kind: "too large", inlet, name: file.name, size: file.size });
    else keeper.offered[inlet] = { name: file.name, size: file.size, bytes: file.arrayBuffer() };
  };
  for (const type of ["change", "drop"]) document.addEventListener(type, catchFile, true);

  const app = document.querySelector("[data-testid=stApp]");
  new MutationObserver((changes) => {
    if (app.dataset.testConnectionState !== "CONNECTED") return keeper.asked.clear();
    // An idle page does not rerun when it reconnects, so it would not learn that the server has forgotten it.
    if (changes.some((change) => change.attributeName.includes("connection"))) return keeper.tell({ kind: "wake" });
    if (app.dataset.testScriptState === "stopRequested") keeper.stopping = true;
    if (app.dataset.testScriptState !== "notRunning") return;
    if (keeper.stopping) keeper.tell({ kind: "stop" });
    keeper.stopping = false;
    handBack(keeper);
  }).observe(app, { attributeFilter: ["data-test-connection-state", "data-test-script-state"] });
  return keeper;
}

// Through the uploaders, so that a restored file meets the same limits as any other.
function handBack(keeper) {
  const { visitor, missing } = keeper.data;
  for (const [inlet, { digest, name }] of Object.entries(missing)) {
    const request = `${visitor} ${digest}`;
    if (keeper.asked.has(request)) continue;
    keeper.asked.add(request);
    keeper.vault.get(digest).then(async (bytes) => {
      if (!bytes) return keeper.tell({ kind: "lost", inlet });
      const input = await drawnInput(inlet);
      if (!input) return keeper.asked.delete(request); // it is on another page
      const transfer = new DataTransfer();
      transfer.items.add(new File([bytes], name));
      input.files = transfer.files;
      input.files[0].isRestored = true;
      input.dispatchEvent(new Event("change", { bubbles: true }));
    });
  }
}

async function drawnInput(inlet) {
  const frame = () => document.querySelector(`.st-key-inlet-${inlet}`);
  const input = () => frame()?.querySelector("input[type=file]:enabled");
  for (let tries = 0; tries < 200 && !input() && (frame() || tries < 10); tries++) {
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  return input();
}

export default function ({ data, setTriggerValue }) {
  const keeper = (window.knnKeeper ??= start());
  Object.assign(keeper, { data, tell: (news) => setTriggerValue("news", news) });

  if (keeper.kept && keeper.kept.visitor !== data.visitor && !data.restored) {
    if (!keeper.asked.has(data.visitor)) keeper.tell({ kind: "restore", snapshot: keeper.kept.snapshot });
    keeper.asked.add(data.visitor);
    return;
  }
  keeper.kept = { visitor: data.visitor, snapshot: data.snapshot };
  for (const [inlet, { name, size, bytes }] of Object.entries(keeper.offered)) {
    const file = data.files.find((file) => file.name === name && file.size === size && !keeper.vault.inMemory.has(file.digest));
    if (!file) continue;
    keeper.vault.put(file.digest, bytes);
    delete keeper.offered[inlet];
  }
  try {
    sessionStorage["knn-kept"] = JSON.stringify(keeper.kept);
    keeper.vault.keepOnly(data.files.map((file) => file.digest));
  } catch {} // storage is forbidden
  handBack(keeper);
}
