// Reads Streamlit's K slider, which tells the server nothing until it is let go.

import { keyAround } from "./page.js";

/** While the slider is held: the pointer's last event, and the slider. @type {{at: PointerEvent, key?: string}?} */
let drag = null;
let wasLastUsed = false;
/** @type {MutationObserver | undefined} */
let observer;

function sliderInput() {
  return document.querySelector(".st-key-pinned input[type=range]");
}

export function kSlider() {
  const input = sliderInput();
  const key = keyAround(input, "k");
  const k = Number(input?.getAttribute("aria-valuetext"));
  return key && k ? { key, k } : null;
}

export function isKHeld() {
  return drag !== null;
}

/** Whether the visitor's last action was on the slider. */
export function wasKLastUsed() {
  return wasLastUsed;
}

/** A "knn-slider" event is sent at every step of a drag, at its end, and when the server replaces the slider. */
export function watchSlider() {
  for (const type of ["pointerdown", "keydown", "change"]) {
    addEventListener(type, (event) => (wasLastUsed = Boolean(keyAround(event.target, "pinned"))), true);
  }
  addEventListener("pointerdown", (at) => {
    if (at.target instanceof Element && at.target.closest(".st-key-pinned [data-orientation]")) {
      drag = { at, key: kSlider()?.key };
    }
  }, true);
  addEventListener("pointermove", (at) => drag && (drag.at = at), true);
  for (const type of ["pointerup", "pointercancel"]) {
    addEventListener(type, () => {
      drag = null;
      announce();
    }, true);
  }
}

/** The sidebar may have been drawn anew, so this is repeated after each rerun. */
export function observeSlider() {
  observer ??= new MutationObserver(() => {
    continueDrag();
    keepFocus();
    announce();
  });
  observer.disconnect();
  const options = { subtree: true, childList: true, attributeFilter: ["aria-valuetext"] };
  observer.observe(document.querySelector(".st-key-pinned") ?? document.body, options);
}

function announce() {
  dispatchEvent(new Event("knn-slider"));
}

/** The keyboard stays with the slider when a late answer replaces it. */
function keepFocus() {
  const input = sliderInput();
  const hasLostFocus = document.activeElement === document.body || keyAround(document.activeElement, "pinned");
  const isOtherInput = document.activeElement !== input && !document.activeElement?.matches("button");
  if (wasLastUsed && hasLostFocus && isOtherInput && input instanceof HTMLElement) input.focus();
}

/** A late answer can replace the slider while it is held. The new one is then pressed where the pointer is. */
function continueDrag() {
  const key = kSlider()?.key;
  if (!drag || !key || key === drag.key) return;
  const { pointerId, pointerType, clientX, clientY } = drag.at;
  const press = new PointerEvent("pointerdown", { bubbles: true, pointerId, pointerType, clientX, clientY });
  sliderInput()?.closest("[data-orientation]")?.dispatchEvent(press);
}
