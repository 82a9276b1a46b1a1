import { spawn } from "node:child_process";
import { createHmac, randomBytes } from "node:crypto";
import { once } from "node:events";
import { resolve } from "node:path";
import { expect, test } from "vitest";
import { commandsFor, flow, relayTo, treeWith } from "../support/apply.js";
import { certificate } from "../support/certificates.js";
import { MAIN, weirCommand } from "../support/cli.js";
import { blocksIn } from "../support/docs.js";
import { useService } from "../support/service.js";

const { weir, mock } = useService();
const newId = () => `s${randomBytes(4).toString("hex")}`;
const linesOf = ({ out }) =>
  JSON.parse(out).changes.map(({ status, action, kind, name = "" }) => `${status} ${action} ${kind} ${name}`.trim());
const namesIn = async (scope, path) => (await scope.all(path)).map(({ name }) => name);
const office = { kind: "microsoft365", tenantId: "contoso.example", clientId: "app", clientSecret: { env: "OFFICE" } };

async function fresh(env) {
  const scope = await weir.scope();
  return { scope, run: commandsFor(weir, scope.id, env) };
}

test("the docs' manifest makes a scope, and a second run only reads", async () => {
  const inDocs = blocksIn("docs/apply.md", "yaml").find((text) => text.startsWith("# yaml-language"));
  const manifest = inDocs.replace("    tenantId", `    loginUrl: ${mock.url}\n    graphUrl: ${mock.url}\n$&`);
  const parent = await weir.scope();
  await parent.ok("PUT", "/plans/pro", { limits: { maxActive: 9 } });
  const { cert, key } = await certificate("office", { keyType: "rsa" });
  const env = { CRM_TOKEN: "hunter2-crm", ERP_LOGIN: '{"key": "hunter2-erp", "region": "eu"}', OFFICE_PEM: cert + key };
  const scope = weir.inScope(`${parent.id}.child`);
  const run = commandsFor(weir, scope.id, { ...env, WEIR_KEY: await parent.key("admin") });
  const folder = treeWith({
    "weir.yaml": manifest,
    "a/b/refund.yml": flow("refund"),
    "a/refund.test.yaml": "tests: [",
  });

  const planned = await run("apply . --check", folder);
  expect([planned.code, (await scope.call("GET", "")).status]).toEqual([5, 404]);
  const first = await run("apply .", folder);
  expect([first.log, first.code]).toEqual(["", 0]);
  expect(planned.out + first.out).not.toMatch(/hunter2|BEGIN/);
  expect(await scope.ok("GET", "")).toMatchObject({ inherit: true, plan: "pro", limits: { maxActive: 5 } });
  expect(await scope.all("/workflows")).toMatchObject([{ name: "refund", version: "1.0.0", locked: true }]);
  expect(await scope.all("/secrets")).toMatchObject([{ name: "crm", shared: true }, { plain: ["region"] }]);
  expect(await scope.ok("GET", "/alerts")).toMatchObject({ emails: ["ops@example.com"] });

  const [trail, { requests, WEIR_URL }] = [await scope.all("/audit"), await relayTo(weir.url)];
  const second = await run("apply . --prune", folder, { WEIR_URL });
  expect(second).toEqual({ code: 0, out: `Nothing to change in ${scope.id}.\n`, log: "" });
  expect(requests.filter((line) => !/^GET|\/compare$/.test(line))).toEqual([]);
  expect(await scope.all("/audit")).toEqual(trail);
});

