// Starts the scripts, and lists the function behind each component.

import { board, frames } from "./board.js";
import { hearFromServer, watchGestures } from "./gestures.js";
import { showSteps, takeOverHistory } from "./history.js";
import { keep, watchFiles } from "./keeper.js";
import { pad } from "./pad.js";
import { player } from "./player.js";
import { drawChart } from "./plots.js";
import { part } from "./page.js";
import { watchSlider } from "./slider.js";

/** @param {Mount<CourierData>} mount */
function courier(mount) {
  hearFromServer(mount);
  keep(mount.data);
}

/** @param {Mount<ChartData>} mount */
function chart({ data, parentElement }) {
  drawChart(part(parentElement, ".knn-chart"), data);
}

export default function () {
  if (window.knn) return;
  takeOverHistory();
  watchSlider();
  watchGestures();
  watchFiles();
  window.knn = { board, chart, courier, frames, history: showSteps, pad, player };
  dispatchEvent(new Event("knn-ready"));
}
