// Sign-in through oidc-provider, a certified OpenID provider. A login there is its subject and its address.
import assert from "node:assert/strict";
import { once } from "node:events";
import Provider from "oidc-provider";
import { base, inspect, launch } from "./sign-in-support.js";

const issuer = new URL(process.env.ISSUER);
const provider = new Provider(issuer.origin, {
  clients: [
    { client_id: "taskyard", client_secret: "a secret: with + and %", redirect_uris: [`${base}/sign-in/oidc/callback`] },
  ],
  pkce: { required: () => true },
  claims: { email: ["email", "email_verified"] },
  findAccount: (_, sub) => ({
    accountId: sub,
    claims: () => ({ sub, email: sub.replace("unverified-", ""), email_verified: !sub.startsWith("unverified-") }),
  }),
});
const listener = provider.listen(issuer.port, issuer.hostname);
await once(listener, "listening");
const browser = await launch();

async function signIn(login) {
  const page = await browser.newPage();
  page.setDefaultTimeout(60_000);
  // The provider's own pages load a web font.
  await page.route((url) => url.hostname !== issuer.hostname, (route) => route.abort());
  await page.goto(`${base}/sign-in?next=/api/actors/@me`);
  await page.getByRole("link", { name: `Continue with ${issuer.hostname}` }).click();
  await page.locator("[name=login]").fill(login);
  await page.locator("[name=password]").fill("any");
  await page.getByRole("button", { name: "Sign-in" }).click();
  await page.getByRole("button", { name: "Continue" }).click();
  await page.waitForURL(`${base}/**`);
  return page;
}

for (const [login, name] of [
  ["ana@guest.example", "ana"],
  ["unverified-bo@guest.example", "bo"],
  ["cy@team.example", "cy"],
  ["cy@team.example", "cy"],
  ["admin@team.example", "admin-2"],
]) {
  const page = await signIn(login);
  assert.equal(JSON.parse(await page.locator("pre").innerText()).actor.name, name);
}
for (const login of ["unverified-ana@guest.example", "unverified-di@team.example", "di@guest.example"]) {
  const page = await signIn(login);
  assert.match(await page.getByRole("alert").innerText(), /not invited/);
  assert.ok((await page.context().cookies()).every(({ name }) => !name.includes("taskyard")));
  await inspect(page, "not-invited");
}

await browser.close();
listener.close();
