import { z } from "zod";
import type { RowType } from "../../storage/rows.ts";
import { scopeId } from "../../storage/store.ts";

export const failure = z.object({ scope: z.string(), approval: z.string(), detail: z.string() });

const handOver = z.object({
  from: z.string(),
  to: z.string(),
  descendants: z.boolean(),
  reason: z.string().optional(),
  by: z.string(),
  /** Where the work has got to. A hand-over that is complete has none. */
  cursor: z
    .object({
      scope: scopeId,
      /** The approvals to move next. They are noted first, since one that has moved no longer looks like the leaver's. */
      page: z.array(z.string()),
      /** Where the scope's listing goes on, unless it has ended. */
      position: z.string().optional(),
      isListed: z.boolean(),
    })
    .optional(),
  examined: z.number(),
  moved: z.number(),
  failed: z.number(),
  failures: z.array(failure),
  createdAtMs: z.number(),
  dueAtMs: z.number(),
});
export type HandOver = z.infer<typeof handOver>;

export const handOverRow: RowType<HandOver> = {
  prefix: "handover",
  schema: handOver,
  dueAtMs: ({ dueAtMs }) => dueAtMs,
};
