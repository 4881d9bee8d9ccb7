// An issuer that signs any claims, with Node's own crypto. POST /sign/KEY takes them as JSON.
// The keys `shared` and those named for an algorithm are published, `next` only after POST /rotate,
// and `stranger` never.
import { constants, createHmac, generateKeyPairSync, sign } from "node:crypto";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const pair = (alg, { publicKey, privateKey }, options = {}) => {
  const hash = alg === "EdDSA" ? null : `sha${alg.slice(2)}`;
  const signer = (data) => sign(hash, Buffer.from(data), { key: privateKey, dsaEncoding: "ieee-p1363", ...options });
  return { alg, signer, jwk: publicKey.export({ format: "jwk" }) };
};
const rsa = generateKeyPairSync("rsa", { modulusLength: 2048 });
const pss = { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: constants.RSA_PSS_SALTLEN_DIGEST };
const ec = (bits) => pair(`ES${bits}`, generateKeyPairSync("ec", { namedCurve: `P-${bits}` }));
const pairs = [
  ...[256, 384, 512].flatMap((bits) => [pair(`RS${bits}`, rsa), pair(`PS${bits}`, rsa, pss)]),
  ec(256),
  ec(384),
  pair("EdDSA", generateKeyPairSync("ed25519")),
];
const shared = Buffer.alloc(32, 7);
const keys = {
  ...Object.fromEntries(pairs.map((key) => [key.alg, key])),
  next: ec(256),
  stranger: { ...ec(256), kid: "ES256" },
  none: { alg: "none", signer: () => Buffer.alloc(0), kid: "RS256" },
  shared: {
    alg: "HS256",
    signer: (data) => createHmac("sha256", shared).update(data).digest(),
    jwk: { kty: "oct", k: shared.toString("base64url") },
  },
};
const published = [...pairs.map(({ alg }) => alg), "shared"];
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
