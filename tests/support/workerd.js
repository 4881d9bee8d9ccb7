// Serves a built Worker on workerd as wrangler.toml configures it, without the rest of `wrangler dev`.
// Usage: node workerd.js BUILD_DIR, with TASKYARD_LISTEN and the Worker's settings in the environment.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { Miniflare, convertV4MiniflareOptions } from "miniflare";
import { unstable_getMiniflareWorkerOptions } from "wrangler";

const MINUTE = 60_000;
const build = process.argv[2];
const [host, port] = process.env.TASKYARD_LISTEN.split(":");
const { compatibilityDate, compatibilityFlags, durableObjects } =
  unstable_getMiniflareWorkerOptions("wrangler.toml").workerOptions;
const wasm = readdirSync(build).filter((name) => name.endsWith(".wasm"));

const miniflare = new Miniflare(
  convertV4MiniflareOptions({
    host,
    port: Number(port),
    cf: false,
    unsafeTriggerHandlers: true,
    compatibilityDate,
    compatibilityFlags,
    // The benchmarks' echo Worker is plain JavaScript, and has no hub.
    durableObjects: wasm.length > 0 ? durableObjects : {},
    modulesRoot: build,
    modules: [
      { type: "ESModule", path: join(build, "index.js") },
      ...wasm.map((name) => ({ type: "CompiledWasm", path: join(build, name) })),
    ],
    bindings: Object.fromEntries(Object.entries(process.env).filter(([name]) => name.startsWith("TASKYARD_"))),
  }),
);
const url = await miniflare.ready;
console.log(`listening on ${url.host}`);

// workerd has no scheduler, so this stands in for the cron trigger.
function scheduleCron() {
  setTimeout(() => {
    scheduleCron();
    fetch(new URL("/cdn-cgi/local/scheduled", url)).catch(console.error);
  }, MINUTE - (Date.now() % MINUTE));
}
if (process.env.TASKYARD_TEST_CRON !== "off") scheduleCron();