test("the example product passes its tests, and refunds through its signed hook once applied", async () => {
  const [id, folder] = [newId(), resolve("examples/product")];
  const run = commandsFor(weir, id, {
    PAYMENTS: JSON.stringify({ url: mock.url, token: "the-token" }),
    SHOP_SIGNING_KEY: "the-key",
  });
  const [tested, applied] = await Promise.all([weirCommand(["test", folder]), run("apply . --json", folder)]);
  const { changes, warnings } = JSON.parse(applied.out);
  expect([tested.code, applied.code, warnings]).toEqual([0, 0, []]);
  const scope = weir.inScope(id);
  await scope.ok("PUT", "", { variables: { approveAbove: 50 } });
  mock.on("*", () => ({ status: 200 }));
  const body = '{"order": 7, "amount": 40}';
  const headers = {
    "content-type": "application/json",
    "x-signature": createHmac("sha256", "the-key").update(body).digest("hex"),
  };
  await fetch(changes.find(({ kind }) => kind === "hook").url, { method: "POST", headers, body });
  await expect.poll(() => mock.requests.map((each) => each.headers.authorization)).toEqual(["Bearer the-token"]);
  const drifted = await run("apply . --check", folder);
  expect([drifted.code, drifted.out]).toEqual([5, expect.stringContaining("50 -> 100")]);
  for (const plan of ["free", "pro"]) {
    const customer = await weir.inScope(`${id}.${plan}`).ok("PUT", "", { inherit: true, plan });
    expect(customer.limits.maxChildScopes).toBe(0);
  }
});

test("a changed credential is written and never shown, and a missing one stops everything", async () => {
  const { scope, run } = await fresh({ TOKEN: "hunter2-a", OFFICE: "hunter2-b" });
  const manifest = { secrets: { token: { env: "TOKEN" } }, connections: { office } };
  await run("apply .", { "weir.yaml": manifest });
  const rotated = await run("apply . --json", { "weir.yaml": manifest }, { TOKEN: "hunter2-c", OFFICE: "hunter2-d" });
  expect(linesOf(rotated)).toEqual(["done change secret token", "done change connection office"]);
  expect(rotated.out + rotated.log).not.toContain("hunter2");
  expect(await scope.ok("POST", "/secrets/token/compare", { value: "hunter2-c" })).toEqual({ same: true });

  const [more, unset] = [{ "weir.yaml": { ...manifest, variables: { a: 1 } } }, { TOKEN: "", OFFICE: undefined }];
  const stopped = await run("apply .", more, unset);
  expect([stopped.code, stopped.log]).toEqual([
    1,
    expect.stringMatching(/^weir.yaml:3:\d+: error: .* TOKEN is not set.* OFFICE is not/s),
  ]);
  expect((await scope.ok("GET", "")).variables).toEqual({});
  expect(linesOf(await run("apply . --keep-secrets --json", more, unset))).toEqual(["done create variable a"]);
  const shared = await run("apply . --keep-secrets", {
    "weir.yaml": { secrets: { token: { env: "NONE", shared: true } } },
  });
  expect([shared.code, shared.log]).toEqual([1, expect.stringContaining("It is needed")]);
});

test("a hook keeps its address through a change, and the address is printed once", async () => {
  const { scope, run } = await fresh();
  const [url] = /http\S+/.exec((await run("apply .", { "weir.yaml": "hooks: {in: {type: a}}" })).out);
  const changed = await run("apply .", {
    "weir.yaml": "hooks: {in: {type: b}}",
    "w.yaml": `${flow("w")}\nschedule: {on: {one: {with: {type: b}}}}`,
  });
  expect([changed.out.includes('type: "a" -> "b"'), changed.out.includes("http")]).toEqual([true, false]);
  await fetch(url, { method: "POST", body: "x" });
  await expect.poll(() => scope.all("/instances")).toHaveLength(1);
  const racing = await Promise.all([1, 2, 3].map(() => scope.call("PUT", "/hooks/same", { type: "c" })));
  expect(racing.map(({ status }) => status).sort()).toEqual([200, 200, 201]);
  await scope.ok("DELETE", "/hooks/in");
  expect([await namesIn(scope, "/hooks"), (await fetch(url, { method: "POST" })).status]).toEqual([["same"], 404]);
});

