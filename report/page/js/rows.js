// Which rows of a table are in view, and in which order, as it is folded, sorted and searched.

import { textAt, valueAt } from "./data.js";
/** @import { Column, GridData } from "./data.js" */

const MOST_ROWS_UNFOLDED = 40;
const collator = new Intl.Collator("en", { numeric: true });

export class Rows {
  /** @param {GridData} grid */
  constructor(grid) {
    this.grid = grid;
    /** @type {number[]} */
    this.roots = [];
    /** @type {number[][]} */
    this.children = grid.depths.map(() => []);
    /** @type {(number | undefined)[]} */
    this.parents = [];
    /** @type {number[]} */
    const path = [];
    grid.depths.forEach((depth, row) => {
      path[depth] = row;
      this.parents.push(path[depth - 1]);
      (this.children[path[depth - 1]] ?? this.roots).push(row);
    });
    /** @type {Set<number>} */
    this.folded = new Set(
      grid.depths.length > MOST_ROWS_UNFOLDED && grid.name === "loops" ? this.roots : [],
    );
    /** @type {Set<number> | null} the folds to return to after a search */
    this.foldedBeforeSearch = null;
    /** @type {Set<number> | null} the matches, with the rows above and below them */
    this.found = null;
    /** @type {Set<number>} */
    this.matches = new Set();
    /** @type {{column: Column, isFalling: boolean} | null} */
    this.order = null;
  }

  /** @returns {number[]} */
  visible() {
    const rows = [];
    const pending = this.#sorted(this.roots).reverse();
    for (let row = pending.pop(); row !== undefined; row = pending.pop()) {
      if (this.found && !this.found.has(row)) continue;
      rows.push(row);
      if (this.folded.has(row)) continue;
      for (const child of this.#sorted(this.children[row]).reverse()) pending.push(child);
    }
    return rows;
  }

  /** @param {number} row */
  isOpen(row) {
    return this.children[row].length > 0 && !this.folded.has(row);
  }

  /** @param {number} row */
  toggle(row) {
    if (!this.folded.delete(row)) this.folded.add(row);
  }

  /** @param {boolean} isFolded */
  foldAll(isFolded) {
    this.folded = new Set(isFolded ? this.roots : []);
  }

  /** @param {number} row */
  unfoldTo(row) {
    for (let above = this.parents[row]; above !== undefined; above = this.parents[above]) {
      this.folded.delete(above);
    }
  }

  /**
   * Numbers fall first and text rises first. A third call restores the table's own order.
   * @param {Column} column
   */
  sortBy(column) {
    const isFalling = column.values !== undefined;
    if (this.order?.column !== column) this.order = { column, isFalling };
    else this.order = this.order.isFalling === isFalling ? { column, isFalling: !isFalling } : null;
  }

  /**
   * A row matches if its text has every word. A tree's text is its first two columns.
   * @param {string} query
   */
  search(query) {
    const words = query.toLowerCase().split(/\s+/).filter(Boolean);
    this.folded = new Set((this.foldedBeforeSearch ??= this.folded));
    this.matches.clear();
    if (words.length === 0) {
      this.found = this.foldedBeforeSearch = null;
      return;
    }
    const { columns, depths, isTree } = this.grid;
    const searched = isTree ? columns.slice(0, 2) : columns.filter((column) => !column.values);
    const found = new Set();
    depths.forEach((_, row) => {
      const text = searched.map((column) => textAt(column, row).toLowerCase()).join(" ");
      if (words.every((word) => text.includes(word))) this.matches.add(row);
      if (this.matches.has(row) || found.has(this.parents[row])) found.add(row);
    });
    for (const row of this.matches) {
      this.unfoldTo(row);
      for (let above = this.parents[row]; above !== undefined; above = this.parents[above]) {
        found.add(above);
      }
    }
    this.found = found;
  }

  /**
   * What is unknown comes last either way.
   * @param {number[]} rows
   */
  #sorted(rows) {
    if (!this.order) return [...rows];
    const { column, isFalling } = this.order;
    /** @type {(a: number, b: number) => number} */
    const rising = column.values
      ? (a, b) => (valueAt(column, a) ?? 0) - (valueAt(column, b) ?? 0)
      : (a, b) => collator.compare(textAt(column, a), textAt(column, b));
    const isUnknown = (/** @type {number} */ row) => Number(textAt(column, row) === "");
    return [...rows].sort(
      (a, b) => isUnknown(a) - isUnknown(b) || (isFalling ? rising(b, a) : rising(a, b)),
    );
  }
}
