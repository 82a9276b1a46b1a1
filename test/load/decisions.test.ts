import { expect, test } from "vitest";
import { useAzurite } from "../support/storage.js";
import { workerForTest } from "../support/workers.js";

const account = useAzurite();

/** The history's tail grows to 4 KiB and starts again, so single decisions differ. This many cover that cycle. */
const SAMPLE = 30;
const WORKFLOW = `do: [{ask: {call: approval, with: {title: Policy, assignees: "group:all"}}}]`;

const sizeOf = (rows) => rows.reduce((sum, row) => sum + (row?.body?.length ?? 0), 0);

/** Counts the calls on a scope's own rows and blobs. The ledger and the scope's settings go by the passing of time. */
function metered() {
  const used = { calls: 0, written: 0, read: 0 };
  async function intercept(name, args, proceed) {
    const result = await proceed();
    if (String(args[0]).startsWith("$") || args[1] === "ledger") return result;
    used.calls++;
    if (name === "transact") used.written += sizeOf(args[1].map(({ row }) => row));
    else if (name === "putBlob") used.written += sizeOf([args[1]]);
    else used.read += sizeOf([result].flat());
    return result;
  }
  const worker = workerForTest(account.store, { intercept, settings: { WEIR_RATE_LIMIT: "100000" } });
  async function costOf(work) {
    Object.assign(used, { calls: 0, written: 0, read: 0 });
    await work();
    return { ...used };
  }
  return { worker, costOf };
}

test("a decision costs the same with 1,000 assignees as with 100, early and late, by the API and the page", {
  timeout: 600_000,
}, async () => {
  const { worker, costOf } = metered();
  const figures = [];
  for (const size of [100, 1000]) {
    const scope = await worker.scope();
    const people = Array.from({ length: size }, (_, index) => `person${String(index).padStart(4, "0")}@example.com`);
    await scope.ok("PUT", "/groups/all", { members: people });
    const instance = await scope.until(await scope.begin(WORKFLOW), "waiting");
    const path = `/approvals/${instance.waitingFor[0].approval}`;
    const links = new Map((await scope.ok("GET", `${path}/links`)).items.map(({ assignee, url }) => [assignee, url]));
    const form = { "content-type": "application/x-www-form-urlencoded" };
    const ways = {
      api: (by) => scope.ok("POST", `${path}/decisions`, { by, outcome: "approve" }),
      page: (by) => worker.as(undefined).ok("POST", new URL(links.get(by)).pathname, "outcome=approve", form),
    };
    const waiting = [...people];
    async function measure(count, way) {
      const [first, costs] = [size - waiting.length + 1, []];
      for (const by of waiting.splice(0, count)) costs.push(await costOf(() => ways[way](by)));
      const mean = (name) => Number((costs.reduce((sum, cost) => sum + cost[name], 0) / count).toFixed(1));
      const mostWritten = Math.max(...costs.map(({ written }) => written));
      figures.push({
        size,
        first,
        way,
        calls: mean("calls"),
        written: mean("written"),
        mostWritten,
        read: mean("read"),
      });
    }
    await measure(SAMPLE, "api");
    await measure(SAMPLE, "page");
    if (size === 1000) {
      for (const by of waiting.splice(0, 899 - 2 * SAMPLE)) await ways.api(by);
      await measure(SAMPLE, "api");
      await measure(SAMPLE, "page");
    }
    for (const by of waiting) await ways.api(by);
    const { output } = await scope.until(instance, "completed");
    expect(output.decisions.map(({ by }) => by)).toEqual(people);
  }
  console.table(figures);
  for (const each of figures) {
    const few = figures.find(({ way }) => way === each.way);
    expect(each.calls).toBeLessThanOrEqual(few.calls + 0.2);
    for (const name of ["written", "mostWritten", "read"]) expect(each[name]).toBeLessThan(few[name] * 1.2);
    expect(each.written).toBeLessThan(6000);
  }
});
