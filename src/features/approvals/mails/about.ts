// What the outbox stores of an approval's mail until it is written.
import { z } from "zod";

export const TOPIC = "approval";

const invitation = z.object({
  why: z.enum(["asked", "reminded", "escalated"]),
  approval: z.string(),
  seat: z.string(),
  queuedAtRealMs: z.number(),
  /** When the next reminder was due. Once the approval says otherwise, a newer reminder has been queued. */
  nextReminderAtMs: z.number().nullable(),
});
export type Invitation = z.infer<typeof invitation>;

export const about = z.discriminatedUnion("why", [
  invitation,
  /** `place` is in the approval's `seats`. */
  z.object({ why: z.literal("closed"), approval: z.string(), place: z.number() }),
  z.object({ why: z.literal("relieved"), approval: z.string(), seat: z.string() }),
  z.object({ why: z.literal("result"), approval: z.string() }),
]);
export type About = z.infer<typeof about>;
