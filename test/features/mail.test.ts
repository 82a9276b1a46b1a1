import { createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { ask } from "../support/approvals.js";
import { event, send } from "../support/events.js";
import { startHost } from "../support/host.js";
import { useService } from "../support/service.js";
import { startSmtp } from "../support/smtp.js";

const smtp = await startSmtp();
afterAll(smtp.close);
beforeEach(() => void smtp.mails.splice(0));
const { weir, mock } = useService(() => ({ WEIR_SMTP_URL: smtp.url, WEIR_OUTBOUND_ALLOW: "127.0.0.1" }));

const EMAIL = "{call: email, with: {to: '${ .to }', subject: '${ .subject // \"S\" }', text: <b>T</b>}}";
const subjects = (who) => smtp.to(`${who}@example.com`).map(({ subject }) => subject);

test("a tenant's text adds no header, recipient or markup", async () => {
  const scope = await weir.scope();
  await scope.run(`do: [{tell: ${EMAIL}}]`, { to: "a@example.com", subject: "Hi\r\nBcc: x@example.com" });
  await expect
    .poll(() => smtp.mails)
    .toMatchObject([{ to: ["a@example.com"], subject: "Hi Bcc: x@example.com", text: "<b>T</b>\n", html: false }]);
  for (const to of ["a@example.com\r\nBcc: x@example.com", "a@example.com, x@example.com"]) {
    expect((await scope.run(`do: [{tell: ${EMAIL}}]`, { to })).error.detail).toContain("one mail address");
  }
});

test("mail counts against emailsPerDay, and goes on from the one held back", async () => {
  const scope = await weir.scope({ emailsPerDay: 3 });
  const instance = await scope.run(`do: [{one: ${EMAIL}}, {two: ${EMAIL}}]`, {
    to: ["a@example.com", "b@example.com"],
  });
  expect([
    instance.suspension.reason,
    (await scope.usage()).emails.used,
    (await scope.command(instance, "resume")).status,
  ]).toEqual(["emails", 2, 409]);
  await weir.advance("PT24H");
  await scope.command(instance, "resume");
  await scope.until(instance, "completed");
  await expect.poll(() => smtp.mails.length).toBe(2);
});

test("a mail server that is down delays mail, and a refused address is recorded", async () => {
  const scope = await weir.scope();
  smtp.isDown = true;
  const approval = await ask(scope, { assignees: ["a@example.com", "nobody@example.com"] });
  await expect.poll(() => smtp.turnedAway).toBeGreaterThan(1);
  smtp.isDown = false;
  await expect.poll(() => subjects("a")).toEqual(["Approval needed: Pay?"]);
  await expect
    .poll(() => scope.history(approval.instance))
    .toContainEqual(expect.objectContaining({ type: "email.failed", to: ["nobody@example.com"] }));
  expect((await scope.usage()).emails.used).toBe(2);
});

test("of one mail's recipients, each is sent, tried again or recorded as refused", async () => {
  const scope = await weir.scope();
  const instance = await scope.run(`do: [{tell: ${EMAIL}}]`, {
    to: ["a", "grey", "nobody"].map((name) => `${name}@example.com`),
  });
  await expect
    .poll(async () => (await scope.history(instance)).at(-1))
    .toMatchObject({ type: "email.failed", to: ["nobody@example.com"] });
  smtp.isGreyKnown = true;
  await expect.poll(() => smtp.mails.map(({ to }) => to)).toEqual([["a@example.com"], ["grey@example.com"]]);
});

test("a reminder past the quota suspends nothing, and an answer lets a suspended approval resume", async () => {
  const scope = await weir.scope({ emailsPerDay: 1 });
  const reminded = await ask(scope, { assignees: "a@example.com", remindEvery: "PT1H" });
  const held = await ask(scope, { assignees: "z@example.com" });
  await weir.advance("PT1H");
  await expect.poll(async () => (await scope.history(reminded.instance)).at(-1).type).toBe("approval.reminded");
  expect([
    held.instance.status,
    await held.answer("z@example.com"),
    (await scope.command(held.instance, "resume")).status,
  ]).toEqual(["suspended", 200, 200]);
  await scope.ok("DELETE", "");
});

test("reminders repeat for those who have not answered, and an escalation's answer settles it", async () => {
  const scope = await weir.scope();
  const given = {
    assignees: ["a@example.com", "b@example.com", "c@example.com"],
    remindEvery: "P1D",
    escalate: { after: "P2DT1H", to: "head@example.com" },
  };
  const approval = await ask(scope, given);
  await approval.answer("a@example.com");
  for (const count of [2, 3]) {
    await weir.advance("P1D");
    await expect.poll(() => subjects("b").length).toBe(count);
  }
  expect(await approval.answer("head@example.com")).toBe(403);
  await weir.advance("PT1H");
  await expect.poll(() => subjects("head")).toEqual(["Escalated to you: Pay?"]);
  await approval.answer("head@example.com");
  expect([(await scope.rest(approval.instance)).output.outcome, subjects("a").length]).toEqual(["approve", 1]);
});

test("the expense example asks the manager, then finance, and writes the outcome back", async () => {
  const source = readFileSync("examples/expense-approval.yaml", "utf8");
  const scope = await weir.scope();
  await scope.ok("PUT", "", { variables: { api: mock.url } });
  await scope.ok("PUT", "/groups/finance", { members: ["f@example.com", "g@example.com"] });
  await scope.ok("POST", "/workflows", source);
  await send(
    scope,
    event("expense.added", { subject: "7", data: { amount: 1200, vendor: "Acme", manager: "m@example.com" } }),
  );
  for (const [who, outcome] of [
    ["m", "approve"],
    ["g", "reject"],
  ]) {
    await expect.poll(() => subjects(who).length).toBe(1);
    await fetch(smtp.to(`${who}@example.com`)[0].link, { method: "POST", body: new URLSearchParams({ outcome }) });
  }
  await expect
    .poll(() => mock.requests)
    .toMatchObject([{ method: "PATCH", path: "/expenses/7", body: { status: "reject" } }]);
});

describe("alerts", () => {
  const totals = () => {
    const counts = {};
    for (const { type, count } of mock.to("/alerts").flatMap(({ body }) => body?.alerts ?? []))
      counts[type] = (counts[type] ?? 0) + count;
    return counts;
  };
  const flushed = () => weir.advance("PT5M").then(totals);

  test("are grouped, signed, and sent although the quota is spent", async () => {
    const scope = await weir.scope({ scopeRequestsPerDay: 5, emailsPerDay: 0 });
    const { secret } = await scope.ok("PUT", "/alerts", { emails: ["ops@example.com"], webhook: `${mock.url}/alerts` });
    await scope.publish(`do: [{send: {call: http, with: {method: get, endpoint: '${mock.url}'}}}]`);
    await Promise.all(Array.from({ length: 45 }, () => scope.start()));
    await scope.run("do: [{fail: {raise: {error: {type: oops, status: 500}}}}]");
    await expect.poll(async () => (await scope.all("/instances?status=suspended")).length).toBe(40);
    await expect.poll(flushed, { interval: 1500 }).toEqual({ quota: 1, suspended: 40, faulted: 1 });
    expect(mock.to("/alerts").length).toBeLessThan(6);
    await expect.poll(() => subjects("ops").length).toBe(mock.to("/alerts").length);

    const { headers, text } = mock.to("/alerts")[0];
    const signed = `${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${text}`;
    expect(headers["webhook-signature"]).toBe(
      `v1,${createHmac("sha256", Buffer.from(secret.slice(6), "base64"))
        .update(signed)
        .digest("base64")}`,
    );

    await weir.advance("P9D");
    await expect.poll(flushed, { interval: 1500 }).toMatchObject({ expiring: 40 });
    await weir.advance("P1D");
    await expect.poll(flushed, { interval: 1500 }).toMatchObject({ terminated: 40 });
  });

  test("pass the address guard", async ({ onTestFinished }) => {
    const guarded = await startHost({ WEIR_OUTBOUND_ALLOW: "127.0.0.1:1" });
    onTestFinished(() => guarded.stop());
    const scope = await guarded.scope();
    await scope.ok("PUT", "/alerts", { webhook: `${mock.url}/alerts` });
    await scope.run("do: [{fail: {raise: {error: {type: oops, status: 500}}}}]");
    await expect.poll(() => guarded.printed.log).toMatch(/webhook-undelivered.*refused-address/);
    expect(mock.requests).toEqual([]);
  });
});
