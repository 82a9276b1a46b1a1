import { expect, test } from "vitest";
import { askRichly } from "../support/approval-page.js";
import { ask } from "../support/approvals.js";
import { definition } from "../support/definition.js";
import { useService } from "../support/service.js";

const { weir } = useService();

async function visit(url, body) {
  const response = await fetch(url, body && { method: "POST", body });
  return { status: response.status, headers: response.headers, text: await response.text() };
}
const post = (url, fields) => visit(url, new URLSearchParams(fields));

function upload(url, fields, files = {}) {
  const body = new FormData();
  for (const [name, content] of Object.entries(files)) body.append("files", new Blob([content]), name);
  for (const [name, text] of new URLSearchParams(fields)) body.append(name, text);
  return visit(url, body);
}
const keptIn = ({ text }) => [...text.matchAll(/name="kept" value="([^"]+)"/g)].map(([, id]) => id);
const outcomesIn = ({ text }) => [...text.matchAll(/<button name="outcome" value="(\w+)"/g)].map(([, name]) => name);

test("cents and a 20-digit integer reach the task's output exactly, from the page and from the API", async () => {
  const scope = await weir.scope();
  const approval = await askRichly(scope, { assignees: ["ann", "bob"] });
  const typed = { outcome: "approve", "data.amount": "19.99", "data.costCentre": "12345678901234567891" };
  expect((await post(await approval.linkOf("ann"), typed)).status).toBe(200);
  const body = '{"by": "bob", "outcome": "approve", "data": {"amount": 0.07, "costCentre": 98765432109876543211}}';
  await scope.ok("POST", `${approval.path}/decisions`, body);
  await scope.rest(approval.instance);
  const headers = { authorization: `Bearer ${weir.key}` };
  const text = await (
    await fetch(`${weir.url}/v1/scopes/${scope.id}/instances/${approval.instance.id}`, { headers })
  ).text();
  expect(text).toContain('{"amount":19.99,"costCentre":12345678901234567891,"urgent":false}');
  expect(text).toContain('{"amount":0.07,"costCentre":98765432109876543211}');
});

test("the API names every wrong field, and each outcome has its own demands", async () => {
  const scope = await weir.scope();
  const approval = await askRichly(scope);
  const errorsOf = async (given) =>
    (await scope.call("POST", `${approval.path}/decisions`, { by: "ann", ...given })).body.errors;
  expect(await errorsOf({ outcome: "approve", data: { amount: 1.005, splits: [{}] } })).toEqual([
    { pointer: "/data/costCentre", message: "Fill this in." },
    { pointer: "/data/amount", message: "Use at most 2 decimal places." },
    { pointer: "/data/splits/0/team", message: "Fill this in." },
  ]);
  expect(await errorsOf({ outcome: "revise" })).toEqual([{ pointer: "/data/what", message: "Fill this in." }]);
  expect(
    (await errorsOf({ outcome: "reject", comment: " ", data: { amount: -1 } })).map(({ pointer }) => pointer),
  ).toEqual(["/data/amount", "/comment"]);
  expect(await approval.answer("ann", "reject", { comment: "No", data: { amount: 5 } })).toBe(200);
  expect((await scope.rest(approval.instance)).output.decisions[0].data).toEqual({ amount: 5 });
});

test("half a form goes with a rejection, and so does a default that was left as it is", async () => {
  const scope = await weir.scope();
  const form = { required: ["a", "b"], properties: { a: { type: "integer", default: 5 }, b: {} } };
  const approval = await ask(scope, { assignees: "ann", form });
  const link = await approval.linkOf("ann");
  expect((await post(link, "outcome=reject&data.a=5&data.b=")).status).toBe(200);
  expect((await scope.rest(approval.instance)).output).toEqual({
    outcome: "reject",
    decisions: [{ by: "ann", outcome: "reject", data: { a: 5 }, at: expect.any(String) }],
  });
  expect((await post(link, "outcome=approve")).status).toBe(409);
});

test("a form that nobody can answer is refused at publish", async () => {
  const scope = await weir.scope();
  const source =
    "do: [{a: {call: approval, with: {title: T, assignees: a, form: {required: [x], additionalProperties: false}}}}]";
  const { status, body } = await scope.call("POST", "/workflows", definition(source));
  expect([status, body.errors[0].message]).toEqual([422, expect.stringContaining("Nobody can answer this form")]);
});

test("a link with an outcome changes nothing, and a program can give an outcome's own form at once", async () => {
  const scope = await weir.scope();
  const approval = await askRichly(scope);
  const link = await approval.linkOf("ann");
  expect(outcomesIn(await visit(link))).toEqual(["approve", "revise", "reject"]);
  expect(outcomesIn(await visit(`${link}?outcome=reject&utm=1`))).toEqual(["reject"]);
  expect(outcomesIn(await visit(`${link}?outcome=other`))).toHaveLength(3);
  expect((await post(link, "outcome=other")).status).toBe(422);
  expect((await approval.get()).decisions).toEqual([]);
  expect((await post(link, "outcome=revise&data.what=Price")).status).toBe(200);
  expect((await approval.get()).decisions[0].data).toEqual({ what: "Price" });
  const closed = await visit(await approval.linkOf("bob"));
  expect([outcomesIn(closed), closed.text]).toEqual([[], expect.stringContaining("<dt>Result</dt><dd>Send back</dd>")]);
});

