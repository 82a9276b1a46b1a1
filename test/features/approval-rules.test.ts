// What an approval shows, who may answer it, and what a retry keeps.
import { expect, test } from "vitest";
import { ask, inbox } from "../support/approvals.js";
import { errorType } from "../support/definition.js";
import { blocksIn } from "../support/docs.js";
import { upload } from "../support/files.js";
import { useService } from "../support/service.js";

const { weir } = useService();
const NO_FILE = `weir-file-${"0".repeat(32)}`;
const keyOf = async (scope, role, user) => weir.as(await scope.key(role, user)).inScope(scope.id);
const errorOf = async (scope, given) => (await scope.rest((await ask(scope, given)).instance)).error;
const entries = async (scope, { instance }, type) =>
  (await scope.history(instance)).filter((each) => each.type === `approval.${type}`);

test("the manual's example shows all that it asks, and is not put to its requester", async () => {
  const scope = await weir.scope();
  await scope.ok("PUT", "/groups/finance", { members: ["Sender@example.com", "b@example.com"] });
  const invoice = await upload(scope, "invoice.pdf", "PDF", "application/pdf");
  const [, tasks] = blocksIn("docs/approvals.md", "yaml");
  const input = {
    amount: 20,
    vendor: "Acme",
    sender: "SENDER@example.com",
    invoice: { ...invoice, size: 1, owner: "Kim" },
  };
  const instance = await scope.begin(`do:\n${tasks}`, input);
  expect(await scope.all("/approvals")).toMatchObject([
    {
      ...{ scope: scope.id, kind: "approval", workflow: instance.workflow.name, title: "Pay 20 to Acme?" },
      details: "The invoice is **over budget**.",
      fields: [
        { label: "Vendor", value: "Acme" },
        { label: "Amount", value: 20 },
      ],
      link: { url: "https://erp.example.com/invoices/17", label: "Open the invoice" },
      ...{ files: [invoice], requester: "sender@example.com", selfApproval: false },
      assignees: ["lead@example.com", "b@example.com"],
      outcomes: ["approve", "reject"],
      choices: [
        { name: "approve", label: "Pay it" },
        { name: "reject", requireComment: true },
      ],
    },
  ]);
});

test("secrets are masked in all that people see", async () => {
  const scope = await weir.scope();
  const [secret, text] = ["https://hush.example.com/x", "${ $secrets.word }"];
  await scope.ok("PUT", "/secrets/word", { value: secret });
  await scope.ok("PUT", "/secrets/name", { value: "hush-name" });
  const given = {
    ...{ title: text, description: text, details: text, assignees: "a", link: text },
    fields: [{ label: text, value: { deep: [text] } }],
    files: "${ . + {name: $secrets.name} }",
    outcomes: [{ name: "yes", label: text, form: { title: text } }],
  };
  const partly = {
    title: "T",
    assignees: "a",
    link: { url: '${ "https://a.test/?k=" + $secrets.name }', label: text },
  };
  const branches = [given, partly].map((each, index) => ({ [`b${index}`]: { call: "approval", with: each } }));
  await scope.begin(
    `use: {secrets: [word, name]}\ndo: [{both: {fork: {branches: ${JSON.stringify(branches)}}}}]`,
    await upload(scope, "a.txt", "A"),
  );
  const shown = await scope.all("/approvals");
  expect(shown.map(({ link }) => link)).toEqual([undefined, { url: "https://a.test/?k=***", label: "***" }]);
  expect(JSON.stringify(shown)).not.toContain("hush");
});