test("a workflow that is wrong, or changed under its version, keeps everything from changing", async () => {
  const { scope, run } = await fresh();
  await run("apply .", { "a.yaml": flow("a") });
  const rest = { "weir.yaml": "groups: {g: [x]}", "b.yaml": flow("b") };
  const [changed, wrong] = await Promise.all([
    run("apply .", { ...rest, "a.yaml": flow("a", "1.0.0", "other") }),
    run("apply .", { ...rest, "c.yaml": `${flow("c")}\ntimeoutt: 1` }),
  ]);
  expect([changed.code, changed.log]).toEqual([
    3,
    expect.stringMatching(/^a.yaml:1:.*Raise document.version.*409 version-exists/s),
  ]);
  expect([wrong.code, wrong.log]).toEqual([1, expect.stringMatching(/^c.yaml:3:1: error/)]);
  expect([await namesIn(scope, "/workflows"), await namesIn(scope, "/groups")]).toEqual([["a"], []]);
  expect((await run("apply . --check", { "a.yaml": `# A comment\n${flow("a")}` })).code).toBe(0);
});

test("the folder's version becomes the live one after a revert, and again after that is undone", async () => {
  const { scope, run } = await fresh();
  for (const version of ["1.0.0", "1.10.0", "1.0.0", "1.9.0", "1.10.0"]) {
    await run("apply .", { "a.yaml": flow("a", version) });
    expect((await scope.ok("GET", "/workflows/a")).version).toBe(version);
  }
});

test("only --prune deletes, and never what is inherited or what the manifest leaves to others", async () => {
  const parent = await weir.scope();
  const scope = await weir.scope({ maxActive: 3 }, `${parent.id}.child`);
  for (const [each, name] of [
    [parent, "theirs"],
    [scope, "mine"],
  ]) {
    await each.ok("PUT", "", { inherit: each === scope, variables: { [name]: 1 } });
    await each.ok("PUT", `/groups/${name}`, { members: ["x"] });
    await each.ok("PUT", `/secrets/${name}`, { value: name, shared: true });
    await each.ok("POST", "/workflows", flow(name));
  }
  await scope.ok("PUT", "/grants/app:ci", { role: "admin" });
  expect((await scope.call("POST", "/secrets/theirs/compare", { value: "theirs" })).status).toBe(404);
  const [run, folder] = [commandsFor(weir, scope.id), { "weir.yaml": "groups:\n" }];
  const kept = await run("apply . --check", folder);
  expect([kept.code, kept.out.match(/\? .*/g)]).toEqual([
    0,
    ["? variable mine", "? secret mine", "? group mine", "? workflow mine 1.0.0"],
  ]);
  expect(linesOf(await run("apply . --prune --json", { "new.yaml": flow("new") }))).toEqual([
    "done create workflow new",
    "done delete workflow mine 1.0.0",
  ]);
  expect(linesOf(await run("apply . --prune --json", folder))).toHaveLength(4);
  expect([await namesIn(scope, "/groups"), await namesIn(scope, "/secrets")]).toEqual([["theirs"], ["theirs"]]);
  expect((await scope.all("/workflows")).map(({ version }) => version)).toEqual([null, null, "1.0.0"]);
  expect([(await scope.ok("GET", "")).limits.maxActive, await scope.ok("GET", "/grants")]).toMatchObject([
    3,
    { items: [{ role: "admin" }] },
  ]);
});

test.each([
  ["PUT", "variables: {a: mine}", "", { variables: { a: "theirs" } }],
  ["PUT /groups/old", "groups: {old: [mine]}", "/groups/old", { members: ["theirs"] }],
  ["PUT /groups/new", "groups: {old: [x], new: [mine]}", "/groups/new", { members: ["theirs"] }],
  ["DELETE /groups/old", "groups: {}", "/groups/old", { members: ["theirs"] }],
  ["PUT /alerts", "alerts: {webhook: 'https://mine.example'}", "/alerts", { webhook: "https://theirs.example" }],
])("%s does not undo a change made since the plan", async (write, manifest, path, theirs) => {
  const { scope, run } = await fresh();
  await scope.ok("PUT", "/groups/old", { members: ["x"] });
  const { WEIR_URL } = await relayTo(weir.url, (line) => line === write && scope.ok("PUT", path, theirs));
  const { code, log } = await run("apply . --prune", { "weir.yaml": manifest }, { WEIR_URL });
  expect([code, log]).toEqual([3, expect.stringContaining("after this plan was made")]);
  expect(await scope.ok("GET", path)).toMatchObject(theirs);
});

