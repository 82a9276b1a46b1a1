// Requests and answers are handled as text here, since the tests' own JSON would round the ids.
import { afterAll, expect, test } from "vitest";
import { toJson, Weir } from "../../src/client/index.ts";
import { execute, folderWith, weirCommand } from "../support/cli.js";
import { blocksIn } from "../support/docs.js";
import { event, send } from "../support/events.js";
import { useService } from "../support/service.js";
import { startSmtp } from "../support/smtp.js";

const smtp = await startSmtp();
afterAll(smtp.close);
const { weir, mock } = useService(() => ({ WEIR_SMTP_URL: smtp.url }));

/** Both round to the first. */
const [EVEN, ODD] = [9007199254740992, 9007199254740993n];
const JSON_TYPE = { "content-type": "application/json" };

const answer = (path, body, status = 200) => mock.on(path, () => ({ status, headers: JSON_TYPE, body }));
const clientOf = ({ id }, bigints = true) => new Weir({ url: weir.url, key: weir.key, bigints }).scope(id);
const start = (scope, body) => clientOf(scope).request("POST /workflows/{name}/instances", { name: "test", body });
const ended = (scope, { id }) => clientOf(scope).request("GET /instances/{id}", { id, waitSeconds: 50 });

async function outputOf(scope, body, input) {
  await scope.publish(body);
  const { status, error, output } = await ended(scope, await start(scope, { input }));
  expect(status, toJson(error)).toBe("completed");
  return output;
}

test("the id in a response is the one that the next call deletes", async () => {
  answer("/item", `{"id":${ODD}}`);
  const scope = await weir.scope();
  await scope.run(`
    do:
      - read: {call: http, with: {method: get, endpoint: '${mock.url}/item'}}
      - remove:
          call: http
          with: {method: delete, endpoint: '${mock.url}/items/{id}', query: {id: '\${ .id }'}, headers: {x-id: '\${ .id }'}, body: '\${ . }'}`);
  expect(mock.requests[1]).toMatchObject({
    url: `/items/${ODD}?id=${ODD}`,
    headers: { "x-id": `${ODD}` },
    text: `{"id":${ODD}}`,
  });
});

test("to jq it is a number that compares by its digits, and arithmetic rounds it", async () => {
  const body = `
    input: {schema: {document: {properties: {id: {type: integer, minimum: ${ODD}}}}}}
    do:
      - all:
          set:
            written: [${ODD}, -${ODD}, 0x20000000000001, '\${ ${ODD} }']
            read: '\${ .id | [(tostring | tonumber), (tojson | fromjson), "#\\(.)", type] }'
            compared: '\${ [.id == .other, .id > .other, .id == ${ODD}] }'
            ordered: '\${ [.id, .other, .id] | [sort, unique, (group_by(.) | length), max] }'
            computed: '\${ .id + 0 }'`;
  expect(await outputOf(await weir.scope(), body, { id: ODD, other: EVEN })).toEqual({
    written: [ODD, -ODD, ODD, ODD],
    read: [ODD, ODD, `#${ODD}`, "number"],
    compared: [false, true, true],
    ordered: [[EVEN, ODD, ODD], [EVEN, ODD], 2, ODD],
    computed: EVEN,
  });
});

test("it passes from a variable through a child, a script, a large value and an error's body", async () => {
  answer("/locked", `{"id":${ODD}}`, 422);
  const scope = await weir.scope();
  await clientOf(scope).request("PUT /", { body: { variables: { id: ODD } } });
  await scope.publish(`do: [{pause: {wait: PT0.01S}}]`, { name: "child" });
  const body = `
    do:
      - pad: {set: {id: '\${ $runtime.metadata.variables.id }', padding: '\${ "x" * 200000 }'}}
      - pass: {run: {workflow: {namespace: tests, name: child, version: 1.0.0}}}
      - all:
          fork:
            branches:
              - keep: {set: '\${ .id }'}
              - script:
                  run:
                    script:
                      language: js
                      stdin: '\${ {id} }'
                      arguments: ['\${ .id }']
                      code: 'import fs from "fs"; console.log(fs.readFileSync(0), process.argv[2])'
              - refused:
                  try: [{call: {call: http, with: {method: get, endpoint: '${mock.url}/locked'}}}]
                  catch: {do: [{read: {set: '\${ $error.response.body.id }'}}]}`;
  expect(await outputOf(scope, body)).toEqual([ODD, `{"id":${ODD}} ${ODD}\n`, ODD]);
});

