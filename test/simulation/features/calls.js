// A call is repeated only after a fault and with the same key, one answer counts, and the history tells of them all.
import assert from "node:assert/strict";
import { apiCall } from "../internet.js";
import { below, currentMachine, pick, sleep } from "../virtual-time.js";

function checkRepeats(world) {
  world.on("request", ({ request: { url, query, key, atMs }, earlier }) => {
    const earliestMs = Number(query.get("from") ?? 0) - world.cluster.maxClockSkewMs - 1;
    assert.ok(atMs >= earliestMs, `The timer before ${url} fired early`);
    if (query.has("busy") || earlier.length === 0) return;
    assert.ok(world.cluster.hasFaulted, `${url} was repeated although no worker was lost`);
    assert.ok(key === earlier[0].key, `${url} was repeated with another key`);
  });
}

/** The API's answer names its request, so the history shows whose answer a task went on with. */
function checkFence(world) {
  /** By address, every claim that was stored, oldest first. */
  const claimsTo = new Map();
  /** By request, the claim that it was sent under: the latest that its worker had stored. */
  const sentUnder = new Map();
  world.on("commit", ({ instance: { snapshot }, before }) => {
    for (const { bookmark, epoch, owner } of snapshot.claims) {
      const isSame = (each) => each.bookmark === bookmark && each.epoch === epoch && each.owner === owner;
      const url = snapshot.bookmarks.find(({ id }) => id === bookmark)?.need.request.url;
      if (before?.claims.some(isSame)) continue;
      claimsTo.set(url, [...(claimsTo.get(url) ?? []), { bookmark, epoch, worker: currentMachine() }]);
    }
  });
  world.on("request", ({ scope, request }) => {
    const claim = claimsTo.get(request.url)?.findLast(({ worker }) => worker === request.worker);
    assert.ok(claim || scope.isDoomed, `${request.url} was sent by a worker that had not claimed it`);
    sentUnder.set(request, claim);
  });
  world.on("commit", ({ scope, entries }) => {
    for (const { type, output } of entries) {
      if (type !== "task.completed" || output?.answerTo === undefined) continue;
      const request = scope.requests[output.answerTo];
      const claim = sentUnder.get(request);
      const latest = claimsTo.get(request.url).findLast(({ bookmark }) => bookmark === claim.bookmark);
      assert.ok(
        claim === latest,
        `An answer to ${request.url} counted under epoch ${claim.epoch}, after a take-over with epoch ${latest.epoch}`,
      );
    }
  });
}

function checkHistory(world, scope, instance) {
  const name = `${scope.id}/${instance.id}`;
  const sent = scope.requests.filter((request) => request.instance === instance.id);
  const entries = instance.entries("request").filter(({ failure }) => failure !== "refused-address");
  // A worker that is lost between its claim and its request leaves an entry too many, and nobody can tell.
  assert.ok(
    world.cluster.hasFaulted ? entries.length >= sent.length : entries.length === sent.length,
    `${name} sent ${sent.length} requests, and its history has ${entries.length}`,
  );
  for (const { status, failure } of entries)
    assert.ok((status === undefined) !== (failure === undefined), `A request of ${name} needs a status or a failure`);

  const statusesOf = (all) => all.flatMap(({ status }) => status ?? []);
  const untold = statusesOf(sent);
  for (const status of statusesOf([...entries, ...instance.entries("request.answered")])) {
    assert.ok(untold.includes(status), `The history of ${name} has an answer ${status} that never came`);
    untold.splice(untold.indexOf(status), 1);
  }
  // An answer is lost with the worker that holds it.
  assert.ok(world.cluster.hasFaulted || untold.length === 0, `The history of ${name} lacks the answers [${untold}]`);
}

export function invariants(world) {
  checkRepeats(world);
  checkFence(world);
  world.on("end", ({ scope }) => {
    if (scope.hasOwnServer) return;
    for (const instance of scope.instances.values()) checkHistory(world, scope, instance);
  });
}

/** Calls that outlast a lease, and calls whose task ends while they are in flight. */
export async function scenario(world, { isBrief, some }) {
  const scope = await world.createScope();
  world.cluster.aimAt(scope, "instance|", "stall");
  const call = (name, query) => ({ [name]: apiCall(scope, name, query) });
  const workflows = {
    slow: { ends: "completed", tasks: [call("first", "?ms=30000"), call("second", "?ms=30000")] },
    // A worker that stalls with an answer in hand comes back while its successor is still waiting for one.
    overtaken: {
      ends: "completed",
      tasks: [
        {
          each: {
            for: { in: `[range(${isBrief ? 3 : 8})]` },
            do: [call("send", `-\\($item)?ms=${pick([3000, 15_000])}&repeatMs=90000`)],
          },
        },
      ],
    },
    failing: {
      ends: "faulted",
      tasks: [{ both: { fork: { branches: [call("good", "?ms=800"), call("bad", "?ms=30&status=500")] } } }],
    },
    racing: {
      ends: "completed",
      tasks: [{ race: { fork: { compete: true, branches: [call("slow", "?ms=800"), call("quick", "?ms=30")] } } }],
    },
    impatient: { ends: "faulted", tasks: [{ late: { ...call("late", "?ms=9000").late, timeout: { after: "PT2S" } } }] },
  };
  const any = () => pick(Object.keys(workflows));
  const names = some(["overtaken", "overtaken", "overtaken", any(), any()]);
  for (const name of new Set(names)) await scope.publish(name, workflows[name].tasks);

  async function runOne(name, index) {
    await sleep(below(2000));
    const instance = await scope.start(name, `${name}${index}`);
    await scope.until(`${instance.id} to end`, () => instance.hasEnded);
    assert.equal(`${instance.id} is ${instance.status}`, `${instance.id} is ${workflows[name].ends}`);
  }
  return () => Promise.all(names.map(runOne));
}
