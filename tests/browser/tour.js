// Every page, on a light desktop and a dark phone: axe-core finds nothing serious, and markup stays text.
// With SCREENSHOTS set to a directory, it leaves the markup out and saves a picture of each.

import assert from "node:assert/strict";
import axe from "axe-core";
import { sample } from "./sample.js";
import { withPage } from "./signed-in.js";

const { SCREENSHOTS } = process.env;
const MARKUP = `"'><x-x><img src=x>`;
const SCREENS = [["desktop", 1360, 820, "light"], ["phone", 390, 844, "dark"]];

await withPage(async (page) => {
  const problems = [];

  async function inspect(path) {
    await page.goto(path);
    await page.evaluate(axe.source);
    for (const [screen, width, height, colorScheme] of SCREENS) {
      await page.setViewportSize({ width, height });
      await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
      const report = (problem) => problems.push(`${path} on a ${screen}: ${problem}`);
      const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"], preload: false }));
      for (const { id, nodes } of violations.filter(({ impact }) => ["serious", "critical"].includes(impact))) {
        report(`${id} at ${nodes[0].target}: ${nodes[0].failureSummary}`);
      }
      const overflows = (element) => element.scrollWidth > element.clientWidth;
      for (const region of await page.locator("html, .scroll:has(> .page, > .listing)").all()) {
        if (await region.evaluate(overflows)) report("it scrolls sideways");
      }
      if (SCREENSHOTS) await page.screenshot({ path: `${SCREENSHOTS}/${screen}${path.replace(/\W/g, "-")}.png` });
    }
    assert.equal(await page.locator("x-x, img[src=x]").count(), 0, `${path} took text for markup`);
    return page.locator("body").textContent();
  }

  await inspect("/");
  const texts = new Map();
  for (const path of await sample(SCREENSHOTS ? "" : MARKUP)) texts.set(path, await inspect(path));
  assert.deepEqual(problems, []);
  if (!SCREENSHOTS) assert.ok(texts.get("/inbox").includes(`both 14 and 30 days.${MARKUP}`));
});
