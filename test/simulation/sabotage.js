// Breaks one rule of the built product as it loads, to show that the simulation would notice. The product itself has
// no switch for this.
import { readdirSync, readFileSync } from "node:fs";
import { register } from "node:module";

const BUILT = new URL("../../dist/src/", import.meta.url);

/** Each `text` must be in exactly one built file, wherever that is. */
const PATCHES = {
  // Requests leave without a stored debit.
  debit: { text: "DAY.add(refunded[name], amounts[name] ?? 0, nowMs)", becomes: "DAY.add(refunded[name], 0, nowMs)" },
  // The ledger forgets a day's totals before the history has them.
  history: { text: "lines.filter(({ day }) => day >= keptFrom)", becomes: "[]" },
  // A commit overwrites a row that someone else has changed.
  etag: { text: '{ kind: "replace", row, etag: before.etag }', becomes: '{ kind: "put", row }' },
  // A tree's grant is recalled without being closed, so its holder can go on spending it.
  grant: { text: "if (value.id !== note.id || value.isClosed)", becomes: "if (true)" },
  // A recalled grant counts as spent, whatever was left of it.
  held: { text: "outcomeOf(note, inSlot, this", becomes: "outcomeOf(note, undefined, this" },
  // A stalled worker sends a request although its pass has lapsed.
  pass: { text: "untilMs: fromMs + VALID_MS,", becomes: "" },
  // A watch stores an item's row, and its event only afterwards.
  watch: {
    text: "const changes = [...prepared.flatMap(({ row }) => row ?? []), ...events];",
    becomes: "await lease.keep({}, prepared.flatMap(({ row }) => row ?? [])); const changes = events;",
  },
  // A create is sent again by the worker that takes it over.
  create: { text: "attempt === undefined ? leave()", becomes: "true ? leave()" },
  // A parent runs its `finally` without waiting for its child's.
  order: { text: "if (!(child && isAwaitedAt(child, bookmark)))", becomes: "if (true)" },
  // An instance that is handed a file is not noted as its holder.
  hold: { text: "holdAll(draft, ids, before !== undefined)", becomes: "undefined" },
  // A move leaves each open idempotency key under its place in the old version.
  key: { text: "moveKeys(moving);", becomes: "" },
  // The meter goes up, and never down.
  meter: { text: "return bytes === 0 ? [] : [{ id, bytes }];", becomes: "return bytes <= 0 ? [] : [{ id, bytes }];" },
  // A deleted scope no longer counts towards maxChildScopes.
  children: { text: "DAY.add(had.deleted, 1, nowMs)", becomes: "had.deleted" },
  // A scope listens without taking an inherited version's shapes into its routing.
  borrow: { text: "if (inheritedFrom === undefined || !beginsToListen(before, instance))", becomes: "if (true)" },
  // A large set is filed without its rows being marked first.
  set: { text: "await this.#mark(scope, decision.entries);", becomes: "" },
  // A scope is marked as due in the first account, wherever it lives.
  account: { text: "this.#accounts.storeOf(scope)", becomes: 'this.#accounts.storeOf("$directory")' },
  // An answer counts although another worker has taken its call over.
  epoch: {
    text: "const rest = claims.filter((each) => !isSameAttempt(each, claim));",
    becomes: "const rest = claims.filter((each) => each.bookmark !== claim.bookmark);",
  },
};

/** Call it before the product is imported. */
export function sabotage(name) {
  const patch = PATCHES[name];
  if (patch === undefined) throw new Error(`There is no sabotage "${name}". Try ${Object.keys(PATCHES).join(", ")}.`);
  const urls = readdirSync(BUILT, { recursive: true })
    .map((path) => new URL(path, BUILT))
    .filter((url) => url.pathname.endsWith(".js") && readFileSync(url, "utf8").includes(patch.text));
  if (urls.length !== 1)
    throw new Error(`The sabotage "${name}" needs one built file with \`${patch.text}\`, and found ${urls.length}.`);
  register(import.meta.url, { data: { ...patch, url: urls[0].href } });
}

// Node loads this file again on its loader thread, and calls these two there.
let active;

/** @public */
export function initialize(patch) {
  active = patch;
}

/** @public */
export async function load(url, context, nextLoad) {
  const loaded = await nextLoad(url, context);
  if (url !== active.url) return loaded;
  return { ...loaded, source: String(loaded.source).replaceAll(active.text, active.becomes) };
}
