import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { Weir } from "../../src/client/index.ts";
import { ask } from "../support/approvals.js";
import { folderWith, weirCommand } from "../support/cli.js";
import { askMany } from "../support/people.js";
import { useService } from "../support/service.js";

const { weir } = useService();
const HOUR_MS = 3_600_000;

async function advanceTo(time) {
  const { now } = await weir.ok("GET", "/v1/me");
  await weir.advance(`PT${Math.round((Date.parse(time) - Date.parse(now)) / 1000)}S`);
}

test("it counts by workflow and by period in the calendar's zone, and tells how long decisions took", async () => {
  await advanceTo("2090-01-31T10:00:00Z");
  const scope = await weir.scope();
  await scope.ok("PUT", "/calendar", { timeZone: "Pacific/Auckland" });
  const january = await askMany(scope, Array(13).fill({ assignees: "a", due: "PT20H" }), "expenses");
  await scope.command({ id: january.pop().split("~")[0] }, "cancel");
  for (const [index, id] of january.slice(0, 10).entries()) {
    await weir.advance("PT1H");
    await scope.ok("POST", `/approvals/${id}/decisions`, { by: "a", outcome: index < 3 ? "reject" : "approve" });
  }
  // It is still 31 January in UTC.
  await scope.until(await scope.start({ input: { assignees: "b", due: "P9D" } }, "expenses"), "waiting");
  await askMany(scope, [{ assignees: "b" }], "leave");
  await weir.advance("PT11H");

  const report = (query = "") => scope.ok("GET", `/reports/approvals?${query}`);
  const { items, people, timeZone } = await report();
  expect(items).toMatchObject([
    { workflow: "expenses", period: "2090-01-01", opened: 13, decided: 10, expired: 2, cancelled: 1, open: 0 },
    { workflow: "expenses", period: "2090-02-01", opened: 1, open: 1, overdue: 0, medianMs: null },
    { workflow: "leave", period: "2090-02-01", opened: 1, open: 1 },
  ]);
  const { outcomes, medianMs, p90Ms, longestMs } = items[0];
  expect([outcomes, timeZone]).toEqual([{ approve: 7, reject: 3 }, "Pacific/Auckland"]);
  expect([medianMs, p90Ms, longestMs].map((spanMs) => (spanMs / HOUR_MS).toFixed(1))).toEqual(["5.5", "9.0", "10.0"]);
  expect(people).toEqual([{ person: "a", overdue: 0, expired: 2, oldest: null }]);
  const lines = async (query) => (await report(query)).items.map(({ period, opened }) => `${period} ${opened}`);
  expect(await lines("period=week&workflow=expenses")).toEqual(["2090-01-30 14"]);
  expect(await lines("period=day&from=2090-01-31&to=2090-01-31")).toEqual(["2090-01-31 13"]);
  expect(await lines("from=2090-01-31T12:00:00Z")).toEqual(["2090-02-01 1", "2090-02-01 1"]);
  const bad = ["from=yesterday", "from=2090-02-02&to=2090-02-01", "period=year", "overdueAfter=3"];
  for (const query of bad) expect((await scope.call("GET", `/reports/approvals?${query}`)).status, query).toBe(400);
});