const THREE = { "weir.yaml": "variables: {a: 1}\ngroups: {g: [x]}", "w.yaml": flow("w") };

test("a run that loses the service says what was done, and the next does the rest", async () => {
  const { run } = await fresh();
  const { WEIR_URL } = await relayTo(weir.url, (line) => line === "PUT /groups/g" && "cut");
  const cut = await run("apply . --json", THREE, { WEIR_URL });
  expect([cut.code, linesOf(cut)]).toEqual([
    4,
    ["done create variable a", "unknown create group g", "not-done create workflow w"],
  ]);
  expect(linesOf(await run("apply . --json", THREE))).toEqual(["done create workflow w"]);
});

function started(file, args, env) {
  const child = spawn(file, args, {
    cwd: treeWith(THREE),
    env: { PATH: process.env.PATH, WEIR_URL: weir.url, WEIR_KEY: weir.key, ...env },
  });
  const running = { child, out: "", ended: once(child, "close").then(([code]) => code) };
  child.stdout.on("data", (chunk) => {
    running.out += chunk;
  });
  return running;
}

test("an interrupted run finishes the write in hand, and says what is left", async () => {
  const scope = await weir.scope();
  const { WEIR_URL } = await relayTo(weir.url, (line) => line === "PUT /groups/g" && running.child.kill("SIGTERM"));
  const running = started(process.execPath, [MAIN, "apply", "."], { WEIR_URL, WEIR_SCOPE: scope.id });
  expect([await running.ended, running.out]).toEqual([
    1,
    expect.stringContaining("Done: create group g\nNot done: create workflow w"),
  ]);
  expect(await scope.all("/workflows")).toEqual([]);
});

// util-linux's `script` gives the command a terminal.
test.runIf(process.platform === "linux").each([
  ["y", false, 0, ["g"]],
  ["", false, 1, []],
  ["y", true, 3, []],
])("at a terminal, answering %j with a change meanwhile: %s, ends with %i", async (answer, isChanged, code, groups) => {
  const scope = await weir.scope();
  const running = started("script", ["-qec", `'${process.execPath}' '${MAIN}' apply .`, "/dev/null"], {
    WEIR_SCOPE: scope.id,
  });
  await expect.poll(() => running.out).toContain("[y/N]");
  if (isChanged) await scope.ok("POST", "/workflows", flow("w", "2.0.0"));
  running.child.stdin.write(`${answer}\n`);
  expect([await running.ended, await namesIn(scope, "/groups")]).toEqual([code, groups]);
});

test("what the key may not do stops the run before any change", async () => {
  const { scope, run } = await fresh();
  const WEIR_KEY = await scope.key("admin");
  const raised = await run(
    "apply .",
    { ...THREE, "weir.yaml": "limits: {maxActive: 999}\ngroups: {g: [x]}" },
    { WEIR_KEY },
  );
  const outside = await run(`apply . --dry-run --scope ${newId()}`, THREE, { WEIR_KEY });
  expect([raised.code, outside.code, await namesIn(scope, "/groups")]).toEqual([3, 3, []]);
});

test("the plan warns of what a workflow will lack, and not of what the folder brings", async () => {
  const { run } = await fresh({ TOKEN: "t" });
  const { log } = await run("apply . --dry-run", {
    "weir.yaml": "secrets: {brought: {env: TOKEN}}",
    "w.yaml": `${flow("w")}\nuse: {secrets: [brought, lacking]}`,
  });
  expect(log.match(/warning .*/g)).toEqual([expect.stringMatching(/missing-secret.*"lacking"/)]);
});
