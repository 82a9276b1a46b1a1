// After every transaction, the rows that point at an instance agree with its snapshot.
import assert from "node:assert/strict";
import { kindOf } from "../stored.js";

/** An approval's index page and its closed row list their own index rows, as a snapshot does. */
const LISTING_OWN_ROWS = ["people", "closed"];
const listedBy = ({ keys, worked }) => [...new Set(keys ?? worked)];

/** The id of the instance that a row points at, if it is an index row. */
function ownerOf(scope, row) {
  const parts = row.key.split("|");
  if (parts[0] === "subject") return scope.read(row);
  if (["inbox", "worked"].includes(parts[0]))
    return parts[0] === "worked" || parts[1] === "closing" ? parts[2] : parts[3].split("~")[0];
  if (LISTING_OWN_ROWS.includes(parts[0])) return parts[1];
  if (parts[0] === "d") return parts[2] === "instance" ? parts[3] : undefined;
  return ["listed", "mark", "line", "subscription", "update", "waiter"].includes(parts[0]) ? parts.at(-1) : undefined;
}

/** Keys that hold a hash or a time are cut down to what the snapshot says of them. */
function describe({ key }) {
  const [kind, ...rest] = key.split("|");
  if (kind === "listed") return `listed in ${rest.slice(0, -2).join("|")}`;
  return kind === "subject" || kind === "line" ? kind : key;
}

const groupOf = ({ workflow, status, suspension }) =>
  `${workflow.name}|${workflow.version}|${status}|${suspension?.reason ?? ""}`;

function wantedBy({ isCleanedUp, snapshot }) {
  if (isCleanedUp) return [];
  const { subject, ended, sharesSubject, line, indexed = {} } = snapshot;
  const wanted = [`listed in ${groupOf(snapshot)}`, ...Object.keys(indexed)];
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
  const pages = rows.filter(({ key }) => LISTING_OWN_ROWS.includes(kindOf(key)));
  const present = rows.flatMap((row) => (isDue(row) || pages.includes(row) ? [] : describe(row))).sort();
  const wanted = [...wantedBy(instance), ...pages.flatMap((page) => listedBy(scope.read(page)))].sort();
  if (present.join() !== wanted.join())
    assert.fail(`The indexes disagree with ${scope.id}/${id}: it has [${present}], and needs [${wanted}]`);
}

/** A transaction changes each group's count by as much as its `listed` rows, and a new row is within the bounds. */
function checkCounts(scope, changes) {
  const [unexplained, written, arrivals] = [new Map(), [], []];
  const add = (group, count) => unexplained.set(group, (unexplained.get(group) ?? 0) + count);
  for (const { key, before, after } of changes) {
    const group = key.split("|").slice(1, -2).join("|");
    if (kindOf(key) === "listed") add(group, Boolean(after) - Boolean(before));
    if (kindOf(key) === "listed" && !before) arrivals.push([group, Date.parse(scope.read(after).summary.createdAt)]);
    if (kindOf(key) !== "tally") continue;
    const [old, present] = [before, after].map((row) => (row ? scope.read(row).tallies : []));
    for (const each of old) add(each.group, each.count);
    for (const each of present) add(each.group, -each.count);
    written.push(...present);
  }
  for (const [group, count] of unexplained)
    assert.ok(count === 0, `The indexes disagree with the count of ${group} in ${scope.id}, by ${count}`);
  for (const [group, atMs] of arrivals)
    assert.ok(
      written.some((each) => each.group === group && each.oldestMs <= atMs && atMs <= each.newestMs),
      `The indexes disagree with the bounds of ${group} in ${scope.id}`,
    );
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
    checkCounts(scope, changes);
  });
}