test("what cannot be shown or asked is a clear error", async () => {
  const [scope, other] = [await weir.scope(), await weir.scope()];
  const foreign = await upload(other, "a.txt", "A");
  const barred = { requester: "a", selfApproval: false };
  for (const [given, detail] of [
    [{ files: foreign }, "no file"],
    [{ link: '${ "javascript:alert(1)" }' }, "https://"],
    [{ fields: { A: '${ "x" * 40000 }' } }, "32 KiB"],
    [{ outcomes: [{ name: "no", form: "${ {type: 5} }" }] }, "with.outcomes.0.form"],
    [barred, "Nobody is left"],
    [{ ...barred, assignees: ["a", "b"], rule: { count: 2 } }, "other than the requester"],
    [{ ...barred, requester: "${ .missing }" }, "needs `requester`"],
  ])
    expect((await errorOf(scope, { assignees: "a", ...given })).detail).toContain(detail);
});

test("files of an approval and of its answers are the scope's own, and outlast an unused upload", async () => {
  const [scope, other] = [await weir.scope(), await weir.scope()];
  const [shown, attached, unused] = await Promise.all(
    ["a", "b", "c"].map((name) => upload(scope, `${name}.txt`, name)),
  );
  // The id is put together, so that only the approval can hold the file.
  const files = { id: `\${ "weir-" + "${shown.id.slice(5)}" }` };
  const approval = await ask(scope, { assignees: ["a", "b"], files });
  for (const id of [NO_FILE, (await upload(other, "d.txt", "d")).id])
    expect(await approval.answer("a", "approve", { files: [id] })).toBe(422);
  expect(await approval.answer("a", "approve", { files: [{ ...attached, size: 9, contentType: "x/y" }] })).toBe(200);
  await weir.advance("P3D");
  const statusOf = async ({ id }) => (await scope.call("GET", `/files/${id}`)).status;
  await expect.poll(() => statusOf(unused)).toBe(404);
  expect([await statusOf(shown), await statusOf(attached), await approval.answer("b")]).toEqual([200, 200, 200]);
  expect((await scope.rest(approval.instance)).output.decisions).toEqual([
    { by: "a", outcome: "approve", files: [attached], at: expect.any(String) },
    { by: "b", outcome: "approve", at: expect.any(String) },
  ]);
});

test("a barred requester gets no say by escalation, reassignment, delegation or an admin's key", async () => {
  const scope = await weir.scope();
  await scope.ok("PUT", "/delegations/a", { to: "me" });
  const approval = await ask(scope, {
    ...{ assignees: ["a", "me"], requester: "me", selfApproval: false },
    escalate: { after: "PT1H", to: ["me", "head"] },
  });
  await weir.advance("PT1H");
  await expect.poll(approval.get).toMatchObject({ assignees: ["a", "head"], awaiting: ["a", "head"] });
  const me = await keyOf(scope, "admin", "Me");
  const refused = [
    await scope.call("POST", `${approval.path}/decisions`, { by: "me", outcome: "approve" }),
    await scope.call("POST", `${approval.path}/reassign`, { from: "a", to: "ME" }),
    await me.call("POST", `${approval.path}/decisions`, { outcome: "approve" }),
    await me.call("POST", `${approval.path}/decisions`, { by: "a", outcome: "approve" }),
    await me.call("GET", `${approval.path}/links`),
  ];
  for (const { status, body } of refused)
    expect([status, body.detail]).toEqual([403, expect.stringContaining("made this request")]);
  expect(await (await ask(scope, { assignees: "me", requester: "me" })).answer("me")).toBe(200);
});

