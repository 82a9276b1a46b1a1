import { afterAll, beforeAll, expect, test } from "vitest";
import { Delegates } from "../../src/features/delegations/delegates.ts";
import { delegationsRow, shiftRow } from "../../src/features/delegations/rows.ts";
import { ask, inbox } from "../support/approvals.js";
import { askMany, losingWrites, untilQuiet } from "../support/people.js";
import { storedRows } from "../support/rows.js";
import { startSmtp } from "../support/smtp.js";
import { startWorker, useAzurite } from "../support/storage.js";

const ROW = `${delegationsRow.prefix}|`;
const account = useAzurite();
const smtp = await startSmtp();
const faults = losingWrites();
let weir = {};
beforeAll(() => {
  weir = startWorker(account.store, {
    intercept: faults.intercept,
    settings: { WEIR_SMTP_URL: smtp.url, WEIR_MAIL_FROM: "weir@example.com" },
  });
});
afterAll(() => Promise.all([weir.close(), smtp.close()]));

const put = async (scope, user, body) => (await scope.call("PUT", `/delegations/${user}`, body)).status;
const signedIn = async (scope, user, role) => weir.as(await scope.key(role, user)).inScope(scope.id);
const inDays = async (days) => new Date(Date.parse((await weir.ok("GET", "/v1/me")).now) + days * 864e5).toISOString();
const quiet = (scope) => untilQuiet(weir, account.store, scope);
const mailCounts = (...people) => people.map((each) => smtp.to(each).length);

test("people set their own delegation and an admin anyone's, and each change is audited", async () => {
  const scope = await weir.scope();
  const [a, b] = [await signedIn(scope, "A", "assignee"), await signedIn(scope, "b", "member")];
  expect([await put(a, "a", { to: "B" }), await put(b, "b", { to: "c" }), await put(scope, "d", { to: "c" })]).toEqual([
    200, 200, 200,
  ]);
  const refused = [a, b].flatMap((client) => [
    client.call("PUT", "/delegations/d", { to: "e" }),
    client.call("DELETE", "/delegations/d"),
  ]);
  expect((await Promise.all([...refused, a.call("GET", "/delegations/d")])).map(({ status }) => status)).toEqual([
    403, 403, 403, 403, 404,
  ]);
  expect(await a.all("/delegations")).toEqual([{ user: "a", to: "b", from: null, until: null, status: "running" }]);
  const { items, cursor } = await b.ok("GET", "/delegations?limit=2");
  expect([...items, ...(await b.all("/delegations", cursor))].map(({ user }) => user)).toEqual(["a", "b", "d"]);
  await a.ok("DELETE", "/delegations/a");
  expect((await a.call("DELETE", "/delegations/a")).status).toBe(404);
  const trail = (await scope.all("/audit")).filter(({ action }) => action.endsWith("Delegation"));
  expect(trail.map(({ by, action, details }) => [by, action, details.user, details.to])).toEqual([
    ["A", "deleteDelegation", "a", undefined],
    ["operator", "putDelegation", "d", "c"],
    ["b", "putDelegation", "b", "c"],
    ["A", "putDelegation", "a", "b"],
  ]);
});

test("dates are whole days in the calendar's zone, and bad input leaves the delegation as it was", async () => {
  const scope = await weir.scope();
  await scope.ok("PUT", "/calendar", { timeZone: "Europe/Berlin" });
  const set = await scope.ok("PUT", "/delegations/a", { to: "b", from: "2099-01-01", until: "2099-07-01" });
  expect(set).toMatchObject({
    from: "2098-12-31T23:00:00.000Z",
    until: "2099-07-01T22:00:00.000Z",
    status: "scheduled",
  });
  const bad = [
    ...["group:staff", "b, c", "b@", ""].map((to) => ({ to })),
    ...["01/02/2099", "2099-02-30", "2020-01-01"].map((until) => ({ to: "c", until })),
    { to: "c", from: "2099-02-02", until: "2099-02-01" },
  ];
  expect(await Promise.all(bad.map((body) => put(scope, "a", body)))).toEqual(bad.map(() => 400));
  expect(await scope.ok("GET", "/delegations/a")).toEqual(set);
});

