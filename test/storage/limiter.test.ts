import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { connectAccount } from "../../src/storage/azure/account.ts";
import { StorageLimiter } from "../../src/storage/azure/limiter.ts";
import { FORMAT, Outage } from "../../src/storage/store.ts";
import { startProxy } from "../support/proxy.js";
import { useAzurite } from "../support/storage.js";

const account = useAzurite();
const body = new Uint8Array(1);

test.for([
  ["reads", 128, (store, scope) => store.get(scope, "a")],
  ["lists", 128, (store, scope) => store.list(scope, { after: "a", before: "b", limit: 1 })],
  ["writes", 128, (store, scope) => store.transact(scope, [{ kind: "put", row: { key: "a", format: FORMAT, body } }])],
  ["blobs", 128, (store, scope) => store.getBlob(`${scope}/a`)],
  ["messages", 64, (store) => store.send("a", 0)],
])("a burst of %s shares at most %i connections", async ([, most, call], { onTestFinished }) => {
  const proxy = await startProxy(account.connection);
  onTestFinished(proxy.close);
  const store = connectAccount(proxy);
  await store.queueLengths();
  proxy.connections = 0;
  await Promise.all(Array.from({ length: 200 }, (_, index) => call(store, `s${index}`)));
  expect(proxy.connections).toBeGreaterThan(1);
  expect(proxy.connections).toBeLessThanOrEqual(most);
});

describe("calls that wait in line", () => {
  let line = new StorageLimiter();
  beforeEach(() => {
    vi.useFakeTimers();
    line = new StorageLimiter();
  });
  afterEach(() => vi.useRealTimers());

  /** Asks for calls that each take this long once sent, and tells how and when each ended. */
  function ask(count, owner, takesMs, options) {
    const call = (signal) =>
      new Promise((resolve, reject) => {
        setTimeout(resolve, takesMs);
        signal.addEventListener("abort", () => reject(signal.reason));
      });
    const askedAtMs = Date.now();
    const ending = (how) => `${how} after ${(Date.now() - askedAtMs) / 1000} s`;
    return Array.from({ length: count }, () =>
      line.send(owner, call, options).then(
        () => ending("answered"),
        (error) => ending(error instanceof Outage ? "refused" : error),
      ),
    );
  }

  async function endings(calls) {
    await vi.runAllTimersAsync();
    return [...new Set(await Promise.all(calls))];
  }

  test("keep their whole deadline while storage answers", async () => {
    expect(await endings(ask(3 * 64, "a", 9000))).toEqual([
      "answered after 9 s",
      "answered after 18 s",
      "answered after 27 s",
    ]);
  });

  test("are refused within one deadline when storage falls silent, and served when it is back", async () => {
    expect(await endings(ask(1, "a", 1000))).toEqual(["answered after 1 s"]);
    expect(await endings(["a", "b", "c"].flatMap((owner) => ask(300, owner, 1e6)))).toEqual(["refused after 10 s"]);
    expect(await endings(ask(65, "a", 1000))).toEqual(["answered after 1 s", "answered after 2 s"]);
  });

  test("are refused within one deadline when only their own partition is silent", async () => {
    const silent = ask(600, "a", 1e6);
    ask(32 * 20, "b", 1000);
    expect(await endings(silent)).toEqual(["refused after 10 s"]);
  });

  test("keep their own deadline behind calls that have a longer one", async () => {
    ask(64, "a", 1e6, { timeoutMs: 60_000 });
    expect(await endings(ask(1, "a", 1000))).toEqual(["refused after 10 s"]);
  });

  test.each([
    [2, "answered after 0.01 s"],
    [10, "answered after 0.01 s"],
    [22, expect.stringMatching(/^answered after [01]\./)],
  ])("are served beside %i silent partitions", async (count, ending) => {
    for (let index = 0; index < count; index++) ask(64, `silent${index}`, 1e6);
    expect(await endings(ask(1, "healthy", 10))).toEqual([ending]);
  });

  test("outlast other tenants' failures, and a malformed call of their own", async () => {
    ask(64, "a", 1e6);
    ask(64, "b", 1e6);
    await vi.advanceTimersByTimeAsync(9000);
    const malformed = Object.assign(new Error("Malformed"), { statusCode: 400 });
    const first = line.send("c", () => Promise.reject(malformed)).catch((error) => error);
    expect(await endings(ask(65, "c", 1000))).toEqual(["answered after 1 s", "answered after 2 s"]);
    expect(await first).toBe(malformed);
  });

  test("are refused after 30 seconds, and leave every slot free", async () => {
    expect((await endings(ask(1000, "a", 9000))).slice(-2)).toEqual(["answered after 36 s", "refused after 30 s"]);
    expect(await endings(ask(64, "a", 1000))).toEqual(["answered after 1 s"]);
  });

  test("hold up no other tenant, however many child scopes they are for", async () => {
    ask(200, "a", 9000);
    ask(200, "a.child", 9000);
    expect(await endings(ask(1, "b", 1000))).toEqual(["answered after 1 s"]);
  });
});
