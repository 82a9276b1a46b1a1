// Each change to a watched list starts one instance, a workflow's own update starts none, and no create is carried out
// twice. A watch that is no longer needed leaves nothing behind.
import assert from "node:assert/strict";
import { createStandIn } from "../product.js";
import { below, HOUR_MS, nowMs, pick, random, scheduleOutside, sleep } from "../virtual-time.js";

/** Graph's call to the service. It gets no answer from a worker that dies. */
async function callService(world, request) {
  const { pathname, search } = new URL(request.url);
  const path = pathname.slice("/v1".length) + search;
  const asked = { method: "POST", path, body: await request.text(), headers: { authorization: "" } };
  const { status, body } = await world.cluster.ask(asked);
  return new Response(typeof body === "string" ? body : null, { status, headers: { "content-type": "text/plain" } });
}

async function answer(office, { method, url, headers, body }) {
  await sleep(below(200));
  const response = await office.fetch(new Request(url, { method, headers, body: body && Buffer.from(body, "base64") }));
  const bytes = Buffer.from(await response.arrayBuffer());
  await sleep(below(pick([200, 200, 5000])));
  const { status } = response;
  return { kind: "response", status, headers: Object.fromEntries(response.headers), body: bytes.toString("base64") };
}

/** The service takes a Graph on its own host for one that can notify it. Nothing here opens a socket. */
function startOffice(world, scope) {
  const isNotifying = random() < 0.7;
  const graphUrl = isNotifying ? `http://127.0.0.1:${10_000 + world.servers.size}` : `https://graph.${scope.id}.test`;
  const loginUrl = `https://login.${scope.id}.test`;
  const office = createStandIn({ nowMs, loginUrl, graphUrl, fetch: (request) => callService(world, request) });
  for (const origin of [loginUrl, graphUrl])
    world.servers.set(
      origin,
      (request) => new Promise((resolve) => scheduleOutside(() => resolve(answer(office, request)))),
    );
  // The host answers each cached token or lookup within the step.
  Object.assign(scope, { hasOwnServer: true, slicesPerStep: 12 });
  office.notify("after-each-change");
  office.repeatDeltaItems(random() < 0.3);
  return office;
}

export async function scenario(world, { isBrief, some }) {
  const scope = await world.createScope();
  const office = startOffice(world, scope);
  world.cluster.aimAt(scope, "watched|", "crash");
  world.cluster.aimAt(scope, pick(["attempt|", "instance|"]), "stall", 0.1);
  const site = "https://contoso.sharepoint.test/sites/hr";
  const items = [{ Title: "old" }, { Title: "untouched" }];
  office.addSite(site, { lists: { Leave: { columns: { Status: "text" }, items }, Log: {} } });
  // SharePoint's times are whole seconds, so an item from the second of the publish may count as new.
  await sleep(2000);
  const clientId = office.addApp({ secrets: ["hush"], roles: { graph: ["Sites.ReadWrite.All"] } });
  const { tenantId, loginUrl, graphUrl } = office;
  const connection = { kind: "microsoft365", tenantId, clientId, clientSecret: "hush", loginUrl, graphUrl };
  await scope.must("PUT", "/connections/office", connection);

  const title = "${ $workflow.input[0].data.Title }";
  const call = (list, operation, more) => ({
    call: "sharepoint",
    with: { connection: "office", site, list, operation, ...more },
  });
  const on = { one: { with: { type: "sharepoint.item.*", connection: "office", site, list: "Leave" } } };
  const isThere = "${ $workflow.input[0].data.Title != null }";
  const mark = call("Leave", "updateItem", { id: "${ $workflow.input[0].item }", fields: { Status: title } });
  await scope.publish(
    "follow",
    [
      { tell: { call: "log", with: { message: '${ .[0] | .data.Title // "deleted \\(.item)" }' } } },
      { copy: { if: isThere, ...call("Log", "createItem", { fields: { Title: title } }) } },
      { mark: { if: isThere, ...mark } },
    ],
    { schedule: { on }, metadata: { watch: { every: "PT5M" } } },
  );
  const handlersOf = (change) =>
    [...scope.instances.values()].filter((each) => each.entries("log")[0]?.message === change);
  const changes = [];

  /** The delta merges an item's changes, so each is seen before the next is made. */
  async function make(change, act) {
    await sleep(below(pick([100, 20_000])));
    if (random() < 0.15) office.expireDeltaLinks();
    if (random() < 0.1) office.throttle({ seconds: 1 + below(60) });
    if (random() < 0.1) office.loseSubscriptions();
    const result = act();
    changes.push(change);
    await scope.until(`the change "${change}"`, () => handlersOf(change).length > 0, 2 * HOUR_MS);
    return result;
  }

  async function edit(lane) {
    const id = lane === 0 ? 1 : await make(`${lane}`, () => office.addItem(site, "Leave", { Title: `${lane}` }));
    for (let left = isBrief ? Number(lane !== 1) : 1 + below(2); left > 0; left--)
      await make(`${lane}.${left}`, () => office.changeItem(site, "Leave", id, { Title: `${lane}.${left}` }));
    if (random() < (isBrief ? 0.2 : 0.5)) await make(`deleted ${id}`, () => office.deleteItem(site, "Leave", id));
  }

  return async () => {
    await Promise.all(some([0, 1, 2]).map(edit));
    await scope.until("the instances to end", () => [...scope.instances.values()].every((each) => each.hasEnded));
    await sleep(Math.max(0, world.cluster.calmFromMs - nowMs()) + HOUR_MS / 4);
    const copies = office.items(site, "Log").map(({ Title }) => Title);
    for (const change of changes) {
      assert.equal(handlersOf(change).length, 1, `The change "${change}" started more than one instance`);
      const count = copies.filter((each) => each === change).length;
      assert.ok(count <= 1, `The copy of "${change}" was created twice`);
      const isOwed = handlersOf(change)[0].status === "completed" && !change.startsWith("deleted");
      assert.ok(count === 1 || !isOwed, `The copy of "${change}" is missing`);
    }
    assert.equal(scope.instances.size, changes.length, "An instance was started without a change");

    await scope.must("POST", "/workflows/follow/versions/1.0.0/disable");
    await scope.until("the watch to end", () => [...scope.rows("watch|"), ...scope.rows("watched|")].length === 0);
    assert.ok(office.subscriptions().length === 0 || world.cluster.hasFaulted, "The subscription outlives its watch");
  };
}
