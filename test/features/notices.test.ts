import { describe, expect, test } from "vitest";
import { ask } from "../support/approvals.js";
import { addresses, useMailbox } from "../support/mailbox.js";

const { weir, mock, smtp, expectMails } = await useMailbox();
const [ann, bob, cat, dan, ray, nobody] = addresses("ann", "bob", "cat", "dan", "ray", "nobody");
const asked = (...names) => names.map((name) => `${name} Approval needed: Pay?`);
const asking = (title, assignees, call = "approval") => ({ call, with: { title, assignees } });
const used = async (scope) => (await scope.usage()).emails.used;

describe("those who were asked get one notice", () => {
  test.each(["cancel", "terminate"])("after %s, unless they have answered, and it uses no quota", async (action) => {
    const scope = await weir.scope({ emailsPerDay: 3 });
    const approval = await ask(scope, { assignees: [ann, bob, cat, "no-address"] });
    await expectMails(...asked("ann", "bob", "cat"));
    await approval.answer(ann);
    await scope.command(approval.instance, action);
    const [notice] = await expectMails("bob Cancelled: Pay?", "cat Cancelled: Pay?");
    expect([notice.link, await used(scope)]).toEqual([undefined, 3]);
  });

  test("when another settles it, but not those whose turn never came", async () => {
    const scope = await weir.scope();
    const [all, serial] = [
      await ask(scope, { assignees: [ann, bob] }),
      await ask(scope, { assignees: [cat, dan], order: "serial" }),
    ];
    await expectMails(...asked("ann", "bob", "cat"));
    await Promise.all([all.answer(ann, "reject"), serial.answer(cat, "reject")]);
    expect((await expectMails("bob Decided: Pay?"))[0].text).toContain("Result: Reject");
  });

  test("when it expires", async () => {
    await ask(await weir.scope(), { assignees: ann, due: "PT1H", defaultOutcome: "reject" });
    await expectMails(...asked("ann"));
    await weir.advance("PT1H");
    expect((await expectMails("ann Expired: Pay?"))[0].text).toContain("Result: Expired: Reject");
  });

  test.each([
    ["loses a race", true, { set: { won: true } }],
    ["is ended by a fault", false, { raise: { error: { type: "oops", status: 500 } } }],
  ])("when its branch %s", async (_how, compete, last) => {
    const other = { do: [{ pause: { wait: "PT1H" } }, { last }] };
    const branches = [{ review: asking("Pay?", ann) }, { other }];
    await (await weir.scope()).begin([{ both: { fork: { compete, branches } } }]);
    await expectMails(...asked("ann"));
    await weir.advance("PT1H");
    await expectMails("ann Cancelled: Pay?");
  });

  test("when one commit ends sixty approvals", async () => {
    const scope = await weir.scope();
    const titles = Array.from({ length: 60 }, (_each, index) => `t${index}`);
    const branches = titles.map((title) => ({ [title]: asking(title, ann) }));
    const instance = await scope.begin([{ all: { fork: { branches } } }]);
    await expectMails(...titles.map((title) => `ann Approval needed: ${title}`));
    await scope.command(instance, "terminate");
    await expectMails(...titles.map((title) => `ann Cancelled: ${title}`));
  });

  test("when they are more than fit one page", async () => {
    const names = Array.from({ length: 120 }, (_each, index) => `p${index}`);
    const approval = await ask(await weir.scope(), { assignees: addresses(...names), rule: "first" });
    await expectMails(...asked(...names));
    await approval.answer("p50@example.com");
    await expectMails(...names.flatMap((name) => (name === "p50" ? [] : `${name} Decided: Pay?`)));
  });

  test("but not if a hand-over's invitation was dropped for want of quota", async () => {
    const scope = await weir.scope({ emailsPerDay: 1 });
    const approval = await ask(scope, { assignees: ann });
    await expectMails(...asked("ann"));
    await scope.ok("POST", "/hand-overs", { from: ann, to: bob });
    await expectMails("ann Reassigned: Pay?");
    await scope.command(approval.instance, "cancel");
    await scope.until(approval.instance, "cancelled");
    await expectMails();
  });

  test("when another claims a task and does it", async () => {
    const scope = await weir.scope();
    const instance = await scope.begin([{ book: asking("Book", [ann, bob], "task") }]);
    const path = `/approvals/${instance.waitingFor[0].approval}`;
    await expectMails("ann Task for you: Book", "bob Task for you: Book");
    await scope.ok("POST", `${path}/claim`, { by: ann });
    await scope.ok("POST", `${path}/decisions`, { by: ann, outcome: "done" });
    expect((await expectMails("bob Done: Book"))[0].text).toContain(`${ann} has done this.`);
  });

  test("when they are relieved, and none when it ends afterwards", async () => {
    const scope = await weir.scope();
    const approval = await ask(scope, { assignees: [ann, bob], order: "serial" });
    await expectMails(...asked("ann"));
    await scope.ok("POST", `${approval.path}/reassign`, { from: ann, to: cat });
    await scope.ok("POST", `${approval.path}/reassign`, { from: bob, to: dan });
    await expectMails("ann Reassigned: Pay?", ...asked("cat"));
    await scope.command(approval.instance, "cancel");
    await expectMails("cat Cancelled: Pay?");
  });

  test("through a delegate, or in person if the delegate has no address", async () => {
    const scope = await weir.scope();
    await scope.ok("PUT", "/delegations/lead", { to: ann });
    await scope.ok("PUT", `/delegations/${bob}`, { to: "deputy" });
    const approval = await ask(scope, { assignees: ["lead", bob] });
    await expectMails(...asked("ann", "bob"));
    await scope.command(approval.instance, "cancel");
    await expectMails("ann Cancelled: Pay?", "bob Cancelled: Pay?");
  });

  test.each(["approval", "task"])("but not if the invitation to the %s did not fit the quota", async (call) => {
    const scope = await weir.scope({ emailsPerDay: 2 });
    const instance = await scope.begin([{ work: asking("It", [ann, bob, cat, dan], call) }]);
    const { waitingFor } = await scope.until(instance, "suspended");
    await expect.poll(() => smtp.mails.length).toBe(2);
    smtp.mails.splice(0);
    if (call === "task") await scope.ok("POST", `/approvals/${waitingFor[0].approval}/claim`, { by: ann });
    await scope.command(instance, "terminate");
    await expectMails("ann Cancelled: It", "bob Cancelled: It");
  });
});

