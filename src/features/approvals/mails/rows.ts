import { z } from "zod";
import type { RowType } from "../../../storage/rows.ts";
import { seatRuns } from "../approval.ts";

const notices = z.object({
  instance: z.string(),
  /** To which a result is charged. */
  workflow: z.string(),
  pending: z.array(
    z.discriminatedUnion("why", [
      /** `seats` are those who have yet to be told. */
      z.object({ why: z.literal("closed"), bookmark: z.number(), seats: seatRuns }),
      z.object({ why: z.literal("relieved"), bookmark: z.number(), seat: z.string() }),
      z.object({ why: z.literal("result"), bookmark: z.number() }),
    ]),
  ),
  dueAtMs: z.number(),
});
export type Notices = z.infer<typeof notices>;

/** The mail that one commit has made due by ending approvals or reassigning them, until it is all in the outbox. */
export const noticesRow: RowType<Notices> = { prefix: "notices", schema: notices, dueAtMs: ({ dueAtMs }) => dueAtMs };
