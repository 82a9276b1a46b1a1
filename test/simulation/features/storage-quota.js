// The meter agrees with what is really stored, and a full scope refuses what is new while its instances go on.
import assert from "node:assert/strict";
import { hash } from "node:crypto";
import { SEAL_BYTES } from "../../../dist/src/storage/keyring.js";
import { cloudEvent } from "../scope.js";
import { kindOf, textOf } from "../stored.js";
import { below, DAY_MS, HOUR_MS, sleep } from "../virtual-time.js";

const MAX_LAG_BYTES = 16 * 1024;
const PARTS = ["history", "journal", "closed", "reply"];
const SIZE = 30_000;

const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
const sizeOf = (value) => Buffer.byteLength(JSON.stringify(value));
const meterOf = (scope) => sum([...scope.rows("tally|")].map((row) => scope.read(row).bytes ?? 0));

/** Worked out from the rows and blobs themselves, without the notes that the product keeps on them. */
function storedBytes({ store }, scope) {
  function bytesOf(row) {
    const kind = kindOf(row.key);
    if (kind === "definition") return Buffer.byteLength(scope.read(row).source);
    if (kind === "event") return Buffer.byteLength(scope.read(row).event);
    if (PARTS.includes(kind)) return sizeOf(scope.read(row));
    if (kind === "file") {
      const folder = `${scope.id}/${hash("sha256", row.key).slice(0, 32)}/`;
      const names = scope.blobNames.filter((name) => name.startsWith(folder));
      return sum(names.map((name) => store.blobs.get(name).body.length - SEAL_BYTES));
    }
    const snapshot = kind === "instance" ? scope.read(row) : undefined;
    if (snapshot === undefined || snapshot.status === "gone") return 0;
    return (
      sizeOf(snapshot) + sum(Object.values(snapshot.blobs).map((blob) => Buffer.byteLength(textOf(store, { blob }))))
    );
  }
  return sum([...scope.rows()].map(bytesOf));
}

export function invariants(world) {
  // A slot changes by exactly as much as the notes of the rows in its transaction.
  world.on("transaction", ({ scope, changes }) => {
    const noted = (row) => Number(row?.meter?.split(" ")[0] ?? 0);
    const held = (row) => (row && kindOf(row.key) === "tally" ? (scope.read(row).bytes ?? 0) : 0);
    const gap = sum(changes.map(({ before, after }) => held(after) - held(before) - noted(after) + noted(before)));
    assert.ok(gap === 0, `The meter of ${scope.id} drifts by ${gap} bytes with [${changes.map(({ key }) => key)}]`);
  });
  world.on("end", ({ scope }) => checkSettled(world, scope));
}

function checkSettled(world, scope) {
  const live = [...scope.instances.values()].filter(({ hasEnded }) => !hasEnded).length;
  const [meter, stored] = [meterOf(scope), storedBytes(world, scope)];
  assert.ok(
    Math.abs(meter - stored) <= live * MAX_LAG_BYTES,
    `The meter of ${scope.id} says ${meter} bytes, and it stores ${stored}`,
  );
}

export async function scenario(world, { isBrief }) {
  const limit = isBrief ? 70_000 : 200_000;
  const scope = await world.createScope({ retention: "PT6H", storageBytes: limit }, { parent: null });
  const listen = { listen: { to: { one: { with: { type: "go" } } } } };
  await scope.publish("keep", [{ listen }, { grow: { set: { text: `\${ "y" * ${SIZE} }` } } }]);
  const text = (index) => String(index % 10).repeat(SIZE);

  async function letIn(...request) {
    const { status, body } = await scope.call("POST", ...request);
    assert.ok(status < 300 || body.code === "storage-full", `${request[0]} got ${status} ${body.code}`);
    return status < 300;
  }
  const start = (index) => letIn("/workflows/keep/instances", { id: `i${index}`, input: { text: text(index) } });

  return async () => {
    await start(0);
    await Promise.all(Array.from({ length: isBrief ? 1 : 2 + below(5) }, (_, index) => letIn("/files", text(index))));
    // An upload that a crash cut short keeps its room for an hour.
    await sleep(2 * HOUR_MS);
    let count = 1;
    while (await start(count)) assert.ok(++count < (2 * limit) / SIZE, `${scope.id} goes on starting past its limit`);
    assert.ok(meterOf(scope) >= limit, `${scope.id} refused a start with only ${meterOf(scope)} bytes stored`);
    assert.ok(await start(0), "A repeated start was refused");
    checkSettled(world, scope);

    const all = () => [...scope.instances.values()];
    await scope.until("its instances to listen", () => all().every(({ status }) => status === "waiting"));
    await scope.must("POST", "/events", cloudEvent("go", "go"));
    await scope.until("its instances to complete", () => all().every(({ status }) => status === "completed"));
    await scope.untilIdle();
    checkSettled(world, scope);
    await sleep(DAY_MS + HOUR_MS);
    await scope.untilIdle();
    assert.ok(meterOf(scope) < 1000, `${scope.id} still counts ${meterOf(scope)} bytes after retention`);
  };
}