describe("the requester", () => {
  test("gets one result with the answers, which is paid for, also if they were asked", async () => {
    const scope = await weir.scope();
    const approval = await ask(scope, { assignees: [ann, bob, ray], rule: { count: 2 }, requester: ray });
    await expectMails(...asked("ann", "bob", "ray"));
    await approval.answer(ann, "approve", { comment: "<b>Fine</b> by me" });
    await approval.answer(bob);
    const [{ text, html }] = await expectMails("ray Result: Pay? (Approve)");
    expect(text).toContain(`${ann}: Approve\n<b>Fine</b> by me\n\n${bob}: Approve`);
    expect([html, await used(scope)]).toEqual([expect.stringContaining("&lt;b&gt;Fine"), 4]);
  });

  test("gets it once the quota has room, and the instance does not wait", async () => {
    const scope = await weir.scope({ emailsPerDay: 2 });
    const approval = await ask(scope, { assignees: [ann, bob], requester: ray });
    await expectMails(...asked("ann", "bob"));
    await approval.answer(ann, "reject");
    await scope.until(approval.instance, "completed");
    await expectMails("bob Decided: Pay?");
    await weir.advance("PT25H");
    await expectMails("ray Result: Pay? (Reject)");
  });
});

test("after an outage, mail goes only where it is still wanted, and to whoever holds the seat by then", async () => {
  const scope = await weir.scope();
  const open = await ask(scope, { assignees: [ann, bob], remindEvery: "P1D" });
  const closed = await ask(scope, { assignees: cat, remindEvery: "P1D" });
  await expectMails(...asked("ann", "bob", "cat"));
  smtp.isDown = true;
  const unseen = await ask(scope, { assignees: ray });
  for (const day of [1, 2, 3]) {
    const { turnedAway } = smtp;
    await weir.advance("P1D");
    for (const { instance } of [open, closed])
      await expect
        .poll(async () => (await scope.history(instance)).filter(({ type }) => type === "approval.reminded").length)
        .toBe(day);
    await expect.poll(() => smtp.turnedAway).toBeGreaterThan(turnedAway);
  }
  await Promise.all([open.answer(bob), unseen.answer(ray), scope.command(closed.instance, "cancel")]);
  await scope.ok("PUT", `/delegations/${ann}`, { to: dan });
  smtp.isDown = false;
  await weir.advance("PT20M");
  const mails = await expectMails(...asked("dan"), "dan Reminder: Pay?", "cat Cancelled: Pay?");
  const { text, link } = mails.find(({ subject }) => subject.startsWith("Reminder"));
  expect(text).toContain(`You are asked in place of: ${ann}`);
  await fetch(link, { method: "POST", body: new URLSearchParams({ outcome: "approve" }) });
  expect((await open.get()).decisions[1]).toMatchObject({ by: dan, for: ann });
});

test("bounces show on the approval, and make one alert, whose own bounce makes none", async () => {
  const [scope, choosy] = [await weir.scope(), await weir.scope()];
  await scope.ok("PUT", "/alerts", { emails: [ray, "nobody@example.net"], webhook: `${mock.url}/all` });
  await choosy.ok("PUT", "/alerts", { on: ["faulted"], webhook: `${mock.url}/choosy` });
  const gone = [nobody, "nobody@example.org"];
  const approval = await ask(scope, { assignees: gone, remindEvery: "PT1H" });
  await ask(choosy, { assignees: nobody });
  await expect.poll(() => mock.requests.length).toBe(1);
  const url = `${weir.url}/#/${scope.id}/instances/${approval.instance.id}`;
  expect(mock.requests[0].body).toMatchObject({ url, alerts: [{ type: "undelivered", count: 2 }] });
  expect((await approval.get()).undelivered.map(({ to }) => to).sort()).toEqual(gone);

  await weir.advance("PT1H");
  await expect
    .poll(async () => (await scope.history(approval.instance)).filter(({ type }) => type === "email.failed").length)
    .toBe(4);
  await weir.advance("PT10M");
  const [{ text }] = await expectMails(`ray Weir, ${scope.id}: ${mock.requests[0].body.alerts[0].message}`);
  expect([text, mock.requests.length]).toEqual([expect.stringContaining(nobody), 1]);
  expect((await approval.get()).undelivered).toHaveLength(2);
});

test("the page names an awaited person whose mail bounced, until the place has gone to another", async () => {
  const scope = await weir.scope();
  const approval = await ask(scope, { assignees: [ann, nobody] });
  const [{ link }] = await expectMails(...asked("ann"));
  const page = async () => (await fetch(link)).text();
  await expect.poll(page).toContain(`The mail to ${nobody} could not be delivered.`);
  await scope.ok("POST", `${approval.path}/reassign`, { from: nobody, to: "no-address" });
  expect(await page()).not.toContain(nobody);
});
