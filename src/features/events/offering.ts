// Giving one event to one instance.

import { z } from "zod";
import { Blocked } from "../../kernel/commit/instances.ts";
import { receiptRow } from "../../kernel/commit/rows.ts";
import type { Executor } from "../../kernel/execute/executor.ts";
import type { Draft } from "../../kernel/instance/draft.ts";
import { featureFields } from "../../kernel/instance/feature-fields.ts";
import { addInput } from "../../kernel/instance/inputs.ts";
import { inheritMasking, maskTokens } from "../../kernel/instance/masked-values.ts";
import type { Instance } from "../../kernel/instance/record.ts";
import { isFinal } from "../../kernel/instance/record.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import { MAX_STATE_BYTES, MAX_UNCONSUMED_EVENTS } from "../../language/sizes.ts";
import { bytesOf } from "../../sandbox/protocol.ts";
import { quietness } from "../chains/chains.ts";
import type { Accepted } from "./rows.ts";

const size = z.object({ count: z.number(), bytes: z.number() });
export type Size = z.infer<typeof size>;

export const eventFields = featureFields({
  /** The id of the event that started it. */
  startedBy: z.string(),
  /** By batch, the room kept for events that are accepted and still on their way to it. */
  expectedEvents: z.record(z.string(), size),
});

export const sizeOf = (events: readonly string[]): Size => ({
  count: events.length,
  bytes: events.reduce((sum, { length }) => sum + length, 0),
});

export function hasRoomFor(instance: Instance, events: readonly string[]): boolean {
  const { inbox, unconsumed, machine } = instance;
  const values = [...inbox.map(({ value }) => value), ...(machine?.values ?? [])];
  let count = unconsumed + inbox.filter(({ kind }) => kind === "event").length;
  let bytes = values.reduce((sum, value) => sum + bytesOf(value), 0);
  for (const more of [sizeOf(events), ...Object.values(eventFields.of(instance).expectedEvents ?? {})]) {
    count += more.count;
    bytes += more.bytes;
  }
  return count <= MAX_UNCONSUMED_EVENTS && bytes <= MAX_STATE_BYTES;
}

/** Masks an event's credentials only for as long as tokens are masked, since each request may bring new ones. */
export function hideCredentials(draft: Draft, credentials: readonly string[] = []): void {
  if (credentials.length === 0) return;
  maskTokens(draft, credentials);
  inheritMasking(draft, { hidden: [], isSealed: true });
}

/** "dropped" means that the instance wants the event but is full. */
export type Offered = "kept" | "dropped" | "unwanted";

/** Offers one of the scope's events. An instance does not hear the event that started it, or its own lifecycle events. */
export function offerAccepted(
  draft: Draft,
  id: string,
  { event, origin, credentials, authorship }: Accepted,
  lookingBack?: { bookmark: number; atMs: number },
): Offered {
  const { instance, nowMs } = draft;
  const isOwn = origin?.instance === instance.id;
  if (isFinal(instance) || eventFields.of(instance).startedBy === id || (isOwn && origin.before === undefined))
    return "unwanted";
  if (authorship?.instances.includes(instance.id)) return "unwanted";
  if (!hasRoomFor(instance, [event])) {
    draft.record("event.dropped", { message: "The instance holds as many unconsumed events as it can." });
    return "dropped";
  }
  addInput(draft, {
    kind: "event",
    atMs: nowMs,
    event,
    ...(lookingBack ?? { before: isOwn ? origin.before : undefined }),
  });
  hideCredentials(draft, credentials);
  if (origin?.hidden) inheritMasking(draft, { hidden: origin.hidden, isSealed: true });
  if (origin && origin.before === undefined) quietness.set(draft, { quietsOthers: true });
  return "kept";
}

/** An event that is kept leaves a receipt in the same commit, so a repeat changes nothing. One that is not leaves none. */
export async function giveOnce(
  executor: Executor,
  scope: Scope,
  { instance, event }: { instance: string; event: string },
  offer: (draft: Draft) => Offered,
): Promise<Offered> {
  let offered: Offered = "unwanted";
  try {
    await executor.deliver(scope, instance, (draft) => {
      offered = offer(draft);
      if (offered === "kept") draft.also.push({ type: receiptRow, id: `${instance}|${event}`, after: null });
    });
    return offered;
  } catch (error) {
    if (!(error instanceof Blocked)) throw error;
    return "kept";
  }
}
