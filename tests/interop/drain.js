// Drains the queue at an MCP URL with the official TypeScript SDK.
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const client = new Client({ name: "drain", version: "1" });
const requestInit = { headers: { Authorization: `Bearer ${process.env.TASKYARD_API_KEY}` } };
await client.connect(new StreamableHTTPClientTransport(new URL(process.argv[2]), { requestInit }));
const { tools } = await client.listTools();
assert(tools.some(({ name }) => name === "get_next_task"));

for (;;) {
  const claim = await client.callTool({ name: "get_next_task", arguments: {} });
  if (claim.isError) {
    assert.equal(JSON.parse(claim.content[0].text).error.code, "NO_TASKS_AVAILABLE");
    break;
  }
  const { leaseId, task } = claim.structuredContent;
  const report = await client.callTool({ name: "complete_task", arguments: { leaseId, result: task.title } });
  assert.equal(report.structuredContent.task.status, "completed");
}
await client.close();
