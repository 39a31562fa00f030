// All that is known of one function or loop.

import { columnOf, data, gridNamed, largest, textAt, valueAt } from "./data.js";
import { findAll, loopLink, make, note, numberCell } from "./dom.js";
import { assemblyListing, sourceListing } from "./listing.js";
import { spreadChart } from "./spread.js";
/** @import { ByLoop, Column, GridData, RunPlots } from "./data.js" */

const KEY_FIGURES = [
  ["coverage", "Coverage (%)"],
  ["max_time", "Max over threads (s)"],
  ["library_time", "In libraries (s)"],
  ["threads", "Threads"],
  ["imbalance", "Imbalance"],
];

/**
 * @param {ByLoop} table with one row for each loop
 * @param {string} key
 * @param {number | null} loop
 */
function factOf(table, key, loop) {
  return textAt(columnOf(table, key), table.ids.indexOf(loop ?? -1));
}

/**
 * Null if it has no contents.
 * @param {string} title
 * @param {Node[]} contents
 */
function part(title, contents) {
  if (contents.length === 0) return null;
  return make("section", { "aria-label": title }, make("h3", {}, title), ...contents);
}

/**
 * Leaves out what is unknown.
 * @param {string} style
 * @param {[string, Column | undefined][]} columns each with its title
 * @param {number} row
 */
function figureList(style, columns, row) {
  const known = columns.filter(([, column]) => textAt(column, row));
  const entries = known.map(([title, column]) => {
    const term = make("dt", { "data-tip": column?.definition ?? null, tabindex: 0 }, title);
    const text = textAt(column, row);
    const isNil = text === "0" || text === "no";
    return make("div", { class: isNil ? "faint" : null }, term, make("dd", {}, text));
  });
  return entries.length > 0 ? [make("dl", { class: style }, ...entries)] : [];
}

/**
 * Lines break between flags, and not after their hyphens.
 * @param {string} options
 */
function flagList(options) {
  const flags = options.split(" ").flatMap((flag) => [make("span", {}, flag), " "]);
  return make("p", { class: "note flags" }, ...flags);
}

/**
 * @param {number} loop
 * @param {number} run
 */
function adviceFor(loop, run) {
  const items = findAll(`#findings li[data-run="${run}"][data-loops~="${loop}"]`);
  const copies = items.map((item) => item.cloneNode(true));
  return copies.length > 0 ? [make("ol", { class: "findings" }, ...copies)] : [];
}

/**
 * @param {GridData} loops
 * @param {number[]} rows
 * @param {number} shownRow
 * @param {number} run
 */
function relatedTable(loops, rows, shownRow, run) {
  const coverage = columnOf(loops, "coverage", run);
  const top = largest(rows.map((row) => valueAt(coverage, row) ?? 0));
  const lines = rows.map((row) => {
    const loop = loops.links[row];
    const name = textAt(loops.columns[0], row);
    return make(
      "tr",
      { "aria-current": row === shownRow },
      make("td", {}, loopLink(name, row === shownRow ? null : loop)),
      make("td", {}, factOf(data.quality, "version", loop)),
      numberCell(factOf(data.quality, "vector_bits", loop)),
      numberCell(textAt(coverage, row), (valueAt(coverage, row) ?? 0) / top),
    );
  });
  const titles = ["Loop", "Version", "Vector bits", "Coverage (%)"].map((title, index) =>
    make("th", { class: index > 1 ? "number" : null }, title),
  );
  const head = make("thead", {}, make("tr", {}, ...titles));
  const table = make("table", {}, head, make("tbody", {}, ...lines));
  return [make("div", { class: "scroll related" }, table)];
}

/**
 * The rows of the machine-code loops that were made from the same source loop.
 * @param {GridData} loops
 * @param {number} loop
 */
function versionRows(loops, loop) {
  const source = factOf(data.places, "source_loop_id", loop);
  const column = columnOf(data.places, "source_loop_id");
  const ids = new Set(data.places.ids.filter((_, row) => source && textAt(column, row) === source));
  return loops.links.flatMap((id, row) => (id !== null && ids.has(id) ? [row] : []));
}

