// Works a 12-task plan with 14 dependencies, and prints the calls and reply tokens that each task cost.
// Usage: node tokens.js MCP_URL claim|next
import assert from "node:assert/strict";
import { getEncoding } from "js-tiktoken";

const PLAN = [
  ["Model the invoices", [], "Describe invoices, their lines and their customers as tables with keys."],
  ["Set up the service", [], "Start the web service with its configuration, logging and a probe."],
  ["Store the invoices", [1], "Add functions that save, load and void an invoice in one transaction."],
  ["Number the invoices", [3], "Give each invoice the next number of its year, with no gaps or reuse."],
  ["Accept new invoices", [2, 4], "Take a draft over HTTP, check its totals and answer with its number."],
  ["Render an invoice", [2, 3], "Serve an invoice as a printable page in the customer's own language."],
  ["Track who opened it", [6], "Note each time a customer opens an invoice, without slowing the page."],
  ["Require an API key", [5], "Refuse any write that lacks a valid key, and keep only keys' hashes."],
  ["Limit request rates", [8], "Allow each key sixty writes a minute and say when to try once more."],
  ["Report on payments", [7, 8], "Sum what is paid, due and overdue for each customer and each month."],
  ["Test the whole flow", [9, 10], "Drive an invoice from draft to payment against a running service."],
  ["Write the user guide", [11], "Explain setting up, each endpoint and the limits, with one example."],
];
const [url, style] = process.argv.slice(2);
const encoding = getEncoding("o200k_base");
const cost = { calls: 0, tokens: 0 };
const resultOf = (step) => `Finished step ${step}; the tests pass. What follows should read NOTES-${step}-B first.`;

async function call(name, input) {
  const response = await fetch(url, {
    method: "POST",
    headers: { Authorization: `Bearer ${process.env.TASKYARD_API_KEY}`, "Content-Type": "application/json" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: input } }),
  });
  const { content, isError } = (await response.json()).result;
  assert(!isError, content[0].text);
  cost.calls += 1 / PLAN.length;
  cost.tokens += encoding.encode(content.map(({ text }) => text).join("")).length / PLAN.length;
  return JSON.parse(content[0].text);
}

await call("update_project", {
  instructions: "A Go service on PostgreSQL. Run go test and go vet before you finish. Keep every commit small.",
});
await call("create_tasks", {
  tasks: PLAN.map(([title, needs, goal], index) => ({
    key: `step${index + 1}`,
    title,
    instructions: `${goal}\n\nWork in internal/step${index + 1}; return errors, and never panic.`,
    criteria: ["Unit tests cover the new code"],
    dependsOn: needs.map((step) => `step${step}`),
  })),
});

Object.assign(cost, { calls: 0, tokens: 0 });
let next;
for (let left = PLAN.length; left > 0; left--) {
  const claim = next ?? (await call("get_next_task", {}));
  const index = PLAN.findIndex(([title]) => title === claim.task.title);
  for (const step of PLAN[index][1]) assert(JSON.stringify(claim).includes(resultOf(step)), "a brief lacks a result");
  ({ next } = await call("complete_task", { leaseId: claim.leaseId, result: resultOf(index + 1), next: style === "next" }));
}
console.log(JSON.stringify({ calls: Number(cost.calls.toFixed(2)), tokens: cost.tokens }));
