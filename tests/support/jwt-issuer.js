// An issuer that signs any claims, with Node's own crypto. POST /sign/KEY takes them as JSON.
// The keys `rsa`, `ec` and `shared` are published, `next` only after POST /rotate, and `stranger` never.
import { createHmac, generateKeyPairSync, sign } from "node:crypto";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const pair = (alg, type, options) => {
  const { publicKey, privateKey } = generateKeyPairSync(type, options);
  const signer = (data) => sign("sha256", Buffer.from(data), { key: privateKey, dsaEncoding: "ieee-p1363" });
  return { alg, signer, jwk: publicKey.export({ format: "jwk" }) };
};
const shared = Buffer.alloc(32, 7);
const keys = {
  rsa: pair("RS256", "rsa", { modulusLength: 2048 }),
  ec: pair("ES256", "ec", { namedCurve: "P-256" }),
  next: pair("ES256", "ec", { namedCurve: "P-256" }),
  stranger: { ...pair("ES256", "ec", { namedCurve: "P-256" }), kid: "ec" },
  none: { alg: "none", signer: () => Buffer.alloc(0), kid: "rsa" },
  shared: {
    alg: "HS256",
    signer: (data) => createHmac("sha256", shared).update(data).digest(),
    jwk: { kty: "oct", k: shared.toString("base64url") },
  },
};
const published = ["rsa", "ec", "shared"];
const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");

function token(name, given) {
  const { alg, signer, kid = name } = keys[name];
  const claims = Object.entries({ iss: issuer, exp: Math.floor(Date.now() / 1000) + 300, ...given });
  const signed = `${encode({ alg, kid })}.${encode(Object.fromEntries(claims.filter(([, value]) => value !== null)))}`;
  return `${signed}.${signer(signed).toString("base64url")}`;
}

const server = createServer(async (request, response) => {
  const [, route, name] = request.url.split("/");
  if (route === "sign") return response.end(token(name, await json(request)));
  if (route === "rotate") published.push("next");
  const jwks = { keys: [{ kty: "unheard-of" }, ...published.map((kid) => ({ kid, ...keys[kid].jwk }))] };
  response.end(JSON.stringify(route === "jwks" ? jwks : { issuer, jwks_uri: `${issuer}/jwks` }));
});
await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
const issuer = `http://127.0.0.1:${server.address().port}`;
console.log(`listening on ${issuer}`);
