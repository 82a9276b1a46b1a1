// A scope's alerts are collected in one row, the digest, and sent as one message. They use no quota, so a minimum time
// between messages limits them instead.

import { z } from "zod";
import { KeyedLock } from "../../base/promises.ts";
import { earliest } from "../../base/time.ts";
import { MINUTE_MS } from "../../quota/window.ts";
import type { RowStore } from "../../storage/row-store.ts";
import type { Change, RowType } from "../../storage/rows.ts";
import type { ScopeId } from "../../storage/store.ts";
import { type Group, gathered, group } from "./groups.ts";

const GATHER_MS = 3000;
const GATHER_FOR_ANCESTORS_MS = 1000;
const SPACING_MS = 5 * MINUTE_MS;

/** Its groups never change, and its number is higher than that of the scope's batch before. */
const batch = z.object({ number: z.number(), groups: z.array(group) });
export type Batch = z.infer<typeof batch>;

const digest = z.object({
  groups: z.array(group),
  sentAtMs: z.number(),
  /** By allowance. */
  warnedAtMs: z.record(z.string(), z.number()),
  dueAtMs: z.number().optional(),
  /** What the ancestors that cover this scope have yet to be told: what is gathering, and what is on its way. */
  upward: z.object({ groups: z.array(group), batch: batch.optional(), dueAtMs: z.number() }).optional(),
  lastBatch: z.number().optional(),
});
export type Digest = z.infer<typeof digest>;

export const digestRow: RowType<Digest> = {
  prefix: "digest",
  schema: digest,
  dueAtMs: ({ dueAtMs, upward }) => earliest([dueAtMs, upward?.dueAtMs]),
};

const EMPTY_DIGEST: Digest = { groups: [], sentAtMs: 0, warnedAtMs: {} };

/** Who wants an alert: the scope itself, and any ancestor that covers it. */
export const audience = z.object({ isOwn: z.boolean(), isAncestors: z.boolean() });
export type Audience = z.infer<typeof audience>;

export function withAlerts(present: Digest, added: readonly Group[], to: Audience, nowMs: number): Digest {
  const { dueAtMs = Math.max(nowMs + GATHER_MS, present.sentAtMs + SPACING_MS) } = present;
  const { upward = { groups: [], dueAtMs: nowMs + GATHER_FOR_ANCESTORS_MS } } = present;
  return {
    ...present,
    ...(to.isOwn && { groups: added.reduce(gathered, present.groups), dueAtMs }),
    ...(to.isAncestors && { upward: { ...upward, groups: added.reduce(gathered, upward.groups) } }),
  };
}

export class Digests {
  readonly #rows: RowStore;
  /** Many instances may stop at once, and they all write one row. */
  readonly #lock = new KeyedLock();

  constructor(rows: RowStore) {
    this.#rows = rows;
  }

  /** `change` gives undefined to leave the digest as it is. */
  async update(
    scope: ScopeId,
    change: (present: Digest, also: Change[]) => Digest | undefined | Promise<Digest | undefined>,
  ): Promise<Digest | undefined> {
    const { after } = await this.#lock.run(scope, () =>
      this.#rows.update(
        scope,
        digestRow,
        "",
        async (present, also) => (await change(present ?? EMPTY_DIGEST, also)) ?? present,
      ),
    );
    return after;
  }
}
