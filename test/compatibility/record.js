// `node test/compatibility/record.js` stores an instance in each state as format-N.json.gz. It never replaces one.
import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { asFetch } from "../../dist/src/http/exchange.js";
import { createService } from "../../dist/src/service.js";
import { readSettings } from "../../dist/src/settings.js";
import { FORMAT } from "../../dist/src/storage/store.js";
import { memoryStore } from "../support/memory-store.js";
import { connect } from "../support/tenant.js";
import { beginMoving } from "./moves.js";
import { beginInOffice, officeAnswer } from "./office.js";
import { beginWithPeople } from "./people.js";
import { beginProduct } from "./product.js";

const masterKey = "the master key of the stored fixtures";
const store = { ...memoryStore(), send: async () => undefined };
const sender = { send: async (request) => officeAnswer(request, { isLater: false }) ?? new Promise(() => undefined) };
const mailer = { send: async () => [{ isFinal: false, detail: "451" }] };
const start = (WEIR_INLINE_STARTS) => {
  const settings = readSettings({
    AzureWebJobsStorage: "In=memory",
    WEIR_OPERATOR_KEY: "key",
    WEIR_MASTER_KEY: masterKey,
    WEIR_INLINE_STARTS,
  });
  const service = createService(settings, store, { sender, mailer });
  return { service, ...connect("http://weir.test", "key", asFetch(service.answer)) };
};
const [weir, queuing] = [start("1"), start("0")];
const scope = await weir.scope({ scopeRequestsPerDay: 1 }, "kept");
await scope.ok("PUT", "/secrets/word", { value: "seven!!" });
await scope.ok("PUT", "/throttles/api", { host: "api.test", concurrent: 1 });

const call = "{call: http, with: {method: get, endpoint: 'https://api.test'}}";
const TASKS = {
  calling: call,
  held: call.replace("api.test", "other.test"),
  throttled: call,
  timer: "{for: {in: '[range(100)]'}, do: [{pause: {if: $item == 98, wait: PT1H}}]}",
  listening: "{listen: {to: {one: {with: {type: a, subject: '${ $workflow.id }'}}}}}",
  approval: "{call: approval, with: {title: T, assignees: [a]}}",
  parent: "{run: {workflow: {namespace: tests, name: timer, version: latest}}}",
  undoing: "{wait: P1D, metadata: {finally: [{release: {wait: PT1H}}]}}",
  file: `{do: [{make: {call: file, with: {name: a, text: abc}}}, {pause: {wait: PT1H}},
    {read: {call: file, with: {read: '\${ . }'}}}, {check: {if: '. != "abc"', set: '\${ error }'}}]}`,
  wide: `{do: [{all: {for: {in: '[range(400)]'}, metadata: {parallel: 400},
    do: [{pause: {if: $item % 4 > 0, wait: PT1H}}, {own: {set: '\${ $item }'}}]}},
    {check: {if: '. != [range(400)]', set: '\${ error }'}}]}`,
  growing: `{do: [{all: {for: {in: '[range(12)]'}, do: [{pause: {wait: '\${ {hours: (if $item == 11 then 1 else 0 end)} }',
    export: {as: '{n: $item, texts: ($context.texts + ["x" * 3000])}'}}}]}},
    {check: {if: '($context.texts | add) != "x" * 36000', set: '\${ error }'}}]}`,
  faulted: "{set: '${ $runtime.metadata.variables.mended // error }'}",
  completed: "{set: {}}",
};
const done = "{done: {set: '${ [($secrets.word | length), ($workflow.input.text | length)] }'}}";
for (const [name, task] of Object.entries(TASKS)) {
  await scope.publish(`use: {secrets: [word]}\ndo: [{work: ${task}}, ${done}]`, { name });
  await scope.start({ id: name, input: { text: "x".repeat(20_000) } }, name);
  void weir.service.work({ format: FORMAT, scope: "kept", atMs: 0 });
  await new Promise((resolve) => setTimeout(resolve, 500));
}
await scope.command({ id: "undoing" }, "cancel");
void weir.service.work({ format: FORMAT, scope: "kept", atMs: 0 });
await new Promise((resolve) => setTimeout(resolve, 500));
for (const [id, action] of [["manual", "suspend"], ["cancelled", "cancel"], ["terminated", "terminate"], ["pending"]]) {
  await queuing.inScope("kept").start({ id, input: { text: "x".repeat(20_000) } }, "completed");
  if (action) await scope.command({ id }, action);
}
await scope.publish("schedule: {every: PT90M}\ndo: [{tick: {set: {}}}]", { name: "scheduled" });
await beginInOffice(await weir.scope({}, "office"));
for (let round = 0; round < 6; round++) {
  void weir.service.work({ format: FORMAT, scope: "office", atMs: 0 });
  await new Promise((resolve) => setTimeout(resolve, 1000));
}
const workIn = (id) => async () => {
  void weir.service.work({ format: FORMAT, scope: id, atMs: 0 });
  await new Promise((resolve) => setTimeout(resolve, 1500));
};
await beginWithPeople(await weir.scope({}, "people"), workIn("people"));
await beginMoving(await weir.scope({}, "moving"), workIn("moving"));
await beginProduct(weir, (id) => workIn(id)());

const fixture = {
  masterKey,
  key: await scope.key("admin"),
  hook: new URL((await scope.ok("POST", "/hooks", { type: "a" })).url).pathname,
  link: new URL((await scope.ok("GET", `/approvals/${(await scope.all("/approvals"))[0].id}/links`)).items[0].url)
    .pathname,
  statuses: Object.fromEntries((await scope.all("/instances")).map(({ id, status }) => [id, status])),
  nowMs: Date.now(),
  rows: [...store.partitions].flatMap(([partition, rows]) =>
    [...rows.values()].map((row) => ({ partition, ...row, body: row.body.toString("base64") })),
  ),
  blobs: [...store.blobs].map(([name, { format, body }]) => ({
    name,
    format,
    body: Buffer.from(body).toString("base64"),
  })),
};
writeFileSync(new URL(`./format-${FORMAT}.json.gz`, import.meta.url), gzipSync(JSON.stringify(fixture)), {
  flag: "wx",
});
console.log(fixture.statuses);
process.exit();