test("a cycle is refused, also when requests race, unless its periods never all overlap", async () => {
  const scope = await weir.scope();
  expect(await put(scope, "a", { to: "A" })).toBe(409);
  const ring = await Promise.all(
    [0, 1, 2, 3, 4].map((index) => put(scope, `p${index}`, { to: `p${(index + 1) % 5}` })),
  );
  expect(ring.sort()).toEqual([200, 200, 200, 200, 409]);
  const [first, second, third] = [await inDays(1), await inDays(2), await inDays(3)];
  await scope.ok("PUT", "/delegations/a", { to: "b", until: first });
  await scope.ok("PUT", "/delegations/b", { to: "c", until: third });
  expect([await put(scope, "c", { to: "a" }), await put(scope, "c", { to: "a", from: first })]).toEqual([409, 200]);
  expect(await put(scope, "a", { to: "b", until: second })).toBe(409);
  expect(await put(scope, "d", { to: "a" })).toBe(200);
});

test("a chain of any length is followed to its end, and a cycle leaves everyone their own work", () => {
  const chain = Array.from({ length: 100_000 }, (_each, index) => ({ user: `p${index}`, to: `p${index + 1}` }));
  expect(new Delegates(chain, 0).servedBy("p100000")).toHaveLength(100_000);
  const ring = new Delegates(
    ["ab", "bc", "cb"].map(([user, to]) => ({ user, to })),
    0,
  );
  expect([..."cab"].map((user) => ring.of(user))).toEqual([..."cab"]);
});

test("open work goes to the delegate at `from` and back at `until`, with one mail each time", async () => {
  const scope = await weir.scope();
  const people = ["lead@a.test", "deputy@a.test", "third@a.test"];
  const [lead, deputy, third] = people;
  const [first, second] = [await ask(scope, { assignees: lead }), await ask(scope, { assignees: lead })];
  await ask(scope, { assignees: [lead, deputy, third] });
  await scope.ok("PUT", `/delegations/${lead}`, { to: deputy, from: await inDays(1), until: await inDays(3) });
  await quiet(scope);
  expect(mailCounts(...people)).toEqual([3, 1, 1]);

  await weir.advance("P1DT1M");
  await quiet(scope);
  expect([mailCounts(...people), (await inbox(scope, deputy)).length]).toEqual([[3, 3, 1], 3]);
  const answering = await signedIn(scope, deputy, "assignee");
  const { decisions } = await answering.ok("POST", `${first.path}/decisions`, { outcome: "approve" });
  expect(decisions).toMatchObject([{ by: deputy, for: lead }]);
  await quiet(scope);
  const [ofLead] = mailCounts(lead);

  await weir.advance("P2D");
  await quiet(scope);
  expect([mailCounts(lead, third), (await second.get()).awaiting]).toEqual([[ofLead + 1, 1], [lead]]);
  const history = (await scope.history(second.instance)).filter(({ type }) => type === "approval.delegated");
  expect(history).toMatchObject([
    { for: lead, to: deputy },
    { for: lead, to: lead },
  ]);
  expect([await scope.all("/delegations"), await storedRows(account.store, scope.id).read(ROW)]).toEqual([[], []]);
});

test("a change further down a chain mails the new end once for each approval, though progress is lost", async () => {
  const scope = await weir.scope();
  const people = ["lead@b.test", "deputy@b.test", "third@b.test"];
  await scope.ok("PUT", `/delegations/${people[0]}`, { to: people[1] });
  await askMany(scope, Array(30).fill({ assignees: people[0] }));
  await quiet(scope);
  faults.loseEveryOther(shiftRow.prefix);
  await scope.ok("PUT", `/delegations/${people[1]}`, { to: people[2] });
  await quiet(scope);
  expect([mailCounts(...people), faults.lost >= 2]).toEqual([[0, 30, 30], true]);
});

test("a scope can have 1,000 delegations", async () => {
  const scope = await weir.scope();
  const many = Array.from({ length: 999 }, (_each, index) => ({
    user: `p${index}`,
    to: `p${index + 1}`,
    isAnnounced: true,
  }));
  await scope.ok("PUT", "/delegations/a", { to: "b" });
  await storedRows(account.store, scope.id).rewrite(ROW, () => many);
  const { status, body } = await scope.call("PUT", "/delegations/p999", { to: "p0" });
  expect([status, body.detail.length < 200]).toEqual([409, true]);
  expect([
    await put(scope, "a", { to: "b" }),
    await put(scope, "c", { to: "b" }),
    await put(scope, "a", { to: "c" }),
  ]).toEqual([200, 409, 200]);
});
