// Work that comes in any size, for bench/growth.js and for the test of the bytes that it writes.
import assert from "node:assert/strict";
import { hash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

const loop = (task, parallel) =>
  `do: [{loop: {for: {in: .items}, do: [{each: {${task}}}]${parallel ? `, metadata: {parallel: ${parallel}}` : ""}}},
        {count: {set: {count: '\${ ${parallel ? "." : "$context.results"} | length }'}}}]`;
const ADD = "export: {as: '$context | .results += [$output]'}";
const run = (name, isAwaited = true) =>
  `run: {await: ${isAwaited}, workflow: {namespace: tests, name: ${name}, version: 1.0.0, input: '\${ $item }'}}`;
const PART = "{with: {type: part}, correlate: {n: {from: .data.id, expect: '${ $item.id }'}}}";

/** Each takes `{items}`, and gives the `count` of the results that it has gathered. */
export function growingWorkflows(url) {
  const call = `call: http, with: {method: get, endpoint: '${url}'}, output: {as: $item}`;
  return {
    quick: "do: [{copy: {set: '${ . }'}}]",
    calling: `do: [{each: {call: http, with: {method: get, endpoint: '${url}'}}}]`,
    children: loop(run("quick"), 1000),
    "calling-children": loop(run("calling"), 1000),
    "unawaited-children": loop(`${run("quick", false)}, output: {as: $item}`, 1000),
    "context-pure": loop(`set: '\${ $item }', ${ADD}`),
    "context-calls": loop(`${call}, ${ADD}`),
    "ten-calls": loop(call, 10),
    "wide-calls": loop(call, 1000),
    "wide-waits": loop("wait: '${ {milliseconds: ($index % 1000)} }', output: {as: $item}", 1000),
    "wide-listens": loop(`listen: {to: {one: ${PART}}}`, 1000),
    "many-events": `do: [{all: {listen: {to: {any: [{with: {type: part}}], until: 'length == ($workflow.input.items | length)'}}}},
                         {count: {set: {count: '\${ length }'}}}]`,
  };
}

/** Names are hashes, so that compression hides nothing. */
const itemsOf = (size) => Array.from({ length: size }, (_, id) => ({ id, name: hash("sha256", String(id), "base64") }));

const HEARS_EVENTS = ["wide-listens", "many-events"];
let runs = 0;

/** Runs one of them to its end. `call(method, path, body, headers)` asks a scope, and gives the answer's body. */
export async function grow(call, name, size) {
  const [id, items] = [`run-${++runs}`, itemsOf(size)];
  const look = (seconds) => call("GET", `/instances/${id}`, undefined, { prefer: `wait=${seconds}` });
  await call("POST", `/workflows/${name}/instances`, { id, input: { items } });
  if (HEARS_EVENTS.includes(name)) {
    while ((await look(0)).status !== "waiting") await sleep(200);
    for (const data of items)
      await call("POST", "/events", {
        specversion: "1.0",
        id: `${id}-${data.id}`,
        source: "/parts",
        type: "part",
        data,
      });
  }
  let instance = await look(60);
  while (!instance.endedAt && !instance.suspension) instance = await sleep(200).then(() => look(60));
  assert.deepEqual([instance.error ?? instance.suspension ?? null, instance.output], [null, { count: size }]);
}