test("open work is overdue after its first reminder or its escalation, or after the age that is asked for", async () => {
  const scope = await weir.scope();
  const oldest = await ask(scope, { title: "Oldest", assignees: ["reminded", "prompt"], remindEvery: "P1D" });
  await oldest.answer("prompt");
  await ask(scope, { assignees: "reminded", remindAt: "P1D" });
  await ask(scope, { assignees: "away", escalate: { after: "P1D", to: "head" } });
  await ask(scope, { assignees: "untimed" });
  await ask(scope, { assignees: "early", remindEvery: "P5D", escalate: { after: "P5D", to: "head" } });
  await scope.ok("PUT", "/delegations/away", { to: "deputy" });
  const people = async (query = "") => (await scope.ok("GET", `/reports/approvals?${query}`)).people;
  const overdue = async (query) => Object.fromEntries((await people(query)).map((each) => [each.person, each.overdue]));
  expect(await overdue()).toEqual({});
  await weir.advance("P2DT1H");
  await expect.poll(() => overdue(), { timeout: 20_000 }).toEqual({ reminded: 2, deputy: 1, head: 1 });
  expect((await people())[0].oldest).toMatchObject({ title: "Oldest", approval: oldest.path.split("/").at(-1) });
  expect(await overdue("overdueAfter=P3D")).toEqual({});
  expect(await overdue("overdueAfter=P2D")).toEqual({ reminded: 2, deputy: 1, head: 1, untimed: 1, early: 1 });
});

test("in the CSV, what looks like a formula stays text, and other text is unchanged", async () => {
  const scope = await weir.scope();
  const formulas = ["=1+1", "+1", "-1", "@SUM(A1)", "  =1", "\t=1", "\r=1", "\n=1", "\u00a0=1", "\u200b=1", "＝1"];
  const plain = ['Zoë said "yes", twice\nand left', "1 = 1"];
  const titles = [...formulas, ...plain];
  await askMany(
    scope,
    titles.map((title, index) => ({ title, assignees: `=p${index + 10}` })),
  );
  await (await ask(scope, { assignees: "a", outcomes: ["=yes", "no"] })).answer("a", "=yes");
  await weir.advance("PT1H");
  const client = new Weir({ url: weir.url, key: weir.key }).scope(scope.id);
  async function download(table) {
    const response = await client.request("GET /reports/approvals.csv", { query: { table, overdueAfter: "PT1M" } });
    const bytes = Buffer.from(await response.arrayBuffer());
    expect([bytes.toString("hex", 0, 3), bytes.toString().slice(-2)]).toEqual(["efbbbf", "\r\n"]);
    return parse(bytes, { bom: true, columns: true });
  }
  const people = await download("people");
  expect(people.map((row) => row["Its title"])).toEqual([...formulas.map((each) => `'${each}`), ...plain]);
  expect(people[0].Person).toBe("'=p10");
  expect(await download("periods")).toMatchObject([
    { Workflow: "many", Opened: "13", Overdue: "13", "Median seconds": "", "Outcome: =yes": "0" },
    { Decided: "1", "Median seconds": expect.stringMatching(/^\d+$/), "Outcome: =yes": "1" },
  ]);
});

test("the command makes an assignee's key, delegates, hands over and reports", async () => {
  const scope = await weir.scope();
  const cwd = folderWith({});
  const run = (line, key = weir.key) =>
    weirCommand(line.split(" "), { cwd, env: { WEIR_URL: weir.url, WEIR_KEY: key, WEIR_SCOPE: scope.id } });
  await askMany(scope, [{ assignees: "a" }, { assignees: ["a", "c"] }]);
  const key = (await run("keys create --role assignee --user a")).out.trim();
  expect((await run("delegations set a b --until 2099-01-01", key)).out).toBe(
    "b acts for a from now until 2099-01-02T00:00:00.000Z.\n",
  );
  expect((await run("delegations", key)).out).toMatch(/a +b +2099-01-02\S+ +running/);
  expect((await run("delegations delete a", key)).code).toBe(0);
  expect(await run("hand-over a c")).toMatchObject({
    code: 1,
    out: expect.stringMatching(/^1 moved, 1 could not be moved.*already an assignee/s),
  });
  expect((await run("reports approvals --overdue-after PT0.1S")).out).toMatch(/many +\S+ +2 .*\nc +2 +0 +Pay\?/s);
  await run("reports approvals --csv out.csv");
  expect(parse(readFileSync(join(cwd, "out.csv")), { bom: true, columns: true })).toMatchObject([{ Opened: "2" }]);
});
