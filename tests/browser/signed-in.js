// Chromium, signed in as the admin, and an MCP caller to play the agents.

import assert from "node:assert/strict";
import { base as baseURL, launch } from "./sign-in-support.js";

const adminKey = process.env.TASKYARD_API_KEY;

export async function tool(name, args, key = adminKey) {
  const response = await fetch(`${baseURL}/mcp/all`, {
    method: "POST",
    headers: { Authorization: `Bearer ${key}`, "Content-Type": "application/json" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } }),
  });
  const reply = await response.json();
  assert.ok(reply.result?.structuredContent, `${name}: ${JSON.stringify(reply)}`);
  return reply.result.structuredContent;
}

/** Waits for a part of a page that is still loading, and then for its scripts, which come later. */
export async function scripted(locator) {
  await locator.waitFor();
  await locator.page().waitForLoadState();
}

/** Fails afterwards if any page threw, or broke its content security policy. */
export async function withPage(use) {
  const browser = await launch();
  try {
    const page = await browser.newPage({ baseURL, viewport: { width: 1360, height: 820 } });
    const faults = [];
    page.setDefaultTimeout(60_000);
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
    page.on("dialog", (dialog) => (dialog.type() === "confirm" ? dialog.accept() : faults.push(dialog.message())));
    await page.goto("/");
    await page.locator("input[name=key]").fill(adminKey);
    await page.keyboard.press("Enter");
    await scripted(page.locator("#app"));
    await use(page);
    assert.deepEqual(faults, []);
  } finally {
    await browser.close();
  }
}
