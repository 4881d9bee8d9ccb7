// From a form's fields to an operation's arguments. The server coerces types, so most values stay text.

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Field */

/**
 * A form marked `data-edits` sends only what was changed, and names what was emptied in `clear`.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter
 */
export function argumentsOf(form, submitter) {
  const edits = "edits" in form.dataset;
  const fields = fieldsOf(form).filter((field) => field.name && (!edits || isChanged(field)));
  /** @type {Record<string, any>} */
  const values = {};
  for (const field of fields) {
    const value = valueOf(field, form);
    const [outer = "", inner] = field.name.split(".");
    const isEmpty = value === "" || (Array.isArray(value) && value.length === 0);
    if (edits && isEmpty) (values.clear ??= []).push(inner ?? outer);
    else if (inner) (values[outer] ??= {})[inner] = value;
    else values[outer] = value;
  }
  return { ...values, ...JSON.parse(submitter?.dataset.arguments ?? "{}") };
}

/** @param {HTMLFormElement} form */
export function hasInput(form) {
  return fieldsOf(form).some(isChanged);
}

/** @param {HTMLFormElement} form */
function fieldsOf(form) {
  return /** @type {Field[]} */ ([...form.querySelectorAll("input, select, textarea")]);
}

/** @param {Field} field */
function isChanged(field) {
  if (field instanceof HTMLSelectElement) {
    return field.selectedIndex !== Math.max(0, [...field.options].findIndex((option) => option.defaultSelected));
  }
  if (field instanceof HTMLInputElement && field.type === "checkbox") return field.checked !== field.defaultChecked;
  return field.value !== field.defaultValue;
}

/**
 * @param {Field} field
 * @param {HTMLFormElement} form
 * @returns {unknown}
 */
function valueOf(field, form) {
  /** @param {string} separator */
  const items = (separator) => field.value.split(separator).map((item) => item.trim()).filter(Boolean);
  switch (field.dataset.as) {
    case "commas":
      return items(",");
    case "lines":
      return items("\n");
    case "choices":
      return new FormData(form).getAll(field.name);
    case "json":
      return JSON.parse(field.value.trim() || "{}");
    default:
      return field instanceof HTMLInputElement && field.type === "checkbox" ? field.checked : field.value;
  }
}
