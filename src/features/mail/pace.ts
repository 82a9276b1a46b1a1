// Keeps all workers together within a mail server's limits. They take turns through one row.
import { randomUUID } from "node:crypto";
import { z } from "zod";
import { logProblem } from "../../base/log.ts";
import type { MailLimits } from "../../outbound/mail.ts";
import { MINUTE_MS } from "../../quota/window.ts";
import type { RowType } from "../../storage/rows.ts";
import type { Storage } from "../../storage/storage.ts";
import { Outage, type Partition } from "../../storage/store.ts";

const use = z.object({
  /** The mails that are leaving now. A lost worker's turn lapses. */
  turns: z.array(z.object({ id: z.string(), mails: z.number(), untilRealMs: z.number() })),
  /** When each mail of the last minute had left. The server saw it no later than that. */
  sentAtMs: z.array(z.number()),
});
type Use = z.infer<typeof use>;

const paceRow: RowType<Use> = { prefix: "mail-pace", schema: use };

/** The limits, and where their row is: in the directory for the operator's server, and in the scope for its mailbox. */
export interface Pace {
  partition: Partition;
  limits: MailLimits;
}

export interface Turn {
  /** How many mails may leave now, side by side. */
  mails: number;
  /** If none may: there is no use in asking again before this time. */
  notBeforeMs?: number;
  /** Never throws, since the mails that have left must still be struck off. */
  end(sent: number): Promise<void>;
}

function current(stored: Use | undefined, nowMs: number): Use {
  return {
    turns: stored?.turns.filter(({ untilRealMs }) => untilRealMs > Date.now()) ?? [],
    sentAtMs: stored?.sentAtMs.filter((atMs) => atMs > nowMs - MINUTE_MS) ?? [],
  };
}

export async function takeTurn(
  { rows, clock }: Pick<Storage, "rows" | "clock">,
  pace: Pace | undefined,
  { wanted, untilRealMs }: { wanted: number; untilRealMs: number },
): Promise<Turn> {
  const nothingToEnd = async () => undefined;
  if (pace === undefined || wanted === 0) return { mails: wanted, end: nothingToEnd };
  const { partition, limits } = pace;
  const { atOnce, perMinute = Number.POSITIVE_INFINITY } = limits;
  const id = randomUUID();

  const { after } = await rows.update(partition, paceRow, "", (stored) => {
    const { turns, sentAtMs } = current(stored, clock.nowMs());
    const leaving = turns.reduce((sum, turn) => sum + turn.mails, 0);
    const mails = Math.min(wanted, atOnce - leaving, perMinute - leaving - sentAtMs.length);
    return mails > 0 ? { turns: [...turns, { id, mails, untilRealMs }], sentAtMs } : stored;
  });

  async function end(sent: number): Promise<void> {
    try {
      await rows.update(partition, paceRow, "", (stored) => {
        const { turns, sentAtMs } = current(stored, clock.nowMs());
        const added = Array<number>(limits.perMinute ? sent : 0).fill(clock.nowMs());
        return { turns: turns.filter((turn) => turn.id !== id), sentAtMs: [...sentAtMs, ...added] };
      });
    } catch (error) {
      logProblem("mail-turn-not-ended", {}, error instanceof Outage ? error.message : error);
    }
  }

  const own = after?.turns.find((turn) => turn.id === id);
  if (own) return { mails: own.mails, end };
  const { sentAtMs } = current(after, clock.nowMs());
  const oldestMs = sentAtMs[sentAtMs.length - perMinute];
  return { mails: 0, notBeforeMs: oldestMs === undefined ? clock.nowMs() : oldestMs + MINUTE_MS, end: nothingToEnd };
}
