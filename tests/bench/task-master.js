// Prints the tasks a second that one agent finishes on Task Master: take the next, and set its statuses in turn.
// Usage: node task-master.js EMPTY_DIR TASKS MILLISECONDS STATUS...
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [projectRoot, count, milliseconds, ...statuses] = process.argv.slice(2);
const tasks = Array.from({ length: Number(count) }, (_, index) => ({
  id: index + 1,
  title: `Review module ${index}`,
  description: `Read src/module_${index}.rs, list its defects, and report what you found.`,
  status: "pending",
  priority: "medium",
  dependencies: [],
  subtasks: [],
}));
const store = join(projectRoot, ".taskmaster");
mkdirSync(join(store, "tasks"), { recursive: true });
writeFileSync(join(store, "config.json"), JSON.stringify({ global: { anonymousTelemetry: false } }));
writeFileSync(join(store, "tasks/tasks.json"), JSON.stringify({ master: { tasks } }));

const client = new Client({ name: "bench", version: "1" });
const env = { PATH: process.env.PATH, HOME: projectRoot, TASKMASTER_SKIP_AUTO_UPDATE: "1" };
await client.connect(new StdioClientTransport({ command: "task-master-mcp", cwd: projectRoot, env, stderr: "ignore" }));

async function call(name, input) {
  const { content, isError } = await client.callTool({ name, arguments: { projectRoot, ...input } });
  assert(!isError, content[0].text);
  return JSON.parse(content[0].text).data;
}

// It has no lease, so a second agent would be handed the same task.
const finished = new Set();
async function rateOver(time) {
  const [started, before] = [performance.now(), finished.size];
  do {
    const id = String((await call("next_task", {})).nextTask.id);
    assert(!finished.has(id));
    for (const status of statuses) await call("set_task_status", { id, status });
    finished.add(id);
  } while (performance.now() - started < time);
  return ((finished.size - before) * 1000) / (performance.now() - started);
}

await rateOver(milliseconds / 3);
console.log(await rateOver(Number(milliseconds)));
await client.close();
