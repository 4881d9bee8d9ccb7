// Verifies recorded deliveries with the official library. Arguments: the secret, and the requests as JSON.

import assert from "node:assert/strict";
import { Webhook } from "standardwebhooks";

const [secret, recorded] = process.argv.slice(2);
const webhook = new Webhook(secret);
const requests = JSON.parse(recorded);

for (const { headers, body } of requests) {
  assert.deepEqual(webhook.verify(body, headers), JSON.parse(body));
  assert.throws(() => webhook.verify(`${body} `, headers), /signature/);
}
console.log(`verified ${requests.length}`);
