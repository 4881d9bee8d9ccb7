// The official SDK's stdio client, through `taskyard stdio`. Arguments: the program, then its own.
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: "stdio", version: "1" });
client.onerror = (error) => assert.fail(error);
await client.connect(new StdioClientTransport({ command, args, env: process.env }));
const call = (name, given, options) => client.callTool({ name, arguments: given }, undefined, options);

assert.match(client.getInstructions(), /get_next_task/);
const listed = (await client.listTools()).tools.map(({ name }) => name);
assert(listed.includes("get_next_task") && !listed.includes("create_task"), listed.join());
assert((await client.listPrompts()).prompts.length > 0);
const [{ uri }] = (await client.listResources()).resources;
assert.equal((await client.readResource({ uri })).contents[0].uri, uri);

const refused = await call("get_task", { taskId: "nowhere/1" });
assert(refused.isError);
await assert.rejects(call("no_such_tool", {}), /Unknown tool/);

// A wait holds up no other call. Asking for progress makes its answer a stream.
const waiting = call("get_next_task", { waitSeconds: 45 }, { onprogress() {} });
await call("create_task", { title: "Über stdio" });
const { leaseId, task } = (await waiting).structuredContent;
await call("complete_task", { leaseId, result: task.title });
await client.close();
