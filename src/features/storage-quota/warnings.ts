// Raises one alert as a scope passes 80% of its storage, and one as it is full.

import { LRUCache } from "lru-cache";
import { z } from "zod";
import { atMost } from "../../base/at-most.ts";
import type { Fill } from "../../kernel/commit/room.ts";
import { MINUTE_MS } from "../../quota/window.ts";
import type { RowType } from "../../storage/rows.ts";
import type { Storage } from "../../storage/storage.ts";
import type { ScopeId } from "../../storage/store.ts";
import type { RaiseAlert } from "../alerts/notice.ts";

/** Shares of the limit. Alerts come again only after use was under `clear`, so one that hovers is not told of twice. */
export const MARKS = { clear: 0.7, low: 0.8, full: 1 };

/** The last alert, and the limit that it was about. */
const warned = z.object({ reason: z.enum(["storage", "storage-full"]), limitBytes: z.number() });
type Warned = z.infer<typeof warned>;
const warnedRow: RowType<Warned> = { prefix: "storage-alert", schema: warned };

/** Large uploads can be refused for ever without the limit being reached, so a refusal near it counts as full. */
function stateOf({ usedBytes, limitBytes }: Fill, hasRefused: boolean): Warned["reason"] | "clear" | undefined {
  if (usedBytes >= limitBytes * (hasRefused ? MARKS.low : MARKS.full)) return "storage-full";
  if (usedBytes >= limitBytes * MARKS.low) return "storage";
  return usedBytes < limitBytes * MARKS.clear ? "clear" : undefined;
}

const covers = (earlier: Warned | undefined, { reason, limitBytes }: Warned) =>
  earlier?.limitBytes === limitBytes && (earlier.reason === reason || earlier.reason === "storage-full");

export function warningOfStorage({ rows, raiseAlert }: Pick<Storage, "rows"> & { raiseAlert: RaiseAlert }) {
  /** What this process has dealt with lately, which saves reading the row at every reading of the meter. */
  const settled = new LRUCache<ScopeId, string>({ ...atMost(10_000), ttl: MINUTE_MS });

  async function raiseOnce(scope: ScopeId, after: Warned): Promise<void> {
    await raiseAlert(scope, { type: "quota", reason: after.reason }, async () => {
      const before = await rows.read(scope, warnedRow, "");
      return covers(before?.value, after) ? undefined : { type: warnedRow, id: "", before, after };
    });
  }

  return async (scope: ScopeId, fill: Fill, hasRefused: boolean): Promise<void> => {
    const { limitBytes } = fill;
    const state = stateOf(fill, hasRefused);
    if (state === undefined || settled.get(scope) === `${state} ${limitBytes}`) return;
    if (state === "clear") await rows.update(scope, warnedRow, "", () => undefined);
    else await raiseOnce(scope, { reason: state, limitBytes });
    settled.set(scope, `${state} ${limitBytes}`);
  };
}