test("a link gives only the files of its approval, as attachments, and only while its holder has a part", async () => {
  const scope = await weir.scope();
  const approval = await askRichly(scope);
  const [link, other] = [await approval.linkOf("ann"), await scope.ok("POST", "/files", "Not for Ann")];
  const { text, headers } = await visit(`${link}/files/${approval.file.id}`);
  expect([text, headers.get("content-disposition"), headers.get("x-content-type-options")]).toEqual([
    "<p>A quote</p>",
    'attachment; filename="quote.html"',
    "nosniff",
  ]);
  expect((await visit(`${link}/files/${other.id}`)).status).toBe(404);
  expect((await post(link, { outcome: "reject", comment: "No", kept: other.id })).text).toContain("Attach it again");
  await scope.ok("POST", `${approval.path}/reassign`, { from: "ann", to: "eve@example.com" });
  expect((await visit(`${link}/files/${approval.file.id}`)).status).toBe(404);
  expect((await visit(link)).text).not.toContain("Northwind");
});

test("a file past the limits is left out, and all else that was sent is kept", async () => {
  const scope = await weir.scope();
  const approval = await ask(scope, { assignees: ["ann", "bob"] });
  const link = await approval.linkOf("ann");
  const sent = { outcome: "approve", comment: "Signed, æøå" };
  const large = await upload(link, sent, { "a.txt": "a", "big.bin": new Uint8Array(25 * 2 ** 20), "ü.txt": "b" });
  expect([large.status, keptIn(large).length]).toEqual([413, 2]);
  expect(large.text).toMatch(/big\.bin&quot; was left out.*>Signed, æøå<\/textarea>/s);
  const kept = [...Object.entries(sent), ...keptIn(large).map((id) => ["kept", id])];
  const many = await upload(link, kept, Object.fromEntries([..."123456789"].map((name) => [name, name])));
  expect([many.status, keptIn(many).length]).toEqual([413, 10]);
  expect((await post(await approval.linkOf("bob"), kept)).status).toBe(413);
  expect((await upload(link, kept)).status).toBe(200);
  const { files } = (await approval.get()).decisions[0];
  expect(files.map(({ name }) => name)).toEqual(["a.txt", "ü.txt"]);
  await weir.advance("P3D");
  expect((await visit(`${await approval.linkOf("bob")}/files/${files[1].id}`)).text).toBe("b");
});

test("a delegate's page says for whom, and so does the answer that others see", async () => {
  const scope = await weir.scope();
  const approval = await ask(scope, { assignees: ["ann@example.com", "bob"] });
  await scope.ok("PUT", "/delegations/ann@example.com", { to: "eve@example.com" });
  const link = await approval.linkOf("eve@example.com");
  expect((await visit(link)).text).toContain("answering as eve@example.com, for ann@example.com");
  await post(link, "outcome=approve");
  expect((await visit(await approval.linkOf("bob"))).text).toContain("eve@example.com for ann@example.com");
});

test("a task is claimed, released and done on its page", async () => {
  const scope = await weir.scope();
  const instance = await scope.begin("do: [{pack: {call: task, with: {title: Pack, assignees: [ann, bob]}}}]");
  const { items } = await scope.ok("GET", `/approvals/${instance.waitingFor[0].approval}/links`);
  const [ann, bob] = items.map(({ url }) => url);
  expect((await post(ann, "intent=claim&comment=Soon")).text).toMatch(/>Soon<.*Release this task/s);
  expect((await visit(bob)).text).toContain("ann has claimed this task");
  expect((await post(bob, "intent=release")).status).toBe(409);
  expect((await post(ann, "intent=release")).text).toContain("Claim this task");
  await post(bob, "outcome=done");
  expect((await scope.rest(instance)).output).toMatchObject({ outcome: "done", decisions: [{ by: "bob" }] });
});

test("after an expiry and a retry, an old link shows the earlier answers, and answers the new approval", async () => {
  const scope = await weir.scope();
  const approval = await ask(scope, { assignees: ["ann", "bob"], due: "P1D" });
  const link = await approval.linkOf("bob");
  await approval.answer("ann", "approve", { comment: "Fine by me" });
  await weir.advance("P2D");
  await scope.rest(approval.instance);
  expect((await visit(link)).text).toContain("<dt>Result</dt><dd>Expired</dd>");
  await scope.command(approval.instance, "retry");
  await expect.poll(async () => (await visit(link)).text).toMatch(/Fine by me.*Your answer/s);
  expect((await post(link, "outcome=approve")).status).toBe(200);
  expect((await scope.rest(approval.instance)).output.decisions.map(({ by }) => by)).toEqual(["ann", "bob"]);
});
