// Keeping the page current: when an event arrives, the server renders the page again.

import { all } from "./dom.js";
import { morph } from "./morph.js";
import { showTimes } from "./time.js";

/** However busy the agents are, events cause no more than one request in this many milliseconds. */
const PACE = 400;

let newest = 0;
let restUntil = 0;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let planned;
let inFlight = 0;
/** @type {EventSource | undefined} */
let stream;

/** @param {{paced?: boolean}} [options] A paced refresh waits its turn, merging with others. */
export async function refresh({ paced = false } = {}) {
  if (paced) return plan(0);
  const turn = ++newest;
  const started = performance.now();
  restUntil = started + PACE;
  inFlight++;
  try {
    const response = await fetch(location.href, { headers: { Accept: "text/html" } });
    if (response.redirected || [401, 403, 404].includes(response.status)) return location.reload();
    if (response.status === 429 || response.status >= 500) return plan(5000);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (isDragging()) plan(0);
    else if (turn === newest) show(page);
  } catch {
    plan(5000);
  } finally {
    inFlight--;
    // A page that is slow to render asks less often.
    restUntil = Math.max(restUntil, started + 3 * Math.min(performance.now() - started, 2000));
  }
}

/** @param {number} delay */
function plan(delay) {
  planned ??= setTimeout(() => {
    planned = undefined;
    if (inFlight > 0 || performance.now() < restUntil || isDragging()) plan(30);
    else refresh();
  }, delay);
}

/** Changing the board under a drag would cancel it. */
function isDragging() {
  return all(".dragged").length > 0;
}

/** @param {Document} page */
function show(page) {
  const [[shown], [fresh]] = [all("#app"), all("#app", page)];
  if (!shown || !fresh) return;
  const focused = document.activeElement;
  showTimes(fresh);
  morph(shown, fresh);
  document.title = page.title;
  // A card that changed columns is a new element.
  if (focused?.id && document.activeElement === document.body) document.getElementById(focused.id)?.focus();
  document.dispatchEvent(new Event("refreshed"));
}

/** A hidden tab lets its stream go: a browser allows six connections to a host. */
function listen() {
  stream?.close();
  const address = all("#app")[0]?.dataset.events;
  if (!address || document.hidden) return;
  const source = (stream = new EventSource(address));
  source.onmessage = () => refresh({ paced: true });
  source.onopen = () => (document.body.dataset.live = "on");
  source.onerror = () => {
    document.body.dataset.live = "off";
    // It reconnects by itself, except after a refusal.
    if (source.readyState === EventSource.CLOSED) setTimeout(() => refresh().then(listen), 3000);
  };
}

// Some of what pages show changes with no event, such as how a delivery went.
setInterval(() => !document.hidden && all("[data-poll]").length > 0 && refresh({ paced: true }), 3000);

document.addEventListener("visibilitychange", listen);
listen();
