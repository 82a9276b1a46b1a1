// Notes which instances hold a file. A file can reach an instance in any way that data can, so each commit's new data
// is searched for the ids of files.
import { LRUCache } from "lru-cache";
import { atMost } from "../../base/at-most.ts";
import { toJson } from "../../base/json.ts";
import type { Draft } from "../../kernel/instance/draft.ts";
import type { Instance } from "../../kernel/instance/record.ts";
import { fileIdsIn } from "../../language/file.ts";
import { partsOf } from "../../sandbox/pieces.ts";
import type { Storage } from "../../storage/storage.ts";
import type { ScopeId } from "../../storage/store.ts";
import { HAND_OVER_MS } from "./file-store.ts";
import { fileRow, holderRow } from "./rows.ts";

const HOLDS_AT_ONCE = 10;
/** Each id costs a read, so a text full of made-up ones is not followed to its end. */
const MAX_UNKNOWN_IDS = 100;

/** A large value is searched only in the commit that stores it. */
function newTexts(before: Instance | undefined, { instance, texts }: Draft): string[] {
  const { input, output, machine, inbox, outbox, history } = instance;
  const values = [
    ...(before ? [] : [input]),
    ...(output && output !== before?.output ? [output] : []),
    ...(machine && machine !== before?.machine ? machine.values.flatMap(partsOf) : []),
    ...(inbox === before?.inbox ? [] : inbox.map(({ value }) => value)),
  ];
  return [
    ...values.map((value) => ("json" in value ? value.json : (texts[value.hash] ?? ""))),
    ...outbox.filter(({ id }) => id >= (before?.effects ?? 0)).map(({ effect }) => toJson(effect)),
    history.tail,
  ];
}

/** `by` is an instance's id, or the key of a row that holds the file while it exists. False if there is no such file. */
export async function holdFile(
  { rows, clock }: Pick<Storage, "rows" | "clock">,
  scope: ScopeId,
  id: string,
  by: string,
): Promise<boolean> {
  const { after } = await rows.update(scope, fileRow, id, async (file, also) => {
    if (file?.state !== "whole") return file;
    const holder = { type: holderRow, id: `${id}|${by}`, after: null };
    also.push({ ...holder, before: await rows.read(scope, holderRow, holder.id) });
    // The holder may not be stored yet, and until it is, its hold looks like a stale one.
    return { ...file, keptUntilMs: Math.max(file.keptUntilMs, clock.nowMs() + HAND_OVER_MS) };
  });
  return after?.state === "whole";
}

/** Gives an `onCommit` hook. A hold is written before the commit, since one too many only keeps a file longer. */
export function holdingFiles({ rows, clock }: Pick<Storage, "rows" | "clock">) {
  /** The ids that this process has dealt with, by instance. A seed tells apart two instances that had one id. */
  const settled = new LRUCache<string, true>(atMost(50_000));

  async function holdAll({ scope, instance }: Draft, ids: string[], isStored: boolean): Promise<void> {
    let unknown = 0;
    async function holdInTurn() {
      for (let id = ids.shift(); id !== undefined && unknown < MAX_UNKNOWN_IDS; id = ids.shift()) {
        const isHeld = isStored && (await rows.read(scope.id, holderRow, `${id}|${instance.id}`));
        if (!isHeld && !(await holdFile({ rows, clock }, scope.id, id, instance.id))) unknown++;
        settled.set(`${instance.seed} ${id}`, true);
      }
    }
    await Promise.all(Array.from({ length: HOLDS_AT_ONCE }, holdInTurn));
  }

  return (before: Instance | undefined, draft: Draft): Promise<void> | undefined => {
    const found = new Set(newTexts(before, draft).flatMap(fileIdsIn));
    const ids = [...found].filter((id) => !settled.get(`${draft.instance.seed} ${id}`));
    return ids.length === 0 ? undefined : holdAll(draft, ids, before !== undefined);
  };
}
