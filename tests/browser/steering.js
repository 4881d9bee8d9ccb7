// A person's day on the board, from an empty server.

import assert from "node:assert/strict";
import { scripted, tool, withPage } from "./signed-in.js";

await withPage(async (page) => {
  const button = (name) => page.getByRole("button", { name, exact: true });
  const column = (name) => page.getByRole("region", { name, exact: true });
  const card = (title, where) => column(where).getByRole("link", { name: title });
  const task = async (taskId) => (await tool("get_task", { taskId })).task;

  /** The stream can show a change before its own answer has closed the dialog, which takes every key. */
  async function submitDialog(name) {
    await button(name).click();
    await page.getByRole("dialog").waitFor({ state: "hidden" });
  }

  async function add(title, fill = async () => {}) {
    await page.keyboard.press("c");
    await page.getByRole("dialog").getByLabel("Title").fill(title);
    await fill(page.getByRole("dialog"));
    await submitDialog("Create task");
    await card(title, "Backlog").waitFor();
  }

  await page.getByText(`${process.env.TASKYARD_URL}/mcp?project=default`, { exact: true }).first().waitFor();
  await button("Or start with an empty board").click();
  await page.getByRole("dialog").getByLabel("Name").fill("shop");
  await button("Create project").click();
  await scripted(column("Backlog"));

  let loads = 0;
  page.on("load", () => loads++);
  await add("Parked", (form) => form.getByLabel("Hold").check());
  await add("Ship checkout", (form) => form.getByLabel("Review").selectOption("human"));

  const { apiKey } = await tool("create_actor", { name: "bot", role: "worker" });
  const claim = () => tool("get_next_task", { projectId: "shop" }, apiKey);
  await page.locator("body[data-live=on]").waitFor();
  loads = 0;
  const first = await claim();
  await card("Ship checkout", "In progress").waitFor();
  assert.equal(loads, 0, "the card moved by a reload");

  await page.keyboard.press("i");
  await page.getByText("Nothing needs you").waitFor();
  await tool("ask_question", { leaseId: first.leaseId, question: "Which currency?", options: ["EUR", "USD"] }, apiKey);
  await page.getByLabel("Your answer").fill("Both, euros first");
  await tool("update_task", { taskId: "shop/2", title: "Ship the checkout" });
  await page.getByRole("link", { name: "Ship the checkout" }).waitFor();
  assert.equal(await page.getByLabel("Your answer").inputValue(), "Both, euros first", "a refresh lost a draft");
  await button("Answer").click();
  await page.getByText("Nothing needs you").waitFor();

  const second = await claim();
  assert.match(JSON.stringify(second), /Both, euros first/);
  await tool("complete_task", { leaseId: second.leaseId, result: "It **works**" }, apiKey);
  await button("Approve").click();
  await page.getByText("Nothing needs you").waitFor();
  assert.equal((await task("shop/2")).status, "completed");

  await page.goto("/projects/shop");
  await card("Parked", "Backlog").dragTo(column("In progress"));
  await page.getByText("Moved shop/1 to In progress").waitFor();
  assert.equal((await task("shop/1")).status, "running");
  await card("Parked", "In progress").press("Shift+ArrowRight");
  await page.getByText("Moved shop/1 to Review").waitFor();
  assert.equal((await task("shop/1")).state, "review");

  await tool("create_task", { projectId: "shop", title: "Announce it", dependsOn: ["shop/1"] });
  await card("Announce it", "Backlog").dragTo(column("In progress"));
  await page.locator("#toasts .error").waitFor();
  await card("Announce it", "Backlog").waitFor();

  await add("Tidy the cart");
  await add("Tidy the footer");
  await page.getByRole("searchbox").fill("tidy");
  await card("Announce it", "Backlog").waitFor({ state: "detached" });
  for (const title of ["Tidy the cart", "Tidy the footer"]) await card(title, "Backlog").press("x");
  await page.getByLabel("Set the priority").selectOption("critical");
  await page.getByLabel("Priority: critical").nth(1).waitFor();
  assert.equal((await task("shop/3")).priority, "medium");

  await card("Tidy the cart", "Backlog").click();
  await scripted(button("Edit"));
  await button("Edit").click();
  await page.getByRole("dialog").getByLabel("Tags").fill("ui, small");
  await submitDialog("Save");
  await page.locator("aside .chip", { hasText: "small" }).waitFor();
  await page.getByLabel("Add a comment").fill("Keep the *icons*");
  await button("Comment").click();
  await page.locator("em", { hasText: "icons" }).waitFor();
  assert.deepEqual((await task("shop/4")).tags, ["ui", "small"]);
  await button("Edit").first().click();
  await page.getByRole("dialog").getByLabel("Tags").fill("");
  await submitDialog("Save");
  await page.locator("aside .chip", { hasText: "small" }).waitFor({ state: "detached" });
  assert.equal((await task("shop/4")).title, "Tidy the cart");
});
