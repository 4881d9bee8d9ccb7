// One echo tool on the official TypeScript SDK, at its fastest: bare node:http, JSON replies, no key, no storage.
// Usage: node echo-server.js stateless|sessions
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { z } from "zod";

const keepsSessions = process.argv[2] === "sessions";
const sessions = new Map();
const inputSchema = z.object({ text: z.string() });

async function connect(response) {
  const server = new McpServer({ name: "echo", version: "1" });
  server.registerTool("echo", { inputSchema }, ({ text }) => ({ content: [{ type: "text", text }] }));
  const transport = new StreamableHTTPServerTransport({
    enableJsonResponse: true,
    sessionIdGenerator: keepsSessions ? randomUUID : undefined,
    onsessioninitialized: (id) => sessions.set(id, transport),
  });
  if (!keepsSessions) response.on("close", () => server.close());
  await server.connect(transport);
  return transport;
}

const http = createServer(async (request, response) => {
  const transport = sessions.get(request.headers["mcp-session-id"]) ?? (await connect(response));
  await transport.handleRequest(request, response, await json(request));
});
http.listen(0, "127.0.0.1", () => console.log(`listening on http://127.0.0.1:${http.address().port}/mcp`));