test("a secret that is such a number is sent whole, and masked", async () => {
  const scope = await weir.scope();
  await clientOf(scope).request("PUT /secrets/{name}", { name: "pin", body: { value: { pin: ODD } } });
  const body = `
    use: {secrets: [pin]}
    do: [{send: {call: http, with: {method: post, endpoint: '${mock.url}', body: '\${ $secrets.pin }'}}}, {show: {set: '\${ $secrets.pin }'}}]`;
  expect(await outputOf(scope, body)).toEqual({ pin: "***" });
  expect(mock.requests[0].text).toBe(`{"pin":${ODD}}`);
});

test("an OpenAPI document in YAML keeps it", async () => {
  const document = `{openapi: 3.0.3, servers: [{url: '/{shop}', variables: {shop: {default: ${ODD}}}}],
    paths: {'/{id}': {get: {operationId: read, parameters: [{name: id, in: path}]}}}}`;
  mock.on("/api", () => ({ body: document }));
  const call = `{document: {endpoint: '${mock.url}/api'}, operationId: read, parameters: {id: -${ODD}}}`;
  await outputOf(await weir.scope(), `do: [{read: {call: openapi, with: ${call}}}]`);
  expect(mock.requests[1].path).toBe(`/${ODD}/-${ODD}`);
});

test("an event from a hook reaches only the instance that waits for its id", async () => {
  const scope = await weir.scope();
  await scope.publish(`
    do:
      - hear: {listen: {to: {one: {with: {type: paid}, correlate: {id: {from: .data.id, expect: '\${ .id }'}}}}}}`);
  const [even, odd] = [await start(scope, { input: { id: EVEN } }), await start(scope, { input: { id: ODD } })];
  for (const each of [even, odd]) await scope.until(each, "waiting");
  const { url } = await scope.ok("POST", "/hooks", { type: "paid" });
  for (const [instance, id] of [
    [odd, ODD],
    [even, EVEN],
  ]) {
    await weir.ok("POST", new URL(url).pathname, `{"id":${id}}`, JSON_TYPE);
    expect((await ended(scope, instance)).output).toEqual([{ id }]);
  }
});

test("it passes from a hook's request through a file, a multipart body and a callback to the reply", async () => {
  const scope = await weir.scope();
  await scope.publish(`
    schedule: {on: {one: {with: {type: order}}}}
    input: {from: '.[0].data.body'}
    do:
      - write: {call: file, with: {name: a.json, text: '\${ tojson }'}}
      - read: {call: file, with: {read: '\${ . }', as: json}}
      - send:
          call: http
          with:
            method: post
            endpoint: '${mock.url}'
            headers: {content-type: multipart/form-data, x-back: '\${ $workflow.callbackUrl }'}
            body: '\${ . }'
      - hear: {listen: {to: {one: {with: {type: weir.callback}}}}}
      - answer: {call: respond, with: {headers: {x-id: '\${ .[0].body }'}, body: '\${ [.[0].body] }'}}`);
  mock.on("/", async ({ headers, text }) => {
    await fetch(headers["x-back"], { method: "POST", headers: JSON_TYPE, body: /^\d+(?=\r)/m.exec(text)[0] });
  });
  const { url } = await scope.ok("POST", "/hooks", { type: "order", request: true });
  const reply = await fetch(url, { method: "POST", headers: JSON_TYPE, body: `{"id":${ODD}}` });
  expect([reply.headers.get("x-id"), await reply.text()]).toEqual([`${ODD}`, `[${ODD}]`]);
});

test("as an emitted event's id and subject, neighbours start an instance each", async () => {
  const scope = await weir.scope();
  const on = `schedule: {on: {one: {with: {type: made, shop: ${ODD}}}}}\ndo: [{pause: {wait: PT1H}}]`;
  await scope.publish(on, { name: "follower" });
  await send(scope, event("made", { shop: EVEN, subject: "another shop" }));
  const made = `{type: made, shop: ${ODD}, id: '\${ $item }', subject: '\${ $item }', data: '\${ $item }'}`;
  await outputOf(scope, `do: [{each: {for: {in: .}, do: [{tell: {emit: {event: {with: ${made}}}}}]}}]`, [EVEN, ODD]);
  const followers = () => scope.all("/instances?workflow=follower");
  await expect
    .poll(async () => (await followers()).map(({ subject }) => subject).sort())
    .toEqual([`${EVEN}`, `${ODD}`]);
  const { id } = (await followers()).find(({ subject }) => subject === `${ODD}`);
  expect((await clientOf(scope).request("GET /instances/{id}", { id })).input).toMatchObject([{ data: ODD }]);
});

