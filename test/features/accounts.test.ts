// Several Azurites behind the real function registrations.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { keysUnder } from "../../src/storage/rows.ts";
import { readFixture, storeFixture } from "../compatibility/fixtures.js";
import { weirCommand } from "../support/cli.js";
import { commandIn } from "../support/docs.js";
import { startHost, temporaryFolder } from "../support/host.js";
import { startMock } from "../support/mock.js";
import { startProxy } from "../support/proxy.js";
import { signal } from "../support/signal.js";
import { useAzurite } from "../support/storage.js";

const REST = "do: [{rest: {wait: PT1S}}]";
const LARGE = { text: "x".repeat(20_000) };

async function tenantOn(weir, id, account) {
  await weir.ok("PUT", `/v1/scopes/${id}`, { account });
  return weir.inScope(id);
}

const statesOf = async (weir) =>
  Object.fromEntries((await weir.ok("GET", "/v1/accounts")).items.map(({ name, state }) => [name, state]));

describe("with three accounts, of which the first has a format-4 release's data", () => {
  const accounts = { main: useAzurite(), east: useAzurite(), west: useAzurite() };
  const fixture = readFixture(4);
  let [weir, proxy, settings] = [{}, {}, {}];

  beforeAll(async () => {
    await storeFixture(accounts.main.store, fixture);
    proxy = await startProxy(accounts.west.connection);
    settings = {
      AzureWebJobsStorage: accounts.main.connection,
      WEIR_ACCOUNTS: "east, west",
      WEIR_ACCOUNT_EAST: accounts.east.connection,
      WEIR_ACCOUNT_WEST: proxy.connection,
      WEIR_MASTER_KEY: fixture.masterKey,
      WEIR_OPERATOR_KEY: "the-operator-key",
    };
    // Without workers, the fixture's instances stay as they were stored, and call nobody.
    weir = await startHost({ ...settings, WEIR_ROLE: "api" });
    const listed = await weir.as(fixture.key).inScope("kept").all("/instances");
    fixture.listed = Object.fromEntries(listed.map(({ id, status }) => [id, status]));
  });
  afterAll(async () => {
    await weir.stop();
    proxy.close();
  });

  test("old tenants stay on the first, and new ones fill the others before it", async () => {
    expect(fixture.listed).toEqual(fixture.statuses);
    const old = (await weir.ok("GET", "/v1/scopes")).items.filter(({ id }) => !id.includes("."));
    const placed = [];
    for (let count = 0; count <= 2 * old.length; count++)
      placed.push((await weir.ok("PUT", `/v1/scopes/new${count}`)).account);
    expect(placed).toEqual([...old.flatMap(() => ["east", "west"]), "main"]);
    expect((await weir.call("PUT", "/v1/scopes/kept", { account: "east" })).body.code).toBe("wrong-account");
    await weir.ok("PUT", "/v1/scopes/kept", { account: "main" });

    const env = { WEIR_URL: weir.url, WEIR_KEY: weir.key };
    const documented = (start) => weirCommand(commandIn("docs/accounts.md", start).split(" "), { env });
    await documented("scopes set");
    const { out } = await documented("accounts");
    expect(out).toMatch(new RegExp(`west +ok +${old.length + 1} `));
    expect(out).toMatch(new RegExp(`main +ok +${old.length + 1} .*\neast +ok +${old.length} `));
  });

  test("a worker that no longer lists an account answers 503 for its tenants, and writes nothing", async () => {
    const scope = await tenantOn(weir, "stranded", "east");
    const key = await scope.key("admin");
    const alone = await startHost({ ...settings, WEIR_ACCOUNTS: "", WEIR_ROLE: "api" });
    onTestFinished(() => alone.stop());
    for (const { status, body } of [
      await alone.as(key).call("GET", "/v1/scopes/stranded/instances"),
      await alone.call("POST", "/v1/scopes/stranded/keys", { role: "admin" }),
      await alone.call("DELETE", "/v1/scopes/stranded"),
    ])
      expect([status, body.detail]).toEqual([503, expect.stringMatching(/"east", which WEIR_ACCOUNTS does not list/)]);
    expect(await statesOf(alone)).toEqual({ main: "ok", east: "unlisted", west: "unlisted" });
    expect(await accounts.main.store.list("stranded", { ...keysUnder(""), limit: 1 })).toEqual([]);
    expect(await weir.as(key).inScope("stranded").all("/keys")).toHaveLength(1);
  });

  test("a host starts while an account hangs", async () => {
    Object.assign(proxy, { isCut: true, isSilent: true });
    const late = await startHost({ ...settings, WEIR_ROLE: "api" });
    onTestFinished(() => late.stop());
    expect(await statesOf(late)).toEqual({ main: "ok", east: "ok", west: "unreachable" });
    expect((await late.as(fixture.key).inScope("kept").get({ id: "held" })).status).toBe("suspended");
  });
});

