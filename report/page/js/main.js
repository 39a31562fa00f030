// Brings the page to life, and keeps it in step with the address bar.

import { drawActivity } from "./activity.js";
import { data, gridNamed } from "./data.js";
import { describeLoop } from "./detail.js";
import { addressOf, button, chooser, findAll, make, targetOf } from "./dom.js";
import { drawFlameGraph } from "./flame_graph.js";
import { Grid } from "./grid.js";
import { drawHeatMap } from "./heat_map.js";
import { showHottestLines, tieListings } from "./listing.js";
import { startTooltips } from "./tooltip.js";
/** @import { RunPlots } from "./data.js" */

/** @type {Record<string, (figure: HTMLElement, plots: RunPlots) => void>} */
const PLOTS = { "heat-map": drawHeatMap, "flame-graph": drawFlameGraph, activity: drawActivity };

const dialog = make("dialog", { "aria-labelledby": "loop-title" });
/** @type {Map<string, Grid>} */
const grids = new Map();
let chosenRun = data.runs.length - 1;

function runChooser() {
  if (data.runs.length < 2) return null;
  const names = data.runs.map(({ run }) => `run_${run}`);
  return chooser("Plots of", names, chosenRun, (index) => {
    chosenRun = index;
    for (const select of findAll(".bar select")) {
      /** @type {HTMLSelectElement} */ (select).selectedIndex = index;
    }
    showRun();
    followAddress();
  });
}

function showRun() {
  const plots = data.runs[chosenRun];
  for (const figure of findAll("[data-plot]")) {
    figure.replaceChildren();
    PLOTS[figure.dataset.plot ?? ""](figure, plots);
    if (data.runs.length > 1) figure.lastElementChild?.prepend(`run_${plots.run}. `);
  }
  for (const item of findAll("#findings li")) item.hidden = Number(item.dataset.run) !== plots.run;
}

function startGrids() {
  for (const place of findAll("[data-grid]")) {
    const grid = gridNamed(place.dataset.grid ?? "");
    const fold = place.closest("details");
    const start = () => {
      if (grid && fold?.open && !grids.has(grid.name)) grids.set(grid.name, new Grid(place, grid));
    };
    fold?.addEventListener("toggle", start);
    start();
  }
}

function loopInAddress() {
  const match = /^#loop=(\d+)$/.exec(location.hash);
  return match && data.runs.length > 0 ? Number(match[1]) : null;
}

function followAddress() {
  const loop = loopInAddress();
  if (loop === null) return dialog.close();
  const { title, body } = describeLoop(loop, data.runs[chosenRun]);
  const heading = make("h2", { id: "loop-title", tabindex: -1 }, title);
  const close = button("Close", () => dialog.close());
  const top = make("div", { class: "bar" }, heading, runChooser(), close);
  dialog.replaceChildren(make("div", {}, top, body));
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  showHottestLines(dialog);
  heading.focus();
  grids.get("loops")?.reveal(loop);
}

function startDialog() {
  document.body.append(dialog);
  tieListings(dialog);
  dialog.addEventListener("click", (event) => {
    if (event.target === dialog) dialog.close(); // on the backdrop
  });
  dialog.addEventListener("close", () => {
    if (!dialog.open && loopInAddress() !== null) history.pushState(null, "", "#");
  });
  addEventListener("hashchange", followAddress);
  if (data.opened !== null && !location.href.includes("#")) {
    history.replaceState(null, "", addressOf(data.opened));
  }
  followAddress();
}

function switchTheme() {
  const [dark] = /** @type {HTMLStyleElement[]} */ (findAll("#dark"));
  dark.media = matchMedia(dark.media).matches ? "not all" : "screen";
}

/** @param {KeyboardEvent} event */
function searchOnSlash(event) {
  if (event.key !== "/" || dialog.open || targetOf(event, "input")) return;
  event.preventDefault();
  const table = targetOf(event, "[data-grid]:has(input)") ?? document;
  findAll("input", table)[0]?.focus();
}

function startPage() {
  for (const element of findAll(".scripted")) element.hidden = false;
  findAll("#unscripted")[0].remove();
  const theme = button("Light / dark", switchTheme);
  findAll("nav")[0].append(make("span", { class: "settings" }, runChooser(), theme));
  startTooltips();
  startGrids();
  if (data.runs.length > 0) showRun();
  startDialog();
  document.addEventListener("keydown", searchOnSlash);
  document.getElementById(location.hash.slice(1))?.scrollIntoView();
}

startPage();
