// The hottest loops by threads.

import { addCursor } from "./cursor.js";
import { largest, threeDigits } from "./data.js";
import { addressOf, chooser, loopLink, make, note } from "./dom.js";
import { axisTicks, bandText, endsOf } from "./spread.js";
/** @import { Bands, RunPlots } from "./data.js" */

/** @type {(keyof Bands)[]} */
const BAND_KEYS = ["most", "mean", "least"];

/**
 * @param {RunPlots} plots
 * @param {keyof Bands} band
 * @param {boolean} isScaleShared
 */
function heatRows({ heatMap, threads: axis }, band, isScaleShared) {
  const tops = heatMap.map(({ threads }) => largest(threads.most ?? threads.mean));
  const map = make("div", { class: "heat", style: `--count:${axis.labels.length}` });
  map.append(
    make("span"),
    make("span"),
    make("span", { class: "number note" }, axis.unit === "s" ? "Max (s)" : "Max"),
  );
  const marks = heatMap.map(({ name, loop, threads }, row) => {
    const top = isScaleShared ? largest(tops) : tops[row];
    const cells = (threads[band] ?? threads.mean).map((time, index) => {
      const tip = `${name}\n${bandText(axis, threads, index)}`;
      const cell = make("i", { style: `--heat:${top && time / top}`, "data-tip": tip });
      if (loop !== null) cell.onclick = () => (location.hash = addressOf(loop));
      return cell;
    });
    const label = loopLink(name, loop);
    label.title = name;
    label.tabIndex = -1;
    const most = make("span", { class: "number" }, threeDigits(tops[row]));
    map.append(label, make("div", { class: "cells" }, ...cells), most);
    return cells;
  });
  map.append(make("span"), axisTicks(endsOf(axis)));
  addCursor(map, marks);
  return map;
}

/**
 * @param {HTMLElement} figure
 * @param {RunPlots} plots
 */
export function drawHeatMap(figure, plots) {
  if (plots.heatMap.length === 0) return figure.append(note("This run has no samples."));
  const place = make("div");
  const choices = { band: 0, scale: 0 };
  const draw = () =>
    place.replaceChildren(heatRows(plots, BAND_KEYS[choices.band], choices.scale === 1));
  const choose = (/** @type {keyof choices} */ name) => (/** @type {number} */ index) => {
    choices[name] = index;
    draw();
  };
  const tools = make(
    "div",
    { class: "tools" },
    make("span", { class: "ramp" }, "0", make("i")),
    chooser("up to the most in", ["its row", "all rows"], 0, choose("scale")),
    plots.threads.isGrouped
      ? chooser("A cell is its group's", ["largest", "mean", "smallest"], 0, choose("band"))
      : null,
  );
  const what = plots.threads.unit === "s" ? "Time" : "Samples";
  const caption = `${what} on each thread, for the loops and functions that hold one longest.`;
  figure.append(tools, place, note(`${caption} ${plots.threads.note}`));
  draw();
}
