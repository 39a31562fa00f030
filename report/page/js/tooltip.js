// Shows an element's `data-tip` under the pointer and, unlike a title, at the keyboard's focus.

import { make, targetOf } from "./dom.js";

const tooltip = make("div", { id: "tooltip", role: "tooltip", "aria-live": "polite", hidden: "" });

/** @param {HTMLElement | null} element */
export function showTip(element) {
  const text = element?.dataset.tip;
  tooltip.hidden = !text;
  if (!element || !text) return;
  const gap = 6;
  (element.closest("dialog") ?? document.body).append(tooltip);
  tooltip.textContent = text;
  tooltip.style.left = "0";
  const around = element.getBoundingClientRect();
  const size = tooltip.getBoundingClientRect();
  const rightmost = document.documentElement.clientWidth - size.width - gap;
  const fitsBelow = around.bottom + gap + size.height < innerHeight;
  tooltip.style.left = `${Math.max(gap, Math.min(around.left, rightmost))}px`;
  tooltip.style.top = `${fitsBelow ? around.bottom + gap : around.top - gap - size.height}px`;
}

export function startTooltips() {
  for (const type of ["mouseover", "focusin"]) {
    document.addEventListener(type, (event) => showTip(targetOf(event, "[data-tip]")));
  }
  document.addEventListener("wheel", () => showTip(null), { passive: true });
  document.addEventListener("keydown", () => showTip(null), { capture: true });
  addEventListener("hashchange", () => showTip(null));
}
