// Picking tasks, and the bar that acts on all that are picked.

import { all, on } from "./dom.js";

/** Kept apart from the check boxes, which a refresh may replace. @type {Set<string>} */
const picked = new Set();

export function clearSelection() {
  picked.clear();
  show();
}

function boxes() {
  return all("[data-pick]").filter((box) => box instanceof HTMLInputElement);
}

function show() {
  const [bar] = all(".bulk");
  if (!bar) return;
  for (const box of boxes()) box.checked = picked.has(box.value);
  const taskIds = boxes().filter((box) => box.checked).map((box) => box.value);
  bar.hidden = taskIds.length === 0;
  bar.querySelector("output")?.replaceChildren(`${taskIds.length} selected`);
  for (const form of all("form", bar)) {
    // An empty list is no filter, and the change would reach every task.
    form.inert = taskIds.length === 0;
    form.dataset.arguments = JSON.stringify({ ...JSON.parse(form.dataset.arguments ?? "{}"), taskIds });
  }
}

on("change", "[data-pick]", (box) => {
  if (!(box instanceof HTMLInputElement)) return;
  if (box.checked) picked.add(box.value);
  else picked.delete(box.value);
  show();
});

on("click", "[data-pick-all]", () => {
  for (const box of boxes()) picked.add(box.value);
  show();
});

on("click", "[data-pick-none]", clearSelection);
document.addEventListener("refreshed", show);
