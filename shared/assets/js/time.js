// Times, relative to now and in the reader's own zone.

import { all } from "./dom.js";

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [["year", 31_536_000], ["month", 2_592_000], ["day", 86_400], ["hour", 3600], ["minute", 60]];
const relative = new Intl.RelativeTimeFormat("en", { style: "narrow" });
const exact = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** @param {ParentNode} within */
export function showTimes(within) {
  for (const time of all("time[datetime]", within)) {
    const at = new Date(time.getAttribute("datetime") ?? "");
    const seconds = (at.getTime() - Date.now()) / 1000;
    const unit = UNITS.find(([, length]) => Math.abs(seconds) >= length);
    const soon = seconds > 5 ? "in under a minute" : "just now";
    time.textContent = unit ? relative.format(Math.round(seconds / unit[1]), unit[0]) : soon;
    time.title = exact.format(at);
  }
}

showTimes(document);
setInterval(() => showTimes(document), 15_000);