describe("with two accounts and a worker of four slots", () => {
  const [main, east] = [useAzurite(), useAzurite()];
  let [weir, proxy] = [{}, {}];

  beforeAll(async () => {
    proxy = await startProxy(east.connection);
    const storage = { AzureWebJobsStorage: main.connection, WEIR_ACCOUNT_EAST: proxy.connection };
    weir = await startHost({ ...storage, WEIR_ACCOUNTS: "east", WEIR_MAX_ACTIVE: "4" });
  });
  afterAll(async () => {
    await weir.stop();
    proxy.close();
    expect(weir.printed.log).not.toMatch(/-failed"/);
  });

  test("a tree's rows, blobs and marks are in its account alone, and a deletion purges them there", async () => {
    const heldBy = async ({ store }) => {
      const marks = await store.list("$agenda", { ...keysUnder(""), limit: 1000 });
      return [
        (await store.list("acme.hr", { ...keysUnder(""), limit: 1 })).length > 0,
        (await store.listBlobs("acme.hr/", 1)).length > 0,
        marks.some(({ key }) => key.endsWith("|acme.hr")),
      ];
    };
    await tenantOn(weir, "acme", "east");
    const scope = await tenantOn(weir, "acme.hr");
    expect(await scope.run(REST, LARGE)).toMatchObject({ status: "completed", output: LARGE });
    expect(await heldBy(east)).toEqual([true, true, true]);
    expect(await heldBy(main)).toEqual([false, false, false]);

    await weir.ok("DELETE", "/v1/scopes/acme");
    await weir.advance("P2D");
    await expect.poll(async () => (await heldBy(east)).slice(0, 2)).toEqual([false, false]);
    expect((await weir.call("PUT", "/v1/scopes/acme", { account: "main" })).status).toBe(409);
    expect((await weir.ok("PUT", "/v1/scopes/acme")).account).toBe("east");
  });

  test("only the operator names an account, which must exist and be the tenant's", async () => {
    const admin = weir.as(await (await tenantOn(weir, "named", "east")).key("admin"));
    const answers = [
      await admin.call("PUT", "/v1/scopes/named.a", { account: "east" }),
      await weir.call("PUT", "/v1/scopes/named.a", { account: "main" }),
      await weir.call("PUT", "/v1/scopes/other", { account: "north" }),
      await weir.call("PUT", "/v1/scopes/named.a", { account: "east" }),
    ];
    expect(answers.map(({ status }) => status)).toEqual([403, 409, 400, 201]);
  });

  test.each(["refuses", "hangs"])(
    "while an account %s, other tenants go on, and later its own do",
    async (how) => {
      const mock = await startMock();
      onTestFinished(mock.close);
      const [hit, spared] = [await tenantOn(weir, `hit-${how}`, "east"), await tenantOn(weir, `spared-${how}`, "main")];
      const sleeper = await hit.until(await hit.begin("do: [{rest: {wait: PT1H}}]"), "waiting");
      // These take all the worker's slots, and hold their answers for as long as the account is down.
      const { give: answer, given: answered } = signal();
      mock.on("/slow", () => answered);
      await hit.publish(`do: [{send: {call: http, with: {method: post, endpoint: '${mock.url}/slow'}}}]`);
      const callers = await Promise.all([1, 2, 3, 4].map(() => hit.start()));
      await expect.poll(() => mock.requests).toHaveLength(4);
      Object.assign(proxy, { isCut: true, isSilent: how === "hangs" });
      answer();

      expect((await spared.run(REST)).status).toBe("completed");
      const timer = await spared.until(await spared.begin("do: [{rest: {wait: PT1H}}]"), "waiting");
      await weir.advance("PT2H");
      await spared.until(timer, "completed");
      expect((await hit.call("GET", "/instances")).status).toBe(503);
      expect((await weir.call("GET", "/v1/health")).status).toBe(200);
      expect((await weir.ok("GET", "/v1/queues")).unreachable).toEqual(["east"]);
      const { items } = await weir.ok("GET", "/v1/pressure");
      expect([hit, spared].map(({ id }) => items.find(({ scope }) => scope === id).unreachable)).toEqual([
        true,
        undefined,
      ]);
      const printed = async (name) => (await weirCommand([name, "--url", weir.url, "--key", weir.key])).out;
      expect(await printed("queues")).toContain("The account east is unreachable");
      expect(await printed("pressure")).toMatch(new RegExp(`^${hit.id} .* unreachable$`, "m"));
      expect((await weir.call("PUT", `/v1/scopes/new-${how}`, { account: "east" })).status).toBe(503);
      expect((await weir.ok("PUT", `/v1/scopes/new-${how}`)).account).toBe("main");

      proxy.isCut = false;
      await expect.poll(() => statesOf(weir)).toEqual({ main: "ok", east: "ok" });
      await weir.advance("PT1M");
      for (const each of [sleeper, ...callers]) await hit.until(each, "completed");
      expect(mock.requests).toHaveLength(4);
    },
    120_000,
  );
});

test("the local host embeds an Azurite for each name, and outlives the stop of a further one", async () => {
  const settings = { WEIR_DATA_DIR: temporaryFolder(), WEIR_ACCOUNTS: "east" };
  let weir = await startHost(settings);
  onTestFinished(() => weir.stop().then(() => rmSync(settings.WEIR_DATA_DIR, { recursive: true })));
  const [hit, spared] = [await tenantOn(weir, "hit", "east"), await tenantOn(weir, "spared", "main")];
  const sleeper = await hit.until(await hit.begin("do: [{rest: {wait: PT1H}}]"), "waiting");
  await weir.stop();
  weir = await startHost(settings);
  const { pid } = JSON.parse(readFileSync(join(settings.WEIR_DATA_DIR, "accounts/east/azurite.json"), "utf8"));
  process.kill(pid, "SIGKILL");
  await expect.poll(() => statesOf(weir)).toEqual({ main: "ok", east: "unreachable" });
  expect((await weir.inScope(spared.id).run(REST)).status).toBe("completed");

  await weir.stop();
  weir = await startHost(settings);
  await weir.advance("PT2H");
  await weir.inScope(hit.id).until(sleeper, "completed");
}, 120_000);
