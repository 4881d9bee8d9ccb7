// Every change that a page makes is a REST call.

/** @typedef {Record<string, unknown>} Fields */

/**
 * Calls the operation that `element` names in `data-route`, with its `data-arguments` and `fields`.
 * @param {HTMLElement} element
 * @param {Fields} fields
 * @returns {Promise<Fields>}
 */
export async function call(element, fields) {
  const [method, template = ""] = (element.dataset.route ?? "").split(" ");
  /** @type {Fields} */
  const body = { ...JSON.parse(element.dataset.arguments ?? "{}"), ...fields };
  const path = fill(template, (name) => encodeURIComponent(String(body[name])));
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(path, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error.message);
  return answer;
}

/**
 * @param {string} template Text with `{placeholders}`.
 * @param {(name: string) => string} valueOf
 */
export function fill(template, valueOf) {
  return template.replace(/\{(\w+)\}/g, (_, name) => valueOf(name));
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
