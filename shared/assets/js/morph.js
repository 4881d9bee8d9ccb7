// Updating the page in place, so that focus, scrolling and what is being typed all stay.

import { hasInput } from "./fields.js";

/**
 * Makes `shown` look like `fresh`. Children are matched by id, and else by position.
 * @param {Element} shown
 * @param {Element} fresh
 */
export function morph(shown, fresh) {
  if (isInUse(shown) || shown.isEqualNode(fresh)) return;
  const kept = shown instanceof HTMLDetailsElement ? "open" : null;
  for (const name of shown.getAttributeNames()) {
    if (name !== kept && !fresh.hasAttribute(name)) shown.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (name !== kept && shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
  morphChildren(shown, fresh);
}

/**
 * @param {Element} shown
 * @param {Element} fresh
 */
function morphChildren(shown, fresh) {
  const unmatched = Map.groupBy(shown.childNodes, keyOf);
  const wanted = [...fresh.childNodes].map((node) => {
    const twin = unmatched.get(keyOf(node))?.shift();
    if (twin instanceof Element && node instanceof Element) morph(twin, node);
    else if (twin) twin.nodeValue = node.nodeValue;
    return twin ?? node;
  });
  for (const node of [...unmatched.values()].flat()) node.remove();
  wanted.forEach((node, place) => {
    if (shown.childNodes[place] !== node) shown.insertBefore(node, shown.childNodes[place] ?? null);
  });
}

/** @param {Node} node */
function keyOf(node) {
  return node instanceof Element ? `${node.nodeName}#${node.getAttribute("id") ?? ""}` : node.nodeName;
}

/**
 * An open dialog holds its siblings still too, since moving it among them would close it.
 * @param {Element} element
 */
function isInUse(element) {
  return element.matches(":has(> dialog[open])") || (element instanceof HTMLFormElement && hasInput(element));
}
