// A connection's life: it is set, kept secret, rotated and deleted.
import { inflateRawSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { credentialRow } from "../../src/features/connections/rows.ts";
import { Keyring } from "../../src/storage/keyring.ts";
import { openStorage } from "../../src/storage/storage.ts";
import { connectedScope, SECRET, useOffice } from "../support/connections.js";
import { appCertificate } from "../support/microsoft365.js";
import { bodyOf } from "../support/rows.js";
import { useAzurite } from "../support/storage.js";
import { mockForTest, skippingAhead, workerForTest } from "../support/workers.js";

const account = useAzurite();
const office = useOffice();

const newWorker = (options) => workerForTest(account.store, options);
const FIRST = [{ Title: "First" }];
const HEAR = { listen: { to: { one: { with: { type: "go" } } } } };
const go = (scope) => scope.ok("POST", "/events", { specversion: "1.0", id: "1", source: "test", type: "go" });

test("a waiting instance goes on with the credential that replaced its secret", async () => {
  const app = office.newApp();
  const scope = await connectedScope(newWorker(), app.withSecret);
  const instance = await scope.begin([{ before: app.read }, { hear: HEAR }, { after: app.read }]);
  await expect.poll(async () => (await scope.get(instance)).waitingFor).toMatchObject([{ type: "event" }]);
  await scope.ok("PUT", "/connections/office", app.withCertificate);
  office.changeApp(app.clientId, { secrets: [] });
  await go(scope);
  expect((await scope.rest(instance)).output).toMatchObject(FIRST);
  const tokens = [...office.tenant.tokens.values()].filter(({ app: { clientId } }) => clientId === app.clientId);
  expect(tokens.map(({ proof }) => proof)).toEqual(["secret", "certificate"]);
});

test("a token that was on its way during a rotation is not taken for the new credential's", async () => {
  const [mock, app] = [await mockForTest(), office.newApp()];
  const settings = (clientSecret) => ({ ...app.place, loginUrl: mock.url, graphUrl: mock.url, clientSecret });
  const scope = await connectedScope(newWorker(), settings("old"));
  mock.on("*", () => ({ status: 404 }));
  mock.on(`/${office.tenantId}/oauth2/v2.0/token`, async ({ text }) => {
    const secret = new URLSearchParams(text).get("client_secret");
    if (secret === "old") await scope.ok("PUT", "/connections/office", settings("new"));
    return { body: { access_token: `of-${secret}`, expires_in: 3600 } };
  });
  await scope.run([{ read: app.read }]);
  await scope.run([{ read: app.read }]);
  expect([...new Set(mock.requests.flatMap(({ headers }) => headers.authorization ?? []))]).toEqual(["Bearer of-new"]);
});

test("each sign-in reads the credential, which is therefore never older than the revision that a worker knows", async () => {
  const row = { etag: "1", key: "credential|office", format: 5 };
  const stored = ["old", "new"].map((clientSecret) => ({ ...row, body: bodyOf({ clientSecret }) }));
  const store = { ...account.store, get: async (_scope, key) => (key === row.key ? stored.shift() : undefined) };
  const { rows } = openStorage(store, new Keyring("k".repeat(32), []), { testClock: false });
  const read = async () => (await rows.readShared("scope", credentialRow, "office")).value.clientSecret;
  expect([await read(), await read()]).toEqual(["old", "new"]);
});

test("an instance whose connection is deleted while it is held back sends nothing, and can be retried", async () => {
  const [worker, app] = [newWorker(), office.newApp()];
  const scope = await connectedScope(worker, app.withSecret);
  office.failNext({ method: "POST", path: "/items", status: 429, retryAfterSeconds: 60 });
  const instance = await scope.begin([{ add: app.create }]);
  await expect.poll(async () => (await scope.get(instance)).waitingFor).toMatchObject([{ type: "throttle" }]);
  const sent = office.requests.length;
  await scope.ok("DELETE", "/connections/office");
  await skippingAhead(worker, "PT30S", async () => (await scope.get(instance)).status).toBe("faulted");
  expect((await scope.get(instance)).error.detail).toContain('no microsoft365 connection "office"');
  expect(office.requests).toHaveLength(sent);
  expect(await account.store.get(scope.id, "credential|office")).toBeUndefined();
  await scope.ok("PUT", "/connections/office", app.withCertificate);
  await scope.command(instance, "retry");
  await scope.until(instance, "completed");
  expect(office.items(app.site, "Leave")).toMatchObject([...FIRST, { Title: "New" }]);
});

test("a request that is held back until its token has expired gets a new one, each time", async () => {
  const [worker, app] = [newWorker(), office.newApp()];
  const scope = await connectedScope(worker, app.withSecret);
  const throttled = () =>
    office.requests.filter(({ status, path }) => status === 429 && path.endsWith("/items")).length;
  const before = throttled();
  const throttle = () => office.failNext({ path: /\/items$/, status: 429, retryAfterSeconds: 7200 });
  throttle();
  const instance = await scope.begin([{ read: app.read }]);
  const isHeld = async (times) =>
    throttled() === before + times && (await scope.get(instance)).waitingFor?.[0]?.type === "throttle";
  await expect.poll(() => isHeld(1)).toBe(true);
  office.failNext({ path: /\/items$/, status: 401 });
  throttle();
  await worker.advance("PT2H1S");
  await expect.poll(() => isHeld(2)).toBe(true);
  office.revokeTokens();
  await worker.advance("PT2H1S");
  expect((await scope.rest(instance)).output).toMatchObject(FIRST);
});

/** Everything that the worker hands to storage, with compression undone. */
function storageWatcher() {
  const written = [];
  const textOf = (bytes) =>
    (bytes[0] === 1 ? inflateRawSync(bytes.subarray(1)) : Buffer.from(bytes)).toString("latin1");
  const intercept = (name, args, proceed) => {
    const plain = function (key, value) {
      return this[key] instanceof Uint8Array ? textOf(this[key]) : value;
    };
    if (/^(transact|putBlob|send)$/.test(name)) written.push(JSON.stringify(args, plain));
    return proceed();
  };
  return { written, intercept };
}

/** Responses and request bodies are stored as base64. */
const withBase64Undone = (text) =>
  [text, ...(text.match(/[A-Za-z0-9+/]{24,}/g) ?? []).map((run) => Buffer.from(run, "base64").toString())].join("\n");

test("no credential or token is stored, shown or logged in the clear, even if a server quotes it", async () => {
  const logs = ["log", "error"].map((name) => vi.spyOn(console, name));
  onTestFinished(() => vi.restoreAllMocks());
  const [{ written, intercept }, app, echo] = [storageWatcher(), office.newApp(), await mockForTest()];
  const worker = newWorker({ intercept });
  const scope = await worker.scope();
  const shown = [];
  const quote = ({ text, headers: { authorization = "" } }) => ({
    ...{ status: 400, headers: { "x-seen": authorization } },
    body: `You sent ${text} ${authorization}`,
  });
  echo.on("*", quote);
  async function use(settings) {
    shown.push(await scope.ok("PUT", "/connections/office", settings));
    const instance = await scope.run([{ read: app.read }, { add: app.create }]);
    shown.push(instance, await scope.history(instance), await scope.all("/connections"));
    shown.push(await scope.ok("POST", "/connections/office/test", { site: app.site }));
    return instance;
  }
  for (const settings of [app.withCertificate, app.withSecret]) expect((await use(settings)).status).toBe("completed");
  const echoed = { ...app.withSecret, loginUrl: echo.url, graphUrl: echo.url };
  expect((await use(echoed)).error.detail).toContain("client_secret=***");
  echo.on(`/${office.tenantId}/oauth2/v2.0/token`, () => ({ body: { access_token: "the-echoed-token" } }));
  expect((await use(echoed)).error.detail).toContain("Bearer ***");

  const { key, cert } = office.certificate;
  for (const wrong of [
    { ...app.withSecret, certificate: key },
    { ...app.place, certificate: key },
    { ...app.place, certificate: cert + key.slice(0, -100) },
    { ...app.place, clientSecret: key },
    { ...app.withSecret, kind: SECRET },
    { ...app.withSecret, tenantId: SECRET, loginUrl: SECRET, secretExpiresAt: SECRET },
    `{"kind": "microsoft365", "clientSecret": ${SECRET}}`,
    `{"clientSecret": '${SECRET}'}`,
  ]) {
    const { status, body } = await scope.call("PUT", "/connections/office", wrong);
    expect(status).toBe(400);
    shown.push(body);
  }
  const audit = await scope.all("/audit");
  expect(audit.map(({ action }) => action)).toEqual(expect.arrayContaining(["putConnection", "testConnection"]));

  const all = withBase64Undone(JSON.stringify([written, shown, audit, logs.map(({ mock }) => mock.calls)]));
  expect(withBase64Undone(written.join())).toContain("First");
  const secrets = [SECRET.slice(0, 8), SECRET.slice(-8), key.split("\n")[5].trim(), "the-echoed-token"];
  expect([...secrets, ...office.tenant.tokens.keys()].filter((each) => all.includes(each))).toEqual([]);
});

test("after a reseal, a connection and its cache work without the previous master key", async () => {
  const [before, after] = ["a master key of thirty-two letters", "another key, also thirty-two long"];
  const [first, app] = [newWorker(), office.newApp()];
  const { id } = await connectedScope(first, app.withCertificate);
  await first.inScope(id).ok("POST", "/connections/office/test", { site: app.site, list: "Leave" });
  await first.close();
  const both = newWorker({ settings: { WEIR_MASTER_KEY: after, WEIR_PREVIOUS_MASTER_KEYS: before } });
  const resealed = await both.ok("POST", "/v1/reseal?limit=1000");
  expect(resealed.items.map(({ scope }) => scope)).toContain(id);
  const last = newWorker({ settings: { WEIR_MASTER_KEY: after } });
  expect((await last.inScope(id).run([{ read: app.read }])).output).toMatchObject(FIRST);
  // The other tests of this file share the storage account.
  await newWorker({ settings: { WEIR_PREVIOUS_MASTER_KEYS: after } }).ok("POST", "/v1/reseal?limit=1000");
});

test("only an admin of the scope reaches a connection, and a member's workflow uses it", async () => {
  const [worker, app] = [newWorker(), office.newApp()];
  const [scope, other] = [await connectedScope(worker, app.withSecret), await worker.scope()];
  const as = async (owner, role) => worker.as(await owner.key(role)).inScope(scope.id);
  const statusesOf = async (caller) => [
    (await caller.call("GET", "/connections")).status,
    (await caller.call("GET", "/connections/office")).status,
    (await caller.call("POST", "/connections/office/test")).status,
    (await caller.call("PUT", "/connections/office", app.withSecret)).status,
    (await caller.call("DELETE", "/connections/office")).status,
  ];
  for (const role of ["reader", "member"]) expect(await statusesOf(await as(scope, role))).toEqual(Array(5).fill(403));
  expect(await statusesOf(await as(other, "admin"))).toEqual(Array(5).fill(404));
  expect((await other.run([{ read: app.read }])).error.detail).toContain("no microsoft365 connection");
  await scope.publish([{ read: app.read }]);
  expect((await scope.rest(await (await as(scope, "member")).start())).output).toMatchObject(FIRST);
  expect(await statusesOf(await as(scope, "admin"))).toEqual([200, 200, 200, 200, 204]);
});

test("a credential that has expired is refused, and the one before it stays", async () => {
  const app = office.newApp();
  const scope = await connectedScope(newWorker(), { ...app.withSecret, secretExpiresAt: "2299-12-31" });
  const dates = { notBeforeDate: new Date("2020-01-01"), notAfterDate: new Date("2021-01-01") };
  const refusalOf = async (settings) => (await scope.call("PUT", "/connections/office", settings)).body.detail;
  const certificate = (await appCertificate(dates)).pem;
  expect(await refusalOf({ ...app.place, certificate })).toContain("The certificate expired at 2021-01-01");
  expect(await refusalOf({ ...app.withSecret, secretExpiresAt: "2021-01-01" })).toContain("The secret expired at");
  expect(await refusalOf({ ...app.withSecret, secretExpiresAt: "1/2/2030" })).toContain("such as 2030-01-31");
  expect((await scope.ok("GET", "/connections/office")).expiresAt).toBe("2299-12-31T00:00:00.000Z");
});