test("a delegate answers what is already open, once, and the record says for whom", async () => {
  const scope = await weir.scope();
  const approval = await ask(scope, { assignees: ["a", "b", "c"] });
  for (const user of ["a", "b"]) await scope.ok("PUT", `/delegations/${user}`, { to: "d" });
  expect(await approval.get()).toMatchObject({ awaiting: ["d", "b", "c"], delegated: [{ from: "a", to: "d" }] });
  expect((await scope.ok("GET", `${approval.path}/links`)).items.at(-1)).toMatchObject({ assignee: "d", for: "a" });
  const d = await keyOf(scope, "assignee", "D");
  const answer = async () => (await d.call("POST", `${approval.path}/decisions`, { outcome: "approve" })).status;
  expect([await answer(), await answer(), await approval.answer("a")]).toEqual([200, 409, 409]);
  expect((await scope.call("POST", `${approval.path}/reassign`, { from: "c", to: "d" })).status).toBe(409);

  await scope.ok("PUT", "/delegations/c", { to: "e" });
  const e = await keyOf(scope, "member", "e");
  expect((await e.call("POST", `${approval.path}/reassign`, { from: "b", to: "f" })).status).toBe(403);
  await e.ok("POST", `${approval.path}/reassign`, { from: "e", to: "f" });
  expect([await approval.answer("b"), await approval.answer("f")]).toEqual([200, 200]);
  const given = [
    ["d", "a"],
    ["b", undefined],
    ["f", undefined],
  ];
  expect((await scope.rest(approval.instance)).output.decisions.map((each) => [each.by, each.for])).toEqual(given);
  expect((await entries(scope, approval, "answered")).map((each) => [each.by, each.for])).toEqual(given);
  expect(await entries(scope, approval, "reassigned")).toMatchObject([{ from: "c", to: "f", by: "e" }]);
});

test("a head's delegate settles it, and a delegate who has voted gets no second vote as a head", async () => {
  const scope = await weir.scope();
  await scope.ok("PUT", "/delegations/a", { to: "voter" });
  await scope.ok("PUT", "/delegations/head", { to: "deputy" });
  const approval = await ask(scope, { assignees: ["a", "b", "c"], escalate: { after: "PT1H", to: ["voter", "head"] } });
  expect(await approval.answer("voter")).toBe(200);
  await weir.advance("PT1H");
  await expect.poll(approval.get).toMatchObject({ awaiting: ["b", "c", "deputy"] });
  expect([await approval.answer("deputy"), (await approval.get()).outcome]).toEqual([200, "approve"]);
});

test("to the role assignee, another's approval is one that does not exist", async () => {
  const scope = await weir.scope();
  const approval = await ask(scope, { assignees: ["a", "b"] });
  const [a, stranger] = [await keyOf(scope, "assignee", "a"), await keyOf(scope, "assignee", "x")];
  for (const [action, body] of [
    ["decisions", { outcome: "approve" }],
    ["decisions", { outcome: "approve", by: "a" }],
    ["claim", {}],
    ["release", {}],
    ["reassign", { from: "a", to: "x" }],
  ]) {
    const [theirs, missing] = await Promise.all(
      [approval.path, "/approvals/none~1"].map((path) => stranger.call("POST", `${path}/${action}`, body)),
    );
    expect([theirs.status, theirs.body.detail]).toEqual([404, missing.body.detail]);
  }
  expect((await a.call("POST", `${approval.path}/decisions`, { outcome: "approve", by: "b" })).status).toBe(403);
  expect((await a.call("POST", `${approval.path}/reassign`, { from: "b", to: "x" })).status).toBe(403);
});

test("nonsense cannot be given work, but work can be taken from it", async () => {
  const scope = await weir.scope();
  const approval = await ask(scope, { assignees: "a@" });
  const move = async (to) => (await scope.call("POST", `${approval.path}/reassign`, { from: " A@ ", to })).status;
  expect([await move("not an address!"), await move("b@"), await move("Group:x"), await move("B@example.com")]).toEqual(
    [400, 400, 400, 200],
  );
});

