import { buffer } from "node:stream/consumers";
import fc from "fast-check";
import { expect, test } from "vitest";
import { FileStore } from "../../src/features/files/file-store.ts";
import { readMultipart } from "../../src/features/files/multipart.ts";
import { Keyring } from "../../src/storage/keyring.ts";
import { openStorage } from "../../src/storage/storage.ts";
import { Outage } from "../../src/storage/store.ts";
import { download, MIB, noise, put, upload } from "../support/files.js";
import { useAzurite } from "../support/storage.js";
import { mockForTest, workerForTest } from "../support/workers.js";

const account = useAzurite();

async function storedFor({ id }) {
  const rows = await account.store.list(id, { after: "", before: "\u00ff", limit: 1000 });
  const keys = rows.map(({ key }) => key).filter((key) => key.includes("weir-file-"));
  return [...keys, ...(await account.store.listBlobs(`${id}/`, 1000))];
}

/** Moves the clock, and waits until nothing in the scope is overdue. */
async function pass(worker, scope, span) {
  const { now } = await worker.advance(span);
  const overdue = async () => {
    await worker.service.sweep();
    return account.store.list(scope.id, { after: "d|", before: `d|${now}`, limit: 1 });
  };
  await expect.poll(overdue).toEqual([]);
}

const statusOf = async (scope, { id }) => (await scope.call("HEAD", `/files/${id}`)).status;

test("an unused upload lives for a day, and a used one as long as its last holder", async () => {
  const worker = workerForTest(account.store);
  const scope = await worker.scope({ retention: "P2D" });
  const [unused, used] = [await upload(scope, "a", "abc"), await upload(scope, "b", noise(MIB + 1))];
  await scope.run([{ drop: { set: {} } }], { used });
  const listener = await scope.begin([
    { hear: { listen: { to: { one: { with: { type: "t" } } } } } },
    { nap: { wait: "P20D" } },
  ]);
  await scope.until(listener, "waiting");
  const data = { used, padding: "x".repeat(20_000) };
  await scope.ok("POST", `/instances/${listener.id}/events`, {
    specversion: "1.0",
    id: "1",
    source: "s",
    type: "t",
    data,
  });
  await pass(worker, scope, "PT23H");
  expect(await statusOf(scope, unused)).toBe(200);
  await pass(worker, scope, "P19D");
  expect([await statusOf(scope, unused), await statusOf(scope, used)]).toEqual([404, 200]);
  await pass(worker, scope, "P1D");
  await scope.until(listener, "completed");
  await pass(worker, scope, "PT47H");
  expect(await statusOf(scope, used)).toBe(200);
  await pass(worker, scope, "PT2H");
  await pass(worker, scope, "PT2M");
  await expect.poll(() => storedFor(scope)).toEqual([]);
});

test("a broken download or upload leaves nothing behind", async () => {
  const [worker, mock] = [workerForTest(account.store), await mockForTest()];
  const scope = await worker.scope();
  const hasBlob = () => expect.poll(() => account.store.listBlobs(`${scope.id}/`, 1)).toHaveLength(1);
  mock.on("/", async (_request, response) => {
    response.writeHead(200, { "content-length": 3 * MIB }).write(noise(2 * MIB));
    await hasBlob();
    response.destroy();
  });
  expect((await scope.run([{ get: download(mock.url) }])).error.detail).toMatch("The connection broke");
  expect(await storedFor(scope)).toEqual([]);

  async function* body() {
    yield noise(2 * MIB);
    await hasBlob();
    throw new Error("The caller hung up");
  }
  const [url, headers] = [`http://weir.test/v1/scopes/${scope.id}/files`, { authorization: "Bearer the-operator-key" }];
  const { status } = await worker.service.answer({ method: "POST", url, headers: new Headers(headers), body: body() });
  expect([status, await storedFor(scope)]).toEqual([400, []]);
});

test("a deletion that an outage cuts short is finished within minutes", async () => {
  let isOut = false;
  const intercept = async (name, _args, proceed) => {
    if (isOut && name === "deleteBlob") throw new Outage("Injected");
    return proceed();
  };
  const worker = workerForTest(account.store, { intercept });
  const scope = await worker.scope();
  const part = await upload(scope, "a", "abc");
  const blobs = () => account.store.listBlobs(`${scope.id}/`, 10);
  const [ofPart] = await blobs();
  isOut = true;
  await scope.ok("POST", "/files/join", { name: "b", parts: [part.id], deleteParts: true });
  expect(await blobs()).toContain(ofPart);
  isOut = false;
  await pass(worker, scope, "PT2M");
  expect(await blobs()).not.toContain(ofPart);
});

