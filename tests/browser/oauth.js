// The official SDK's client, from the bare URL to a revoked grant, with a person in Chromium.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { ClientCredentialsProvider } from "@modelcontextprotocol/sdk/client/auth-extensions.js";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { base, inspect, launch } from "./sign-in-support.js";

const listener = createServer((_, response) => response.end("You can close this tab.")).listen(0, "127.0.0.1");
await once(listener, "listening");
const redirectUrl = `http://127.0.0.1:${listener.address().port}/callback`;

/** An app's stored sign-in, as the SDK wants it. */
const provider = (saved) => ({
  saved,
  redirectUrl,
  clientMetadata: { client_name: "Claude Code", redirect_uris: [redirectUrl], token_endpoint_auth_method: "none" },
  clientInformation: () => saved.client,
  saveClientInformation: (client) => void (saved.client = client),
  tokens: () => saved.tokens,
  saveTokens: (tokens) => void (saved.tokens = tokens),
  codeVerifier: () => saved.verifier,
  saveCodeVerifier: (verifier) => void (saved.verifier = verifier),
  redirectToAuthorization: (url) => void (saved.authorizationUrl = url.href),
  invalidateCredentials: () => void (saved.tokens = undefined),
});
const transport = (authProvider) => new StreamableHTTPClientTransport(new URL(`${base}/mcp`), { authProvider });

async function call(authProvider, name) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport(authProvider));
  const { structuredContent } = await client.callTool({ name, arguments: {} });
  await client.close();
  return structuredContent;
}

async function revoke({ client, tokens }, kind) {
  const body = new URLSearchParams({ client_id: client.client_id, token: tokens[kind] });
  assert.equal((await fetch(`${base}/revoke`, { method: "POST", body })).status, 200);
}

const app = provider({});
await assert.rejects(call(app, "whoami"), UnauthorizedError);

const browser = await launch();
const page = await browser.newPage();
page.setDefaultTimeout(60_000);
await page.goto(process.env.LINK);
await inspect(page, "link");
await page.goto(app.saved.authorizationUrl);
await inspect(page, "sign-in");
await page.getByLabel("Your key or sign-in link").fill("not a key");
await page.keyboard.press("Enter");
await page.getByRole("alert").waitFor();
await page.getByLabel("Your key or sign-in link").fill(process.env.LINK);
await page.getByRole("button", { name: "Sign in" }).click();

await page.getByRole("heading", { name: "Connect Claude Code?" }).waitFor();
await page.getByLabel("Worker").check();
await page.getByLabel("platform").check();
await inspect(page, "consent");
await page.getByRole("button", { name: "Approve" }).click();
await page.waitForURL(`${redirectUrl}?*`);
await transport(app).finishAuth(new URL(page.url()).searchParams.get("code"));

const me = await call(app, "whoami");
assert.deepEqual([me.name, me.role], ["ana/claude-code", "worker"]);
assert.deepEqual((await call(app, "list_projects")).projects.map(({ name }) => name), ["platform"]);

// Twenty processes that share the sign-in all find its access token dead, and each refreshes by itself.
await revoke(app.saved, "access_token");
const siblings = Array.from({ length: 20 }, () => provider({ ...app.saved, authorizationUrl: undefined }));
for (const answer of await Promise.all(siblings.map((sibling) => call(sibling, "whoami")))) {
  assert.equal(answer.name, "ana/claude-code");
}
for (const { saved } of siblings) {
  assert.notEqual(saved.tokens.refresh_token, app.saved.tokens.refresh_token);
  assert.equal(saved.authorizationUrl, undefined);
}

await revoke(siblings[0].saved, "refresh_token");
await assert.rejects(call(siblings[1], "whoami"), UnauthorizedError);
await page.goto(siblings[1].saved.authorizationUrl);
await page.getByRole("button", { name: "Sign out" }).click();
await page.getByRole("heading", { name: "Sign in" }).waitFor();
await page.goto(`${base}/authorize?client_id=unknown`);
await inspect(page, "error");

const ci = new ClientCredentialsProvider({ clientId: "ci", clientSecret: process.env.CI_KEY, expectedIssuer: base });
assert.equal((await call(ci, "whoami")).name, "ci");

await browser.close();
listener.close();
