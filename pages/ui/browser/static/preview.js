// plotly.js takes about a second to start. Until then, the regions and their points are shown without axes.

function preview(plot, data) {
  const { images: [regions] = [] } = JSON.parse(data.layout);
  plot.replaceChildren();
  if (!regions || data.zoom) return;
  const add = (parent, tag, attributes) => {
    const element = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return element;
  };
  const svg = add(plot, "svg", { class: "knn-preview", viewBox: "0 0 1 1", preserveAspectRatio: "none" });
  add(svg, "image", { href: regions.source, width: 1, height: 1, preserveAspectRatio: "none" });
  for (const { x, y, marker } of data.traces.map((json) => JSON.parse(json))) {
    if (typeof marker?.color !== "string") continue;
    const dot = (_, at) => `M${(x[at] - regions.x) / regions.sizex},${(regions.y - y[at]) / regions.sizey}h0`;
    add(svg, "path", { d: x[0] === null ? "" : x.map(dot).join(""), stroke: marker.color });
  }
}
