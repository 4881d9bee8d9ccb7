// A team in mid-flight, so that every page has something to show. `mark` is appended to each text that users write.

import { tool } from "./signed-in.js";

const PLAN = [
  ["schema", "Add the sessions table and its migration", "high", ["db"], []],
  ["limits", "Rate-limit the sign-in endpoint", "medium", ["security"], []],
  ["audit", "Audit where passwords are still read", "medium", ["security"], []],
  ["issue", "Issue and rotate refresh tokens", "critical", ["auth"], ["schema"]],
  ["passkeys", "Register passkeys from the account page", "high", ["auth", "web"], ["schema"]],
  ["email", "Send a notice when a new device signs in", "medium", ["email"], ["schema"]],
  ["docs", "Document the token lifetimes", "low", ["docs"], ["audit"]],
  ["expiry", "Expire idle sessions", "high", ["auth"], ["schema"]],
  ["flaky", "Fix the flaky logout test on Safari", "medium", ["tests"], []],
  ["mobile", "Move the mobile app to the new tokens", "high", ["mobile"], ["issue", "passkeys"]],
  ["metrics", "Chart sign-in failures by cause", "medium", ["ops"], ["limits"]],
  ["remove", "Remove the legacy cookie path", "low", [], ["mobile", "expiry", "audit"]],
];

export async function sample(mark = "") {
  const projectId = "platform";
  const instructions = `Run \`make check\` before you report.${mark}`;
  await tool("create_project", { name: projectId, title: `Platform${mark}`, description: `Accounts and sign-in.${mark}`, instructions });
  await tool("create_project", { name: "website", title: "Website" });
  await tool("create_actor", { name: "ana", type: "human", role: "member" });
  const { apiKey } = await tool("create_actor", { name: "ana/claude", role: "member" });
  await tool("create_key", { name: "ana/claude", label: `Nightly CI${mark}`, projects: [projectId] });
  const agent = (name, args) => tool(name, args, apiKey);

  const tasks = PLAN.map(([key, title, priority, tags, dependsOn]) => ({
    key, title: title + mark, priority, tags: tags.map((tag) => tag + mark), dependsOn,
    instructions: `## Goal\n${title}, behind the \`new_auth\` flag.${mark}\n\n- Keep the current clients working\n- Follow [the design](https://example.com/auth)`,
    criteria: [`The integration tests pass${mark}`, "No token is written to a log"],
    review: ["passkeys", "email"].includes(key) ? "human" : "none",
    maxRetries: key === "flaky" ? 1 : 3,
  }));
  const made = (await agent("create_tasks", { projectId, tasks })).tasks;
  const ref = Object.fromEntries(made.map((task) => [task.key, task.ref]));
  const claim = async (key, name) => (await agent("execute_task", { taskId: ref[key], agentName: name + mark })).leaseId;
  const finish = async (key, name, result) => agent("complete_task", { leaseId: await claim(key, name), result });

  await finish("schema", "db-1", `Added \`sessions\` with an index on its expiry.${mark}`);
  await finish("limits", "api-1", { requestsPerMinute: 20, note: `Counted by address${mark}` });
  await finish("audit", "api-2", "Three call sites remain, all in `legacy/`.");
  await agent("fail_task", { leaseId: await claim("passkeys", "web-1"), error: `The browser tests timed out.${mark}` });
  await finish("passkeys", "web-2", `Passkeys can be **added, renamed and removed**. I added 14 tests.${mark}`);
  await finish("email", "api-2", "The notice names the device and the city.");
  for (const name of ["web-1", "web-3"]) {
    await agent("fail_task", { leaseId: await claim("flaky", name), error: `safaridriver is not installed on this runner.${mark}` });
  }
  const question = `How long may a session stay idle? The design says both 14 and 30 days.${mark}`;
  await agent("ask_question", { leaseId: await claim("expiry", "api-1"), question, options: [`14 days${mark}`, "30 days"] });
  await agent("extend_task_lease", { taskId: ref.issue, leaseId: await claim("issue", "api-3"), checkpoint: `Rotation is done; reuse detection is next.${mark}` });
  await claim("docs", "writer");

  const taskId = ref.passkeys;
  await tool("add_comment", { taskId, body: `Please check this on Firefox too.${mark}` });
  await agent("add_attachment", { taskId, type: "url", reference: "https://example.com/pull/412", label: `Pull request 412${mark}` });
  await agent("add_attachment", { taskId, type: "file", reference: `web/account/passkeys.ts${mark}` });
  await tool("update_task", { taskId, assignee: "ana", dueAt: new Date(Date.now() + 3 * 86_400_000).toISOString() });
  await agent("create_task", { parentId: ref.mobile, title: `Store tokens in the keychain${mark}` });
  await tool("create_task", { projectId, title: "Try sign-in by text message", priority: "none", hold: true });

  const { webhook } = await tool("create_webhook", { url: `${process.env.TASKYARD_URL}/healthz`, events: ["task_created", "task_failed"] });
  await tool("create_task", { projectId: "website", title: "Refresh the pricing page" });

  return [
    "/inbox", "/agents", "/search?query=token", "/connect", "/projects",
    ...["", "/list", "/graph", "/insights", "/settings"].map((view) => `/projects/platform${view}`),
    ...["passkeys", "expiry", "mobile", "issue", "flaky"].map((key) => `/tasks/${ref[key]}`),
    ...["people", "keys", "clients", "webhooks", `webhooks/${webhook.id}`].map((tab) => `/settings/${tab}`),
    "/projects/website/graph", "/tasks/platform/999",
  ];
}