test("a copy waits out failing blob calls, and its bytes are sealed", async () => {
  let calls = 0;
  const intercept = (name, _args, proceed) =>
    /^(put|get)Blob$/.test(name) && calls++ % 2 === 0 ? Promise.reject(new Outage("Try again")) : proceed();
  const [worker, mock] = [workerForTest(account.store, { intercept }), await mockForTest()];
  const [scope, bytes] = [await worker.scope(), Buffer.alloc(2 * MIB, "confidential ")];
  mock.on("/from", () => ({ body: bytes }));
  await scope.run([{ get: download(`${mock.url}/from`) }, { send: put(`${mock.url}/to`) }]);
  expect(mock.requests.map((request) => request.bytes.equals(bytes))).toEqual([false, true]);
  const blobs = await Promise.all(
    (await account.store.listBlobs(`${scope.id}/`, 9)).map((name) => account.store.getBlob(name)),
  );
  expect(blobs.map(({ body }) => Buffer.from(body).includes("confidential"))).toEqual([false, false]);
});

test("a file opens under a new master key once it is resealed", async () => {
  const [before, after] = ["a master key of thirty-two letters", "another key, also thirty-two long"];
  const scope = await workerForTest(account.store).scope();
  const file = await upload(scope, "a.txt", "abc");
  const read = () =>
    workerForTest(account.store, { settings: { WEIR_MASTER_KEY: after } })
      .inScope(scope.id)
      .call("GET", `/files/${file.id}`);
  expect((await read()).status).toBe(503);
  const settings = { WEIR_MASTER_KEY: after, WEIR_PREVIOUS_MASTER_KEYS: before };
  await workerForTest(account.store, { settings }).ok("POST", "/v1/reseal");
  expect((await read()).body).toBe("abc");
});

async function multipartReader() {
  const scope = await workerForTest(account.store).scope();
  const fileStore = new FileStore(openStorage({ ...account.store, send: async () => {} }, new Keyring("key"), {}));
  async function read(form, change) {
    const sent = new Response(form);
    const chunks = change(Buffer.from(await sent.arrayBuffer()));
    return readMultipart(fileStore, scope.id, { headers: sent.headers, body: ReadableStream.from(chunks) });
  }
  return { scope, fileStore, read };
}

test("a form is read the same wherever its chunks end", async () => {
  const { scope, fileStore, read } = await multipartReader();
  const form = new FormData();
  for (const [name, value] of [
    ["tag", "a"],
    ["tag", "é\r\n--"],
    ["empty", ""],
  ])
    form.append(name, value);
  form.append("scan", new Blob(["\r\n--x\r\n"], { type: "text/csv" }), "blå.csv");
  const property = fc.asyncProperty(fc.integer({ min: 1, max: 60 }), async (size) => {
    const inChunks = (bytes) =>
      Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) => bytes.subarray(at * size, (at + 1) * size));
    const fields = await read(form, inChunks);
    const scan = { id: expect.any(String), name: "blå.csv", contentType: "text/csv", size: 7 };
    expect(fields).toEqual({ tag: ["a", "é\r\n--"], empty: "", scan });
    expect(String(await buffer((await fileStore.open(scope.id, fields.scan.id)).chunks()))).toBe("\r\n--x\r\n");
  });
  await fc.assert(property, { seed: 1, numRuns: 30, examples: [[1], [2], [3]] });
});

test.each([
  ["is cut short", (bytes) => [bytes.subarray(0, -60)], /does not end with its boundary/],
  [
    "has a field that is not UTF-8",
    (bytes) => [Buffer.from(bytes.toString("latin1").replace("words", "\xe9"), "latin1")],
    /"note" names no charset/,
  ],
])("a form that %s is refused, and none of its files is kept", async (_what, change, message) => {
  const { scope, read } = await multipartReader();
  const form = new FormData();
  form.append("scan", new Blob(["abc"]), "a.txt");
  form.append("note", "words".repeat(20));
  await expect(read(form, change)).rejects.toThrow(message);
  expect(await storedFor(scope)).toEqual([]);
});
