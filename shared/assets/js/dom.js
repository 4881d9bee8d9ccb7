// Pages change under the scripts, so every listener sits on the document.

/**
 * Calls `handle` for events that start inside an element matching `selector`.
 * @template {keyof DocumentEventMap} K
 * @param {K} type
 * @param {string} selector
 * @param {(element: HTMLElement, event: DocumentEventMap[K]) => unknown} handle
 */
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target instanceof Element ? event.target.closest(selector) : null;
    if (element instanceof HTMLElement) handle(element, event);
  });
}

/**
 * @param {string} selector
 * @param {ParentNode | null} [within]
 * @returns {HTMLElement[]}
 */
export function all(selector, within = document) {
  return [...(within?.querySelectorAll(selector) ?? [])].filter((found) => found instanceof HTMLElement);
}

/**
 * Shows a passing message, which screen readers announce.
 * @param {string} text
 * @param {"done" | "error"} [tone]
 */
export function toast(text, tone = "done") {
  const message = Object.assign(document.createElement("p"), { className: tone, textContent: text });
  document.querySelector("#toasts")?.replaceChildren(message);
  setTimeout(() => message.remove(), tone === "error" ? 9000 : 3000);
}