test("a start is a repeat only with the very same id", async () => {
  const scope = await weir.scope();
  await scope.publish("do: [{pause: {wait: PT1H}}]");
  const statusOf = async (id, input) =>
    (await scope.call("POST", "/workflows/test/instances", toJson({ id, input }), JSON_TYPE)).status;
  expect([await statusOf("a", EVEN), await statusOf("a", ODD), await statusOf("a", EVEN)]).toEqual([201, 409, 200]);
  expect([await statusOf("b", ODD), await statusOf("b", EVEN), await statusOf("b", ODD)]).toEqual([201, 409, 200]);
});

test("an approval's mail, page and form keep it", async () => {
  const scope = await weir.scope();
  await scope.publish(`
    do:
      - review:
          call: approval
          with:
            title: '\${ "Pay \\(.)?" }'
            assignees: [lead@example.com]
            form: {properties: {id: {type: integer, default: ${ODD}}, kind: {enum: [${EVEN}, ${ODD}]}}}`);
  const instance = await start(scope, { input: ODD });
  await expect.poll(() => smtp.mails.length).toBe(1);
  const [{ subject, link }] = smtp.mails;
  expect(subject).toContain(`Pay ${ODD}?`);
  expect(await (await fetch(link)).text()).toMatch(
    new RegExp(`<input [^>]*value="${ODD}".*<option value="${ODD}"`, "s"),
  );
  await fetch(link, {
    method: "POST",
    body: new URLSearchParams({ outcome: "approve", "data.id": `${ODD}`, "data.kind": `${ODD}` }),
  });
  expect((await ended(scope, instance)).output.decisions[0].data).toEqual({ id: ODD, kind: ODD });
});

test("the client gives doubles unless it is asked for bigints, and the command prints the digits", async () => {
  const scope = await weir.scope();
  await scope.publish(`do: [{keep: {set: {id: '\${ .id }', own: ${ODD}}}}]`);
  const cwd = folderWith({ "input.yaml": `id: ${ODD}` });
  const env = { WEIR_URL: weir.url, WEIR_KEY: weir.key, WEIR_SCOPE: scope.id };
  const { out } = await weirCommand("start test --id a --input @input.yaml --wait --json".split(" "), { cwd, env });
  expect(out).toContain(`"id": ${ODD},\n    "own": ${ODD}`);
  expect(toJson(await clientOf(scope).all("GET /instances/{id}/history", { id: "a" }))).toContain(`"own":${ODD}`);
  const { definition } = await clientOf(scope).request("GET /workflows/{name}/versions/{version}", {
    name: "test",
    version: "1.0.0",
  });
  expect(definition.do[0].keep.set.own).toBe(ODD);
  const { output } = await clientOf(scope, false).request("GET /instances/{id}", { id: "a" });
  expect(JSON.stringify(output)).toBe(`{"id":${EVEN},"own":${EVEN}}`);
});

test("the client's example in the docs gives what it says", async () => {
  await (await weir.scope({}, "demo")).publish("do: [{pass: {set: '${ . }'}}]");
  const [example] = blocksIn("docs/numbers.md", "js");
  const env = { WEIR_URL: weir.url, WEIR_KEY: weir.key };
  const { out } = await execute(process.execPath, ["--input-type=module", "-e", example], { env });
  expect(out).toBe(`{"id":${ODD}}\n`);
});

test("a number with too many digits is refused by name, wherever it comes from", async () => {
  const digits = "7".repeat(4001);
  answer("/huge", `[${digits}]`);
  const scope = await weir.scope();
  const messages = [
    (await scope.call("PUT", "", `{"variables": {"a": ${digits}}}`, JSON_TYPE)).body.detail,
    await scope.publish(`do: [{a: {set: {a: ${digits}}}}]`).catch(String),
    (await scope.run(`do: [{a: {set: '\${ "7" * 4001 | tonumber }'}}]`)).error.detail,
    (await scope.run(`do: [{a: {call: http, with: {method: get, endpoint: '${mock.url}/huge'}}}]`)).error.detail,
  ];
  for (const message of messages) expect(message).toMatch(/4,?000 digits/);
});