test("retries after expiry keep the answers, and old links and ids lead to the latest approval", async () => {
  const scope = await weir.scope();
  const setGroup = (members) => scope.ok("PUT", "/groups/g", { members });
  await setGroup(["a", "b", "c"]);
  const approval = await ask(scope, { assignees: "group:g", due: "P1D" });
  const [linkA, linkC] = [await approval.linkOf("a"), await approval.linkOf("c")];
  const said = async (link) => (await fetch(link)).text();
  const retry = async () => expect((await scope.command(approval.instance, "retry")).status).toBeLessThan(300);
  const reopened = () => expect.poll(() => inbox(scope, "c")).toHaveLength(1);
  async function expire() {
    await weir.advance("P1D");
    expect((await scope.rest(approval.instance)).error.type).toBe(errorType("timeout"));
    expect(await said(linkC)).toContain("expired");
  }

  await approval.answer("a");
  await expire();
  await retry();
  await reopened();
  const [second] = await inbox(scope, "c");
  await scope.ok("POST", `/approvals/${second.id}/decisions`, { by: "b", outcome: "approve" });
  await expire();
  // One retry fails to open anything.
  await setGroup([]);
  await retry();
  await expect.poll(async () => (await scope.get(approval.instance)).error?.type).toBe(errorType("configuration"));
  await setGroup(["a", "b", "c"]);
  await retry();
  await reopened();

  const [third] = await inbox(scope, "c");
  expect([third.awaiting, (await approval.get()).replacedBy]).toEqual([["c"], second.id]);
  const late = await scope.call("POST", `${approval.path}/decisions`, { by: "c", outcome: "approve" });
  expect([late.status, late.body.detail]).toEqual([409, expect.stringContaining(third.id)]);
  expect(await said(linkA)).toContain("already answered");
  await fetch(linkC, { method: "POST", body: new URLSearchParams({ outcome: "approve" }) });
  expect((await scope.rest(approval.instance)).output.decisions.map(({ by }) => by)).toEqual(["a", "b", "c"]);
});

test("a retry replaces more approvals than one transaction has rows", async () => {
  const scope = await weir.scope();
  const branches = Array.from({ length: 120 }, (_, index) => ({
    [`b${index}`]: { call: "approval", with: { title: "T", assignees: "a", due: index === 0 ? "P1D" : undefined } },
  }));
  const instance = await scope.begin([{ all: { fork: { branches } } }]);
  await expect.poll(() => inbox(scope, "a")).toHaveLength(120);
  await weir.advance("P1D");
  await expect.poll(() => scope.all("/approvals?status=cancelled")).toHaveLength(119);
  await scope.command(instance, "retry");
  await expect.poll(() => inbox(scope, "a")).toHaveLength(120);
  const replaced = async () => (await scope.all("/approvals")).filter(({ replacedBy }) => replacedBy);
  await expect.poll(replaced).toHaveLength(120);
});

test("a delegate's link says why it no longer works once the delegation has ended", async () => {
  const scope = await weir.scope();
  await scope.ok("PUT", "/delegations/a", { to: "deputy" });
  const link = await (await ask(scope, { assignees: "a" })).linkOf("deputy");
  await scope.ok("DELETE", "/delegations/a");
  expect(await (await fetch(link)).text()).toContain("does not stand in for one now");
});

test("a calendar without working days is refused in plain words", async () => {
  const { body } = await (await weir.scope()).call("PUT", "/calendar", { workdays: [] });
  expect(body.errors).toEqual([{ pointer: "/workdays", message: "Name at least one working day, such as mon." }]);
});

test("work goes to a name with a space only if a key or a group has it", async () => {
  const scope = await weir.scope();
  const { path } = await ask(scope, { assignees: ["a", "b"] });
  const handTo = async (to, from = "a") => [
    (await scope.call("PUT", "/delegations/c", { to })).status,
    (await scope.call("POST", "/hand-overs", { from: "d", to })).status,
    (await scope.call("POST", `${path}/reassign`, { from, to })).status,
  ];
  expect(await handTo("any text at all")).toEqual([400, 400, 400]);
  await scope.key("member", "Front Desk");
  await scope.ok("PUT", "/groups/night", { members: ["Night Shift"] });
  expect(await handTo("front desk")).toEqual([200, 202, 200]);
  expect(await handTo("NIGHT SHIFT", "b")).toEqual([200, 202, 200]);
});
