// The outbox for mail and webhooks: rows that are tried again until the other side takes them.

import { randomUUID } from "node:crypto";
import { z } from "zod";
import type { Json } from "../../base/json.ts";
import { letter } from "../../outbound/mail.ts";
import type { Change, RowType } from "../../storage/rows.ts";

const mailParcel = z.object({
  id: z.string(),
  /** The recipients who are left, after the server has accepted the mail for some. */
  envelope: z.array(z.string()).optional(),
});

const parcel = z.discriminatedUnion("kind", [
  mailParcel.extend({ kind: z.literal("letter"), ...letter.shape }),
  mailParcel.extend({ kind: z.literal("composed"), topic: z.string(), about: z.custom<Json>() }),
  z.object({
    kind: z.literal("webhook"),
    id: z.string(),
    url: z.string(),
    /** Without one, the scope's signing secrets are used. */
    secret: z.string().optional(),
    body: z.string(),
  }),
]);
export type Parcel = z.infer<typeof parcel>;
export type WebhookParcel = Extract<Parcel, { kind: "webhook" }>;
export type MailParcel = Exclude<Parcel, WebhookParcel>;

/** What went wrong with a parcel: an entry for the history, and for a composed mail also news for its composer. */
const report = z.object({
  id: z.string(),
  type: z.string(),
  details: z.object({ to: z.array(z.string()).optional(), message: z.string() }),
  composed: z.object({ topic: z.string(), about: z.custom<Json>() }).optional(),
});
export type Report = z.infer<typeof report>;

export const newReport = (given: Omit<Report, "id">): Report => ({ id: randomUUID(), ...given });

export type Dispatch = z.infer<typeof dispatch>;
const dispatch = z.object({
  parcels: z.array(parcel),
  /** The reports that could not be stored yet. The row stays until they are. */
  unreported: z.array(report).optional(),
  /** The instance in whose history a failed delivery is recorded. */
  instance: z.string().optional(),
  /** The workflow whose completion webhook this is, until the first try has debited it. */
  owedBy: z.string().optional(),
  sinceMs: z.number(),
  failures: z.number(),
  /** Some of the parcels have had to wait. */
  isLate: z.boolean().optional(),
  claimedUntilRealMs: z.number().optional(),
  dueAtMs: z.number(),
});

/** Sealed, since a letter can hold a personal link. */
export const dispatchRow: RowType<Dispatch> = {
  prefix: "dispatch",
  schema: dispatch,
  isSealed: () => true,
  dueAtMs: ({ dueAtMs }) => dueAtMs,
};

export function dispatching(parcels: Parcel[], nowMs: number, about?: Pick<Dispatch, "instance" | "owedBy">): Change {
  return {
    type: dispatchRow,
    id: randomUUID(),
    after: { parcels, ...about, sinceMs: nowMs, failures: 0, dueAtMs: nowMs },
  };
}

/** Queues one mail for each of `abouts`, which the topic's `Composer` writes as it leaves. The caller debits them. */
export function composedMail(topic: string, abouts: readonly Json[], nowMs: number, instance?: string): Change {
  const parcels = abouts.map((about) => ({ kind: "composed" as const, id: randomUUID(), topic, about }));
  return dispatching(parcels, nowMs, { instance });
}
