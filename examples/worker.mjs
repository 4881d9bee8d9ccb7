// A worker on the official TypeScript SDK. It takes tasks until none is ready.
//
//   npm install @modelcontextprotocol/sdk
//   TASKYARD_URL='http://127.0.0.1:8374/mcp/worker?project=demo' TASKYARD_API_KEY=… node worker.mjs
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";

/** @typedef {{ leaseId: string, task: { ref: string, title: string, instructions?: string } }} Brief */

/**
 * Your agent goes here. What it returns reaches the tasks that depend on this one.
 * @param {Brief} brief
 * @returns {Promise<string>}
 */
async function work({ task }) {
  if (!task.instructions) throw new Error("The task has no instructions.");
  return `${task.instructions.split(/\s+/).length} words`;
}

const { TASKYARD_URL = "", TASKYARD_API_KEY } = process.env;
const requestInit = { headers: { Authorization: `Bearer ${TASKYARD_API_KEY}` } };
const client = new Client({ name: "example-worker", version: "1" });
await client.connect(new StreamableHTTPClientTransport(new URL(TASKYARD_URL), { requestInit }));

/**
 * Gives nothing when the queue is empty, and throws on any other refusal.
 * @param {string} name
 * @param {Record<string, unknown>} args
 */
async function call(name, args) {
  const { content, isError } = CallToolResultSchema.parse(await client.callTool({ name, arguments: args }));
  const answer = JSON.parse(content[0].type === "text" ? content[0].text : "{}");
  if (!isError) return answer;
  if (answer.error.code !== "NO_TASKS_AVAILABLE") throw new Error(answer.error.message);
}

/** @type {Brief | undefined} */
let brief;
while ((brief = await call("get_next_task", {}))) {
  const { leaseId, task } = brief;
  await work(brief).then(
    (result) => call("complete_task", { leaseId, result }),
    (error) => call("fail_task", { leaseId, error: String(error) }),
  );
  console.log(`reported on ${task.ref}`);
}
await client.close();
