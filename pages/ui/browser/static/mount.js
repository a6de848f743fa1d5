// The script of every component. The real ones are sent only once, and this hands the data over to them.

/** @param {Mount<unknown>} mount */
export default async function (mount) {
  if (!window.knn) await new Promise((resolve) => addEventListener("knn-ready", resolve, { once: true }));
  window.knn?.[mount.name.replace("knn_", "")](mount);
}
