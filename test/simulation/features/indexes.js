// After every transaction, the rows that point at an instance agree with its snapshot.
import assert from "node:assert/strict";
import { kindOf } from "../stored.js";

const LISTED_APART = ["suspended", "faulted", "cancelled", "terminated"];

/** The id of the instance that a row points at, if it is an index row. */
function ownerOf(scope, row) {
  const parts = row.key.split("|");
  if (parts[0] === "subject") return scope.read(row);
  if (["inbox", "worked"].includes(parts[0]))
    return parts[0] === "worked" || parts[1] === "closing" ? parts[2] : parts[3].split("~")[0];
  if (parts[0] === "people") return parts[1];
  if (parts[0] === "d") return parts[2] === "instance" ? parts[3] : undefined;
  return ["listing", "line", "subscription", "update", "waiter"].includes(parts[0]) ? parts.at(-1) : undefined;
}

/** Keys that hold a hash or a time are cut down to what the snapshot says of them. */
function describe({ key, tags }) {
  const [kind, range] = key.split("|");
  if (kind === "listing") return `listed in ${range} as ${tags.status}`;
  return kind === "subject" || kind === "line" ? kind : key;
}

function wantedBy({ isCleanedUp, snapshot }) {
  if (isCleanedUp) return [];
  const { status, subject, ended, sharesSubject, line, indexed = {} } = snapshot;
  const ranges = LISTED_APART.includes(status) ? ["all", status] : ["all"];
  const wanted = [...ranges.map((range) => `listed in ${range} as ${status}`), ...Object.keys(indexed)];
  if (subject !== undefined && !ended && !sharesSubject) wanted.push(line === "waiting" ? "line" : "subject");
  return wanted;
}

function checkDueRows(scope, { id, dueAtMs }, rows) {
  // A due row whose work failed is moved to a later key. It stands for the original, and may outlive the need for it.
  const times = rows.map((row) => {
    const moved = scope.read(row);
    return { isMoved: moved !== null, atMs: moved?.originalAtMs ?? Date.parse(row.key.split("|")[1]) };
  });
  const isRight = ({ atMs }) => atMs === Math.trunc(dueAtMs);
  assert.ok(
    (dueAtMs === undefined || times.some(isRight)) && times.every((each) => each.isMoved || isRight(each)),
    `The indexes disagree with ${scope.id}/${id}: it is due at ${dueAtMs}, and has [${rows.map(({ key }) => key)}]`,
  );
}

function check(scope, id, rows) {
  const tombstone = scope.instances.has(id) ? undefined : scope.row(`instance|${id}`);
  const instance = scope.instances.get(id) ?? {
    id,
    isCleanedUp: true,
    dueAtMs: tombstone && scope.read(tombstone).dueAtMs,
  };
  const isDue = ({ key }) => kindOf(key) === "d";
  checkDueRows(scope, instance, rows.filter(isDue));
  // An approval's index page lists its own rows, as a snapshot does.
  const pages = rows.filter(({ key }) => kindOf(key) === "people");
  const present = rows.flatMap((row) => (isDue(row) || pages.includes(row) ? [] : describe(row))).sort();
  const wanted = [...wantedBy(instance), ...pages.flatMap((page) => [...new Set(scope.read(page).keys)])].sort();
  if (present.join() !== wanted.join())
    assert.fail(`The indexes disagree with ${scope.id}/${id}: it has [${present}], and needs [${wanted}]`);
}

export function invariants(world) {
  /** By scope and instance, its index rows by key. Only the instances that a transaction touches are checked. */
  const pointing = new Map();
  world.on("transaction", ({ scope, changes }) => {
    const touched = new Set();
    const rowsOf = (id) => {
      const name = `${scope.id}/${id}`;
      touched.add(id);
      return pointing.get(name) ?? pointing.set(name, new Map()).get(name);
    };
    for (const { key, before, after } of changes) {
      if (kindOf(key) === "instance") touched.add(key.split("|")[1]);
      const [oldOwner, newOwner] = [before, after].map((row) => row && ownerOf(scope, row));
      if (oldOwner) rowsOf(oldOwner).delete(key);
      if (newOwner) rowsOf(newOwner).set(key, after);
    }
    for (const id of touched) check(scope, id, [...rowsOf(id).values()]);
  });
}
