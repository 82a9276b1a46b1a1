// A scope's delegations are one row, so that a change sees all the others and can refuse a cycle.
import { z } from "zod";
import { earliest } from "../../base/time.ts";
import type { RowType } from "../../storage/rows.ts";

const delegation = z.object({
  user: z.string(),
  to: z.string(),
  fromMs: z.number().optional(),
  untilMs: z.number().optional(),
  /** Its beginning has been noted in a shift. Whether it runs follows from its times alone. */
  isAnnounced: z.boolean().optional(),
});
export type Delegation = z.infer<typeof delegation>;

/** Due when a delegation next begins or ends. */
export const delegationsRow: RowType<Delegation[]> = {
  prefix: "delegations",
  schema: z.array(delegation),
  isLeased: "even-if-missing",
  dueAtMs: (all) =>
    earliest(all.map(({ isAnnounced, fromMs, untilMs }) => (isAnnounced ? untilMs : (fromMs ?? untilMs)))),
};

/** A change in who acts for whom. It is kept until those who now hold open work have been asked. */
const shift = z.object({
  atMs: z.number(),
  /** The users whose open work is yet to be gone through, each with who held it before and after. */
  users: z.array(z.object({ user: z.string(), before: z.string(), after: z.string() })),
  /** Where the first user's work goes on. */
  position: z.string().optional(),
  hasBegun: z.boolean().optional(),
  dueAtMs: z.number(),
});
export type Shift = z.infer<typeof shift>;

export const shiftRow: RowType<Shift> = { prefix: "shift", schema: shift, dueAtMs: ({ dueAtMs }) => dueAtMs };
