// Reads stored rows as they are, without the product's help.
import assert from "node:assert/strict";
import { inflateRawSync } from "node:zlib";

const [PLAIN, DEFLATED] = [0, 1];
const decoded = new WeakMap();

export function textOf(store, row) {
  const { body } = row.blob === undefined ? row : store.blobs.get(row.blob);
  assert.ok(body[0] === PLAIN || body[0] === DEFLATED, `The simulation cannot read the sealed row ${row.key}`);
  return body[0] === DEFLATED ? String(inflateRawSync(body.subarray(1))) : body.toString("utf8", 1);
}

export function contentOf(store, row) {
  if (!decoded.has(row)) decoded.set(row, JSON.parse(textOf(store, row)));
  return decoded.get(row);
}

/** A wide instance's long lists are excerpts from its blobs. */
export function wholeSnapshot(store, row) {
  const own = contentOf(store, row);
  if (own.wide === undefined) return own;
  const sources = own.wide.sources.map(({ hash }) => textOf(store, { blob: own.blobs[hash] }).split("},{"));
  const items = own.wide.excerpts.flatMap((each) => (each.map ? sources[each[0]].slice(each[1], each[2]) : each));
  const { indexed, ...fields } = JSON.parse(items.join("},{"));
  return { ...own, ...fields, indexed: Object.fromEntries(indexed.map(({ key, sinceMs }) => [key, sinceMs])) };
}

export function kindOf(key) {
  const end = key.indexOf("|");
  return end < 0 ? key : key.slice(0, end);
}

const linesOf = (text) => text.split("\n").slice(0, -1);

/** One instance, followed from commit to commit. It keeps its last snapshot and its history after the clean-up. */
export class FollowedInstance {
  history = [];
  isCleanedUp = false;
  /** The time at which its row is due, which the row that is left after the clean-up has too. */
  dueAtMs;
  snapshot;
  #lines = [];

  constructor(id) {
    this.id = id;
  }

  get status() {
    return this.snapshot.status;
  }

  get hasEnded() {
    return this.snapshot.ended !== undefined;
  }

  entries(type) {
    return this.history.filter((entry) => entry.type === type);
  }

  /** Takes in the row and the history pages of one transaction, and gives the entries that are new. */
  advance(row, pages) {
    this.dueAtMs = row?.dueAtMs;
    this.isCleanedUp = row === undefined || row.status === "gone";
    if (this.isCleanedUp) return [];
    this.snapshot = row;
    const lines = [...pages, row.history.tail].flatMap(linesOf);
    const length = row.history.paged + linesOf(row.history.tail).length;
    const [start, known] = [length - lines.length, this.#lines.length];
    assert.ok(
      start <= known && this.#lines.slice(start).every((line, at) => line === lines[at]),
      `The history of ${this.id} was rewritten`,
    );
    const added = lines.slice(known - start);
    this.#lines.push(...added);
    this.history.push(...added.map((line) => JSON.parse(line)));
    return this.history.slice(known);
  }
}

/** The kinds of row that outlive retention: the tombstones, and those that belong to the scope as a whole. */
export const LASTING = [
  "instance",
  "audit",
  "definition",
  "workflow",
  "catalogue",
  "routing",
  "ledger",
  "tally",
  "leases",
  "census",
  "digest",
  "usage",
  "bill",
  "own-bill",
  "bill-expiry",
];
