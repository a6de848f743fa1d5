// plotly.js takes about a second to start. Until then, the regions and their points are shown without axes.

/**
 * @param {Plot} plot
 * @param {ChartData} data
 */
export function preview(plot, data) {
  const layout = Object.assign({}, ...data.layouts.map((json) => JSON.parse(json)));
  const regions = layout.images?.[0];
  plot.replaceChildren();
  if (!regions || data.zoom) return;
  const svg = addShape(plot, "svg", { class: "knn-preview", viewBox: "0 0 1 1", preserveAspectRatio: "none" });
  addShape(svg, "image", { href: regions.source, width: "1", height: "1", preserveAspectRatio: "none" });
  for (const { x, y, marker } of data.traces.map((json) => JSON.parse(json))) {
    if (typeof marker?.color !== "string" || x[0] === null) continue;
    let dots = "";
    for (let at = 0; at < x.length; at++) {
      dots += `M${(x[at] - regions.x) / regions.sizex},${(regions.y - y[at]) / regions.sizey}h0`;
    }
    addShape(svg, "path", { d: dots, stroke: marker.color });
  }
}

/**
 * @param {Element} parent
 * @param {string} tag
 * @param {Record<string, string>} attributes
 */
function addShape(parent, tag, attributes) {
  const shape = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  return shape;
}
