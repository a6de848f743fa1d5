// Strokes appear at once, and the server hears of each when it ends.

export default function ({ data, parentElement, setTriggerValue }) {
  const pad = parentElement.querySelector(".knn-pad"), ink = pad.firstChild;
  // The server may be a stroke behind. An empty drawing has been cleared.
  const isBehind = data.path && pad.sent?.includes(data.path) && pad.sent.at(-1) !== data.path;
  if (!pad.isDrawing && !isBehind) {
    ink.setAttribute("d", data.path);
    pad.sent = [];
  }
  const spot = ({ clientX, clientY }) => {
    const { left, top, width } = pad.getBoundingClientRect();
    return [clientX - left, clientY - top].map((along) => Math.min(Math.max(Math.round(along / width * 100), 0), 99));
  };
  const extend = (step) => ink.setAttribute("d", ink.getAttribute("d") + step);
  pad.onpointerdown = (event) => {
    pad.setPointerCapture(event.pointerId);
    [pad.isDrawing, pad.last] = [true, spot(event)];
    extend(`M${pad.last}L${pad.last}`);
  };
  pad.onpointermove = (event) => {
    const [x, y] = spot(event);
    if (pad.isDrawing && Math.hypot(x - pad.last[0], y - pad.last[1]) > 2) extend(`L${(pad.last = [x, y])}`);
  };
  pad.onpointerup = pad.onpointercancel = () => {
    pad.isDrawing = false;
    pad.sent.push(ink.getAttribute("d"));
    setTriggerValue("drawn", pad.sent.at(-1));
  };
}
