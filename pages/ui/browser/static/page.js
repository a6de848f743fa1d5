// What the scripts need to know about the page that Streamlit draws. They read it, and never change it.

const RERUN_REQUEST = 90; // the first byte of such a message in Streamlit's protocol

/**
 * An element of a component's own HTML.
 * @param {Element} parent
 * @param {string} selector
 * @returns {any}
 */
export function part(parent, selector) {
  return parent.querySelector(selector);
}

/** @returns {HTMLElement} */
function app() {
  return part(document.body, "[data-testid=stApp]");
}

export function isConnected() {
  return app().dataset.testConnectionState === "CONNECTED";
}

export function isIdle() {
  return isConnected() && app().dataset.testScriptState === "notRunning";
}

/** @param {() => void} listener */
export function onReconnect(listener) {
  new MutationObserver(() => isConnected() && listener()).observe(app(), {
    attributeFilter: ["data-test-connection-state"],
  });
}

/**
 * The listener is called once the visitor has pressed Stop and the rerun has ended.
 * @param {() => void} listener
 */
export function onStop(listener) {
  let isStopping = false;
  new MutationObserver(() => {
    if (app().dataset.testScriptState === "stopRequested") isStopping = true;
    if (isStopping && isIdle()) {
      isStopping = false;
      listener();
    }
  }).observe(app(), { attributeFilter: ["data-test-script-state"] });
}

/**
 * Streamlit shows nothing between a click on a widget and the server's reply, so only the socket can tell.
 * @param {() => void} listener
 */
export function onRerunRequest(listener) {
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (/** @type {Parameters<typeof send>[0]} */ message) {
    send.call(this, message);
    if (message instanceof Uint8Array && message[0] === RERUN_REQUEST) listener();
  };
}

/**
 * The key of the nearest widget or container around an element, among those whose key starts with `prefix`.
 * @param {EventTarget | null} element
 * @param {string} prefix
 */
export function keyAround(element, prefix) {
  const start = `st-key-${prefix}`;
  const keyed = element instanceof Element ? element.closest(`[class*="${start}"]`) : null;
  const name = [...(keyed?.classList ?? [])].find((name) => name.startsWith(start));
  return name?.slice("st-key-".length);
}

/** The class that the next drawn point gets. */
export function chosenPen() {
  return document.querySelector("[class*=st-key-pen] [aria-checked=true]")?.textContent ?? null;
}