/**
 * The rows below one that have time of their own, the largest first.
 * @param {GridData} loops
 * @param {number} outer
 * @param {number} run
 */
function innerRows(loops, outer, run) {
  const coverage = columnOf(loops, "coverage", run);
  const rows = [];
  for (let row = outer + 1; loops.depths[row] > loops.depths[outer]; ++row) {
    if (valueAt(coverage, row)) rows.push(row);
  }
  return rows.sort((a, b) => (valueAt(coverage, b) ?? 0) - (valueAt(coverage, a) ?? 0));
}

/**
 * @param {GridData} loops
 * @param {number} row
 * @param {number} loop
 */
function whereabouts(loops, row, loop) {
  const line = make("p", { class: "note" }, factOf(data.places, "file", loop));
  for (let above = row, depth = loops.depths[row]; depth > 0; --above) {
    if (loops.depths[above] >= depth) continue;
    depth = loops.depths[above];
    const name = depth === 0 ? textAt(loops.columns[0], above) : `Loop ${loops.links[above]}`;
    line.prepend(loopLink(name, loops.links[above]), " › ");
  }
  return line;
}

/**
 * @param {number} loop
 * @param {RunPlots} plots
 */
function listingsAndSpreads(loop, plots) {
  if (data.omitted.includes(loop)) {
    const why =
      "To stay small, the page holds listings and threads only for the loops with the most " +
      `time. This one's are in: nestprof report ${data.profile} --loop ${loop}`;
    return [make("p", { class: "notice" }, why)];
  }
  const file = factOf(data.places, "file", loop);
  const spread = plots.spreads.find((each) => each.loop === loop);
  const chart = (/** @type {"threads" | "ranks"} */ axis) =>
    spread && plots[axis].labels.length > 1 ? [spreadChart(plots[axis], spread[axis])] : [];
  return [
    part("Source", sourceListing(loop, plots.run, file)),
    make(
      "div",
      { class: "pair" },
      part("Threads", chart("threads")),
      part("Ranks", chart("ranks")),
    ),
    part("Assembly", assemblyListing(loop, plots.run, file)),
  ];
}

/**
 * @param {number} loop
 * @param {RunPlots} plots
 * @returns {{title: string, body: HTMLElement}}
 */
export function describeLoop(loop, plots) {
  const { run } = plots;
  const loops = gridNamed("loops");
  const row = loops?.links.indexOf(loop) ?? -1;
  if (!loops || row < 0) {
    const why = "It is not in this page: it did not run, or it is among the rows left out.";
    return { title: `Loop ${loop}`, body: note(why) };
  }
  const figures = KEY_FIGURES.map(
    ([key, title]) => /** @type {[string, Column]} */ ([title, columnOf(loops, key, run)]),
  );
  const quality = data.quality.columns.map(
    (column) => /** @type {[string, Column]} */ ([column.title, column]),
  );
  const versions = versionRows(loops, loop);
  const inner = innerRows(loops, row, run);
  const options = factOf(data.places, "options", loops.links[loops.depths.lastIndexOf(0, row)]);
  const main = make(
    "div",
    {},
    part("Advice", adviceFor(loop, run)),
    part("Loops inside", inner.length > 0 ? relatedTable(loops, inner, row, run) : []),
    part("Versions", versions.length > 1 ? relatedTable(loops, versions, row, run) : []),
    ...listingsAndSpreads(loop, plots),
  );
  const side = make(
    "div",
    {},
    part("Machine code", figureList("quality", quality, data.quality.ids.indexOf(loop))),
    part("Compiled with", options ? [flagList(options)] : []),
  );
  const body = make(
    "div",
    {},
    whereabouts(loops, row, loop),
    ...figureList("figures", figures, row),
    make("div", { class: "sides" }, main, side),
  );
  return { title: textAt(loops.columns[0], row), body };
}
