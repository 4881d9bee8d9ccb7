// The forms that a day on the board does not reach. Each change is read back through MCP.

import assert from "node:assert/strict";
import { sample } from "./sample.js";
import { scripted, tool, withPage } from "./signed-in.js";

await sample();
await withPage(async (page) => {
  const dialog = page.getByRole("dialog");
  const task = (num, include = []) => tool("get_task", { taskId: `platform/${num}`, include });
  const project = async () => (await tool("get_project", { projectId: "platform" })).project;

  // A click that meets a re-render can miss, so the page is marked from a submission until it shows the outcome.
  await page.addInitScript(() => {
    const mark = (isBehind) => document.documentElement.toggleAttribute("data-behind", isBehind);
    document.addEventListener("submit", () => mark(true));
    document.addEventListener("refreshed", () => document.querySelector("[aria-busy]") || mark(false));
  });

  /** Presses a button that submits, and waits until the page has caught up. */
  async function submit(name, within = page) {
    const answered = page.waitForResponse((response) => response.url().includes("/api/"));
    await within.getByRole("button", { name, exact: true }).click();
    assert.ok((await answered).ok(), `${name}: ${await (await answered).text()}`);
    await page.locator("[data-behind]").waitFor({ state: "detached" });
    await page.waitForLoadState();
  }

  async function fill(opener, fields, within = page) {
    await within.getByRole("button", { name: opener, exact: true }).click();
    for (const [label, text] of Object.entries(fields)) await dialog.getByLabel(label).first().fill(text);
  }

  async function secret() {
    const text = await page.getByRole("dialog", { name: "Copy this now" }).locator("pre").textContent();
    await page.keyboard.press("Escape");
    return text;
  }

  await page.goto("/inbox");
  await page.getByLabel("Your answer").fill("It depends");
  await page.evaluate(() => (globalThis.confirm = (question) => !(globalThis.asked = question)));
  await page.getByRole("button", { name: "30 days" }).click();
  assert.match(await page.evaluate(() => globalThis.asked), /What you typed/);
  assert.equal(await page.locator("[aria-busy]").count(), 0, "it went on after a no");
  await page.getByLabel("Your answer").clear();
  await submit("30 days");
  assert.equal((await task(8, ["questions"])).questions[0].answer, "30 days");
  const review = page.getByRole("article").filter({ hasText: "platform/6" });
  await review.getByLabel("What must change").fill("Name the country too");
  await submit("Send back", review);
  assert.equal((await task(6, ["comments"])).comments[0].body, "Name the country too");
  await submit("Retry");
  assert.equal((await task(9)).task.status, "queued");

  await page.goto("/tasks/platform/11");
  await fill("Dependency", { "This task waits for": "platform/11" });
  await dialog.getByRole("button", { name: "Add" }).click();
  await dialog.getByRole("alert").waitFor();
  await dialog.getByLabel("This task waits for").fill("platform/9");
  await submit("Add", dialog);
  assert.equal((await task(11)).task.status, "blocked");
  await submit("Remove platform/9");
  await fill("Subtask", { Title: "Pick the causes", Criteria: "One\nTwo, with a comma" });
  await submit("Create subtask");
  await page.getByRole("link", { name: "Pick the causes" }).click();
  await scripted(page.getByRole("heading", { name: "Pick the causes" }));
  await submit("Delete");
  await submit("Restore");
  assert.deepEqual((await task(15)).task.criteria, ["One", "Two, with a comma"]);

  await page.goto("/projects/platform/settings");
  await page.getByLabel("Most tasks running at once").fill("5");
  await submit("Save project");
  assert.equal((await project()).config.maxRunning, 5);
  await fill("Edit rules", { Language: "Rust", Notes: "No unwrap" });
  await submit("Save rules");
  assert.deepEqual((await project()).rules, { language: "Rust", notes: ["No unwrap"] });
  await fill("Edit workflow", { "Where the cards": '{"backlog": "todo"}' });
  const workflow = dialog.getByLabel("Workflow, as JSON");
  await workflow.fill((await workflow.inputValue()).replaceAll("backlog", "todo"));
  await submit("Save workflow");
  assert.equal((await task(9)).task.state, "todo");

  await page.goto("/settings/people");
  await fill("Add a person or agent", { Name: "ben", Projects: "website" });
  await submit("Add", dialog);
  assert.match(JSON.stringify(await tool("whoami", {}, await secret())), /"ben"/);
  const ben = page.getByRole("listitem").filter({ hasText: "ben" });
  await submit("Sign-in link", ben);
  assert.match(await secret(), /\/sign-in\?link=/);
  await fill("Edit", { Projects: "" }, ben);
  await dialog.getByLabel("Active").uncheck();
  await submit("Save");
  const { actor } = await tool("get_actor", { name: "ben" });
  assert.deepEqual([actor.active, actor.projects], [false, undefined]);

  await page.goto("/settings/keys");
  await fill("New key", { Actor: "ana/claude", Label: "Laptop" });
  await submit("Create key");
  assert.match(JSON.stringify(await tool("whoami", {}, await secret())), /"ana\/claude"/);
  await submit("Revoke", page.getByRole("listitem").filter({ hasText: "Laptop" }));
  assert.doesNotMatch(JSON.stringify(await tool("list_keys", {})), /Laptop/);

  await page.goto("/settings/webhooks");
  await fill("New webhook", { URL: `${process.env.TASKYARD_URL}/healthz?second` });
  await dialog.getByLabel("task_completed").check();
  await submit("Create webhook");
  assert.match(await secret(), /^whsec_/);
  assert.deepEqual((await tool("get_webhook", { id: 2 })).webhook.events, ["task_completed"]);
  await page.goto("/settings/webhooks/1");
  await page.locator("summary").first().click();
  await submit("Send again");
  await submit("Pause");
  assert.equal((await tool("get_webhook", { id: 1 })).webhook.active, false);
});
