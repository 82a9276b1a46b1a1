// A scope's delegations are one row, so that a change sees all the others and can refuse a cycle.
import { z } from "zod";
import type { RowType } from "../../storage/rows.ts";

const delegation = z.object({
  user: z.string(),
  to: z.string(),
  fromMs: z.number().optional(),
  untilMs: z.number().optional(),
});
export type Delegation = z.infer<typeof delegation>;

export const delegationsRow: RowType<Delegation[]> = {
  prefix: "delegations",
  schema: z.array(delegation),
  isLeased: true,
};
