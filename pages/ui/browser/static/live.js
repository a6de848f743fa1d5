// While K's slider is dragged, show the frame that Python sent for each K. Nothing is computed here.

const QUIET_MS = 700, RETRY_MS = 1500;
const slider = () => document.querySelector('input[type=range][aria-label="K"]');

// React keeps these text nodes, so only their words may change.
function rewrite(element, words) {
  const text = element && document.createTreeWalker(element, NodeFilter.SHOW_TEXT).nextNode();
  if (text && text.nodeValue !== words) text.nodeValue = words;
}

function show(live, k) {
  const frame = live.frames[k];
  if (!frame) return;
  live.shown = k;
  document.querySelectorAll(".st-key-headline [data-testid=stMetric]").forEach((metric, place) => {
    const [value, detail] = frame.headline[place] ?? [];
    if (value) rewrite(metric.querySelector("[data-testid=stMetricValue]"), value);
    if (detail) rewrite(metric.querySelector("[data-testid=stMetricDeltaDescription]"), detail);
  });
  document.body.classList.toggle("knn-ahead", k !== live.data.k);
  const draw = (key) => document.querySelector(`.st-key-chart-${key} .knn-chart`)?.showPart?.(frame.charts[key]);
  const [picture, ...others] = Object.keys(frame.charts);
  draw(picture);
  setTimeout(() => live.frames[live.shown] === frame && others.forEach(draw)); // once the picture is painted
}

// Watches only while the slider is held or has the focus, and until the server has caught up.
function follow(live) {
  if (live.following) return;
  live.following = true;
  const look = () => {
    const input = slider(), k = Math.min(Number(input?.value), live.data.mostK);
    const isHeld = live.pressed || document.activeElement === input;
    if (live.ask && k !== live.shown) show(live, k);
    live.following = Boolean(live.ask && input && (isHeld || live.shown !== live.data.k));
    if (live.following) requestAnimationFrame(look);
  };
  look();
}

// The batch that the slider is in comes first.
function askForMore(live, wait) {
  clearTimeout(live.timer);
  live.timer = setTimeout(() => {
    const { name, lastSent, batch } = live.data, now = (Number(slider()?.value) || live.data.k) - 0.5;
    const missing = Array.from({ length: Math.ceil(lastSent / batch) }, (_, number) => number)
      .filter((number) => !live.frames[number * batch + 1])
      .sort((a, b) => Math.abs((a + 0.5) * batch - now) - Math.abs((b + 0.5) * batch - now));
    document.body.dataset.liveK = Object.keys(live.frames).length;
    if (!missing.length || !live.ask) return;
    const isIdle = document.querySelector("[data-testid=stApp]").dataset.testScriptState === "notRunning";
    if (isIdle && !document.hidden) live.ask({ name, number: missing[0], ticket: ++live.ticket });
    askForMore(live, isIdle ? RETRY_MS : 50);
  }, wait);
}

function start() {
  const live = { ticket: 0, frames: {} };
  for (const type of ["pointerdown", "focusin"]) {
    addEventListener(type, (event) => {
      if (!event.target.closest?.("[data-testid=stSlider]")?.contains(slider())) return;
      live.pressed ||= type === "pointerdown";
      follow(live);
    }, true);
  }
  for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => { live.pressed = false; }, true);
  addEventListener("popstate", () => askForMore(live, QUIET_MS)); // a request on the heels of Back would cancel it
  return live;
}

export default function ({ data, setTriggerValue }) {
  const live = (window.knnLive ??= start());
  if (live.data?.name !== data.name) live.frames = {};
  const frames = data.answer?.frames;
  if (frames) Object.assign(live.frames, JSON.parse(frames));
  const ask = (wants) => setTriggerValue("wants", wants);
  const hasMoved = live.data?.k !== data.k || live.data?.name !== data.name;
  Object.assign(live, { data, ask });
  if (hasMoved) live.shown = data.k;
  document.body.classList.toggle("knn-ahead", live.shown !== data.k);
  document.body.dataset.liveK = Object.keys(live.frames).length;
  askForMore(live, frames ? 0 : QUIET_MS);
  return () => {
    if (live.ask === ask) live.ask = null;
  };
}
