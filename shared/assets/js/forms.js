// Forms that call an operation, filters that apply as they change, and copy buttons.

import { call, fill, messageOf } from "./api.js";
import { all, on, toast } from "./dom.js";
import { argumentsOf, hasInput } from "./fields.js";
import { refresh } from "./live.js";

on("submit", "form[data-route]", async (form, event) => {
  event.preventDefault();
  const question = form.dataset.confirm ?? aboutDraft(form);
  if (!(form instanceof HTMLFormElement) || form.ariaBusy || (question && !confirm(question))) return;
  form.ariaBusy = "true";
  form.querySelector(":scope > [role=alert]")?.remove();
  try {
    await succeed(form, await call(form, argumentsOf(form, event.submitter)));
  } catch (error) {
    fail(form, messageOf(error));
  }
  form.ariaBusy = null;
});

/**
 * Settling a request in one way, such as by an option or an approval, drops what was typed for another.
 * @param {Element} form
 */
function aboutDraft(form) {
  const forms = [...(form.closest(".request")?.querySelectorAll("form") ?? [])];
  return forms.some((other) => other !== form && hasInput(other)) && "What you typed will not be sent. Go on?";
}

/**
 * @param {HTMLFormElement} form
 * @param {import("./api.js").Fields} answer
 */
async function succeed(form, answer) {
  const { done, reveal, then } = form.dataset;
  if (then) return location.assign(fill(then, (name) => String(new FormData(form).get(name))));
  form.reset();
  form.ariaBusy = null;
  form.closest("dialog")?.close();
  await refresh();
  if (done) toast(fill(done, (key) => [answer[key]].flat().join(" ")));
  if (reveal) show(String(answer[reveal]));
}

/**
 * A dialog covers the toasts, so its form shows the error itself.
 * @param {HTMLFormElement} form
 * @param {string} message
 */
function fail(form, message) {
  if (form.closest("dialog")) {
    const notice = { className: "notice error", role: "alert", textContent: message };
    form.lastElementChild?.before(Object.assign(document.createElement("p"), notice));
  } else {
    if ("instant" in form.dataset) form.reset();
    toast(message, "error");
  }
}

/** @param {string} secret Shown this once: the server keeps no readable copy for pages. */
function show(secret) {
  const dialog = document.querySelector("dialog#secret");
  if (!(dialog instanceof HTMLDialogElement)) return;
  dialog.querySelector("pre")?.replaceChildren(secret);
  dialog.addEventListener("close", () => dialog.querySelector("pre")?.replaceChildren(), { once: true });
  dialog.showModal();
}

on("change", "form[data-instant]", (form) => form instanceof HTMLFormElement && form.requestSubmit());

on("input", "form[data-filter]", (form) => {
  if (!(form instanceof HTMLFormElement)) return;
  const filled = [...new FormData(form)].filter(([, value]) => value).map(([name, value]) => [name, String(value)]);
  const url = new URL(location.href);
  url.search = new URLSearchParams(filled).toString();
  history.replaceState(null, "", url);
  refresh({ paced: true });
});

on("click", "[data-copy]", async (button) => {
  const [text] = all("pre", button.closest(".snippet"));
  await navigator.clipboard.writeText(text?.textContent ?? "");
  toast("Copied");
});
