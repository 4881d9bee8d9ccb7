// Moving cards between columns. A column lists the workflow's ways out of it in `data-targets`.

import { call, messageOf } from "./api.js";
import { all, on, toast } from "./dom.js";
import { refresh } from "./live.js";

/** @param {HTMLElement} card */
export function targetsOf(card) {
  const states = JSON.parse(card.closest(".column")?.getAttribute("data-targets") ?? "[]");
  return all(".column").filter((column) => states.includes(column.dataset.state));
}

/**
 * The card moves at once, and the refresh puts it back if the server refuses.
 * @param {HTMLElement} card
 * @param {HTMLElement} column
 */
export async function move(card, column) {
  const [board] = all(".board");
  if (!board) return;
  const fields = { taskId: card.dataset.task, state: column.dataset.state };
  column.querySelector(".cards")?.prepend(card);
  card.querySelector("a")?.focus();
  try {
    await call(board, fields);
    toast(`Moved ${card.dataset.task} to ${column.ariaLabel}`);
  } catch (error) {
    toast(messageOf(error), "error");
  }
  await refresh();
}

function endDrag() {
  for (const element of all(".dragged, .target, .over")) element.classList.remove("dragged", "target", "over");
}

on("dragstart", ".card", (card, event) => {
  event.dataTransfer?.setData("text/plain", card.dataset.task ?? "");
  card.classList.add("dragged");
  for (const column of targetsOf(card)) column.classList.add("target");
});

on("dragover", ".column", (column, event) => {
  for (const target of all(".target")) target.classList.toggle("over", target === column);
  if (column.matches(".target")) event.preventDefault();
});

on("drop", ".column.target", (column, event) => {
  event.preventDefault();
  const [card] = all(".dragged");
  endDrag();
  if (card) move(card, column);
});

document.addEventListener("dragend", endDrag);
