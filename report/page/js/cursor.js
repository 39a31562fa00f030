// Makes a plot one stop of the Tab key, with the arrow keys moving among its marks.

/**
 * The mark that lies most nearly above or below another.
 * @param {HTMLElement[]} marks
 * @param {HTMLElement} from
 */
function nearestTo(marks, from) {
  const x = from.getBoundingClientRect().left + 1;
  return marks.find((mark) => mark.getBoundingClientRect().right > x) ?? marks.at(-1);
}

/**
 * @param {HTMLElement} plot
 * @param {HTMLElement[][]} rows from the top, each from the left
 */
export function addCursor(plot, rows) {
  const marks = rows.flat();
  if (marks.length === 0) return;
  for (const mark of marks) {
    mark.tabIndex = -1;
    mark.setAttribute("role", mark.onclick ? "button" : "img");
    mark.setAttribute("aria-label", mark.dataset.tip ?? "");
  }
  let current = marks[0];
  current.tabIndex = 0;
  plot.addEventListener("focusin", (event) => {
    current.tabIndex = -1;
    current = marks.find((mark) => mark === event.target) ?? current;
    current.tabIndex = 0;
  });
  plot.addEventListener("keydown", (event) => {
    if (event.target !== current || event.altKey) return;
    const y = rows.findIndex((row) => row.includes(current));
    const x = rows[y].indexOf(current);
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowLeft: () => rows[y][x - 1]?.focus(),
      ArrowRight: () => rows[y][x + 1]?.focus(),
      ArrowUp: () => nearestTo(rows[y - 1] ?? [], current)?.focus(),
      ArrowDown: () => nearestTo(rows[y + 1] ?? [], current)?.focus(),
      Home: () => rows[y][0].focus(),
      End: () => rows[y].at(-1)?.focus(),
      Enter: () => current.click(),
    };
    if (!(event.key in actions)) return;
    event.preventDefault();
    actions[event.key]();
  });
}
