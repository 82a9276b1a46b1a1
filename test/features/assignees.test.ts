import { afterAll, beforeAll, expect, test } from "vitest";
import { ask } from "../support/approvals.js";
import { startWorker, useAzurite } from "../support/storage.js";

const account = useAzurite();
let weir = {};
beforeAll(() => {
  weir = startWorker(account.store);
});
afterAll(() => weir.close());

const signedIn = async (scope, user, role = "assignee") => weir.as(await scope.key(role, user)).inScope(scope.id);
const statusOf = async (client, ...request) => (await client.call(...request)).status;

test("an assignee's key needs a user, and sees that user's work, open and closed, and no other", async () => {
  const scope = await weir.scope();
  expect(await statusOf(scope, "POST", "/keys", { role: "assignee" })).toBe(400);
  const [open, closed, others] = [
    await ask(scope, { title: "Open", assignees: "a" }),
    await ask(scope, { title: "Closed", assignees: "a" }),
    await ask(scope, { title: "Another's", assignees: "b" }),
  ];
  const a = await signedIn(scope, "A");
  await a.ok("POST", `${closed.path}/decisions`, { outcome: "approve" });
  const titles = async (client, query = "") => (await client.all(`/approvals${query}`)).map(({ title }) => title);
  expect(await titles(a)).toEqual(["Open", "Closed"]);
  expect(await titles(a, `?instance=${others.instance.id}`)).toEqual([]);
  expect(JSON.stringify((await a.call("GET", "/approvals?assignee=b")).body)).not.toContain("Another's");
  expect([await statusOf(a, "GET", open.path), await statusOf(a, "GET", others.path)]).toEqual([200, 404]);
  expect(await statusOf(a, "POST", `${others.path}/decisions`, { outcome: "approve", by: "b" })).toBe(404);
  expect(await statusOf(a, "POST", `${others.path}/reassign`, { from: "b", to: "a" })).toBe(404);
  expect(await titles(await signedIn(scope, "a", "member"))).toHaveLength(3);
  const reader = await signedIn(scope, "a", "reader");
  expect(await statusOf(reader, "POST", `${open.path}/decisions`, { outcome: "approve" })).toBe(403);
});

test("an assignee reaches the files of its own work and its own uploads, and no other file", async () => {
  const scope = await weir.scope();
  const upload = (client, path, name) => client.ok("POST", `${path}/files?name=${name}`, `The text of ${name}`);
  const [shown, hidden] = [await upload(scope, "", "shown.txt"), await upload(scope, "", "hidden.txt")];
  const own = await ask(scope, { assignees: ["a", "b"], files: [shown] });
  const others = await ask(scope, { assignees: "b", files: [hidden] });
  const [a, b] = [await signedIn(scope, "a"), await signedIn(scope, "b")];

  const got = await a.call("GET", `${own.path}/files/${shown.id}`);
  expect([got.body, got.headers.get("content-disposition")]).toEqual([
    "The text of shown.txt",
    'attachment; filename="shown.txt"',
  ]);
  const tries = [own.path, others.path, ""].map((path) => statusOf(a, "GET", `${path}/files/${hidden.id}`));
  expect(await Promise.all(tries)).toEqual([404, 404, 403]);
  expect(await statusOf(a, "POST", `${others.path}/files`, "Text")).toBe(404);

  const [receipt, draft] = [await upload(a, own.path, "receipt.txt"), await upload(b, own.path, "draft.txt")];
  const answer = (file) => statusOf(a, "POST", `${own.path}/decisions`, { outcome: "approve", files: [file] });
  expect([await answer(hidden), await answer(draft), (await own.get()).decisions]).toEqual([422, 422, []]);
  expect(await statusOf(b, "GET", `${own.path}/files/${receipt.id}`)).toBe(404);
  expect(await answer(receipt)).toBe(200);
  expect(await statusOf(a, "POST", `${own.path}/files`, "Too late")).toBe(409);

  await weir.advance("P3D");
  expect(await b.ok("GET", `${own.path}/files/${receipt.id}`)).toBe("The text of receipt.txt");
});
