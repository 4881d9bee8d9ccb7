// The keyboard. The shortcuts dialog lists what is here.

import { all, toast } from "./dom.js";
import { move, targetsOf } from "./drag.js";
import { clearSelection } from "./selection.js";

/** @type {Record<string, number | undefined>} */
const DOWN = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };
/** @type {Record<string, number | undefined>} */
const ACROSS = { ArrowRight: 1, ArrowLeft: -1 };

document.addEventListener("keydown", (event) => {
  const { target } = event;
  if (!(target instanceof Element)) return;
  if (event.ctrlKey || event.metaKey) {
    if (event.key === "Enter") target.closest("form")?.requestSubmit();
  } else if (!event.altKey && !target.closest("dialog, textarea, select, input:not([type=checkbox])")) {
    if (pressShortcut(event.key) || actOnTask(target.closest("[data-task]"), event)) event.preventDefault();
  }
});

/** @param {string} key */
function pressShortcut(key) {
  if (key === "Escape") clearSelection();
  const control = all("[data-key]").findLast((element) => element.dataset.key === key);
  if (control instanceof HTMLInputElement) control.select();
  else control?.click();
  return Boolean(control);
}

/**
 * @param {Element | null} task
 * @param {KeyboardEvent} event
 */
function actOnTask(task, { key, shiftKey }) {
  if (!(task instanceof HTMLElement)) return key === "j" && focus(all("[data-task]")[0]);
  const [down, across] = [DOWN[key], ACROSS[key]];
  if (key === "x") all("[data-pick]", task)[0]?.click();
  else if (down) focus(down > 0 ? task.nextElementSibling : task.previousElementSibling);
  else if (across && shiftKey) shift(task, across);
  else if (across) focus(columnsBeside(task, across).flatMap((column) => all("[data-task]", column))[0]);
  else return false;
  return true;
}

/**
 * Moves a card to the nearest column on one side that its workflow allows.
 * @param {HTMLElement} card
 * @param {number} side
 */
function shift(card, side) {
  const targets = targetsOf(card);
  const column = columnsBeside(card, side).find((beside) => targets.includes(beside));
  if (column) move(card, column);
  else toast("The workflow has no move in that direction.", "error");
}

/**
 * @param {HTMLElement} card
 * @param {number} side
 */
function columnsBeside(card, side) {
  const columns = side > 0 ? all(".column") : all(".column").reverse();
  return columns.slice(columns.findIndex((column) => column.contains(card)) + 1);
}

/** @param {Element | null | undefined} task */
function focus(task) {
  task?.querySelector("a")?.focus();
  return Boolean(task);
}
