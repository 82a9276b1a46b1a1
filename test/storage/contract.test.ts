import { describe, expect, test } from "vitest";
import { FORMAT } from "../../src/storage/store.ts";
import { memoryStore } from "../support/memory-store.js";
import { useAzurite } from "../support/storage.js";

const row = (key, text = key, more = {}) => ({ key, format: FORMAT, body: Buffer.from(text), ...more });
const create = (...args) => ({ kind: "create", row: row(...args) });

describe.each([
  ["Azurite", useAzurite()],
  ["memory", { store: memoryStore() }],
])("the store on %s", (_name, account) => {
  const text = async (partition, key) => (await account.store.get(partition, key))?.body.toString();

  test("a row of several properties comes back whole, in its own partition only", async () => {
    const body = "é\u2028".repeat(50_000);
    await account.store.transact("whole", [create("o'k|1", body, { commits: "a b" })]);
    expect(await account.store.get("whole", "o'k|1")).toMatchObject({
      format: FORMAT,
      commits: "a b",
      body: Buffer.from(body),
    });
    expect(await text("other", "o'k|1")).toBeUndefined();
  });

  test("a transaction lands whole or names the write that stopped it", async () => {
    const { store } = account;
    const { etags } = await store.transact("atomic", [create("a")]);
    const replace = (to) => ({ kind: "replace", row: row("a", to), etag: etags[0] });
    expect(await store.transact("atomic", [create("b"), create("a")])).toEqual({ kind: "refused", index: 1 });
    expect(await store.transact("atomic", [create("b"), create("c"), { kind: "delete", key: "x" }])).toEqual({
      kind: "refused",
      index: 2,
    });
    const racers = await Promise.all(["1", "2", "3"].map((to) => store.transact("atomic", [replace(to)])));
    expect(racers.map(({ kind }) => kind).sort()).toEqual(["landed", "refused", "refused"]);
    expect(await text("atomic", "b")).toBeUndefined();
  });

  test("a replaced row keeps nothing of what it was, and a refused transaction leaves it whole", async () => {
    const { store } = account;
    const versions = [
      row("a", "x".repeat(140_000), { blob: "b", commits: "c", meter: "m", tags: { one: "1", two: "2" } }),
      row("a", "y".repeat(70_000), { blob: "b", commits: "c", meter: "m", tags: { one: "1", two: "2" } }),
      row("a", "z".repeat(69_000), { blob: "B", commits: "C", meter: "M", tags: { one: "2", two: "1" } }),
      row("a", "z".repeat(69_000), { blob: "B", commits: "C", meter: "M", tags: { two: "1" } }),
      ...[{ commits: "C", meter: "M" }, { meter: "M" }, { commits: "C" }, {}, {}].map((more, at) =>
        row("a", `${at}`, more),
      ),
      row("a", ""),
    ];
    let etag = "";
    for (const version of versions) {
      const write = etag ? { kind: "replace", row: version, etag } : { kind: "create", row: version };
      const before = await store.get("shapes", "a");
      expect(await store.transact("shapes", [write, { kind: "delete", key: "x" }])).toEqual({
        kind: "refused",
        index: 1,
      });
      expect(await store.get("shapes", "a")).toEqual(before);
      [etag] = (await store.transact("shapes", [write])).etags;
      expect(await store.get("shapes", "a")).toEqual({ ...version, etag });
    }
  });

  test("a list is ordered, bounded and filtered by tags", async () => {
    await account.store.transact(
      "listed",
      ["d", "b", "c", "a", "e"].map((key) => create(key, key, { tags: { odd: String("ace".includes(key)) } })),
    );
    const keys = async (range) =>
      (await account.store.list("listed", { after: "a", before: "e", limit: 9, ...range })).map(({ key }) => key);
    expect([await keys({}), await keys({ limit: 2 }), await keys({ tags: { odd: "false" } })]).toEqual([
      ["b", "c", "d"],
      ["b", "c"],
      ["b", "d"],
    ]);
  });

  test("blobs are stored, listed by folder and deleted", async () => {
    const { store } = account;
    for (const name of ["s/a", "s/b", "s2/a"]) await store.putBlob(name, { format: FORMAT, body: Buffer.from(name) });
    await store.deleteBlob("s/b");
    await store.deleteBlob("s/b");
    expect([await store.listBlobs("s/", 9), await store.getBlob("s/b")]).toEqual([["s/a"], undefined]);
    expect(await store.getBlob("s/a")).toEqual({ format: FORMAT, body: Buffer.from("s/a") });
    const into = Buffer.alloc(5);
    expect([(await store.getBlob("s/a", into)).body.length, String(into)]).toEqual([3, "s/a\0\0"]);
  });
});
