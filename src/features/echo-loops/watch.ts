// Notes when an instance that an event started updates something, so that the next start on its subject can find out.
import { z } from "zod";
import type { OutboundRequest } from "../../engine/exchange.ts";
import { subjectId } from "../../kernel/commit/rows.ts";
import type { Draft } from "../../kernel/instance/draft.ts";
import { featureFields } from "../../kernel/instance/feature-fields.ts";
import type { WantedIndex } from "../../kernel/instance/indexed.ts";
import type { Instance } from "../../kernel/instance/record.ts";
import { isUpdate } from "../../language/updates.ts";
import { newestFirst, type RowType, rowKey } from "../../storage/rows.ts";

export const echoFields = featureFields({
  /** The instance that an event started, which is this one or an ancestor, and whether that event told of a change. */
  watched: z.object({
    workflow: z.string(),
    run: z.string(),
    isAboutChange: z.boolean(),
    /** A watch saw that no workflow caused the event. An update that the watch can trace is then no round of a loop. */
    skipsOwnChanges: z.boolean().optional(),
  }),
  lastUpdateAtMs: z.number(),
  /** Its start was held back until then. `isOver` once it may run. */
  delay: z.object({ untilMs: z.number(), isOver: z.boolean() }),
});

/** `workflow|subject|time|run|instance`, newest first. The kernel writes it in the commit that claims the request. */
export const updateRow: RowType<number> = { prefix: "update", schema: z.number() };

export const updateRows = { type: updateRow, instanceOf: (rowId: string) => rowId.split("|").at(-1) };

/** A child's updates count as those of its parent's run. */
export function inheritWatch(draft: Draft, parent: Instance): void {
  echoFields.set(draft, { watched: echoFields.of(parent).watched });
}

const namesIn = (text: string): string[] => text.match(/[a-z\d]+/gi) ?? [];

function updatesSubject({ method, url, headers }: OutboundRequest, subject: string, isAboutChange: boolean): boolean {
  const { pathname: path } = new URL(url);
  // A subject such as `lists/leave/items/42` ends with the item's id.
  const namesItem = namesIn(path).includes(namesIn(subject).at(-1) ?? "");
  return isUpdate({ method, path, headers }, { isAboutChange, namesItem });
}

/** A claim is committed before its request leaves, so no echo can come sooner than this note. */
export function noteUpdates(draft: Draft): void {
  const { claims, bookmarks, subject } = draft.instance;
  const { watched, lastUpdateAtMs = 0 } = echoFields.of(draft.instance);
  if (watched === undefined || subject === undefined) return;
  const updating = claims.findLast(({ bookmark, debitedAtMs }) => {
    const need = debitedAtMs > lastUpdateAtMs ? bookmarks.find(({ id }) => id === bookmark)?.need : undefined;
    if (need?.kind !== "request") return false;
    if (need.request.connection?.change && watched.skipsOwnChanges) return false;
    return updatesSubject(need.request, subject, watched.isAboutChange);
  });
  if (updating) echoFields.set(draft, { lastUpdateAtMs: Math.floor(updating.debitedAtMs) });
}

export function updateIndexOf(instance: Instance): WantedIndex {
  const { id, subject } = instance;
  const { watched, lastUpdateAtMs } = echoFields.of(instance);
  if (watched === undefined || subject === undefined || lastUpdateAtMs === undefined) return { keys: [] };
  const rowId = [subjectId(watched.workflow, subject), newestFirst(lastUpdateAtMs), watched.run, id].join("|");
  return { keys: [rowKey(updateRow, rowId)] };
}
