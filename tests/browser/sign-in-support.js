// Starting Chromium, and what the sign-in and consent tests share.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import axe from "axe-core";
import { chromium } from "playwright-core";

export const base = process.env.TASKYARD_URL;

export function launch() {
  return chromium.launch({ executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim() });
}

/** Checks the page's accessibility in both themes, and saves pictures of it if SCREENSHOTS names a folder. */
export async function inspect(page, name) {
  await page.waitForLoadState();
  await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const { violations } = await page.evaluate("axe.run()");
    assert.deepEqual(violations.map(({ id }) => id), [], `${name}, ${colorScheme}`);
    const folder = process.env.SCREENSHOTS;
    if (folder) await page.screenshot({ path: `${folder}/${name}-${colorScheme}.png`, fullPage: true });
  }
}
