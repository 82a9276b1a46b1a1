// Decides whether the events on one subject are echoes of a workflow's own updates.
//
// Timing alone cannot tell, since the events of a busy subject also come soon after each update. But an echo needs an
// update, and other events do not. So after some rounds the workflow pauses: its starts are held back until the subject
// is quiet. If events keep coming, they have another cause. If they cease, and come again right after the next update,
// they may be echoes. A gap can be chance, so they must then also cease for a second pause, which is twice as long.
import { z } from "zod";
import { MINUTE_MS } from "../../quota/window.ts";

/** An event that comes later than this after an update is not taken for its echo. */
const LONGEST_LAG_MS = 5 * MINUTE_MS;
/** No person keeps up this pace. A slower streak could be someone's edits, so it gets more rounds. */
const QUICK_LAG_MS = 15_000;
const QUICK_ROUNDS = 6;
const SLOW_ROUNDS = 20;
/** After events have proved to have another cause, they are not held back again for this many more rounds. */
const TRUSTED_ROUNDS = 500;
const SLACK_MS = 250;
/** How long a pause waits for the echoes of the last update. */
const DRAIN_MS = 10_000;
/** The longest silence that a busy host calls for. An event that is judged later still has met an outage. */
const BUSY_QUIET_MS = MINUTE_MS;

const pause = z.object({
  sinceMs: z.number(),
  /** The pause ends when there has been no event for this long, which is at `untilMs`. */
  quietMs: z.number(),
  untilMs: z.number(),
  /** The events did not cease. */
  isGivenUp: z.boolean().optional(),
  isSecond: z.boolean().optional(),
});
type Pause = z.infer<typeof pause>;

/** A workflow's update to a subject. `run` is the instance that an event started, even if its child made the request. */
const update = z.object({ atMs: z.number(), run: z.string() });
export type Update = z.infer<typeof update>;

export const streak = z.object({
  /** How many runs in a row made an update that was soon followed by an event. */
  rounds: z.number(),
  /** The longest that one of those events took. */
  lagMs: z.number(),
  /** The update of the last round. */
  counted: update,
  pause: pause.optional(),
});
export type Streak = z.infer<typeof streak>;

/** When an event was accepted, and when it is judged. */
interface Seen {
  acceptedAtMs: number;
  nowMs: number;
}

interface Arrival {
  atMs: number;
  /** How long it waited to be judged. */
  lateMs: number;
}

export interface Judgement {
  /** The very same object if nothing has changed. */
  streak: Streak | undefined;
  verdict: "run" | "delay" | "stop";
}

const latestEchoMs = (lagMs: number) => 2 * lagMs + SLACK_MS;

/** Events wait to be judged on a busy host. A shorter silence would end before the event that breaks it is seen. */
const outlasting = (quietMs: number, lateMs: number) => Math.max(quietMs, Math.min(2 * lateMs, BUSY_QUIET_MS));

function pauseFrom({ atMs, lateMs }: Arrival, leastQuietMs: number): Pause {
  const quietMs = outlasting(leastQuietMs, lateMs);
  return { sinceMs: atMs, quietMs, untilMs: atMs + quietMs };
}

function lengthened(pause: Pause, last: Update, event: Arrival): Pause {
  const { sinceMs, isGivenUp } = pause;
  // An event from before the silence does not break it, however late or often it is judged.
  if (isGivenUp || event.atMs <= pause.untilMs - pause.quietMs) return pause;
  // The held runs went ahead although the silence was broken, so it was too short.
  const hasLeaked = event.atMs + event.lateMs >= pause.untilMs;
  const { quietMs, untilMs } = pauseFrom(event, outlasting(pause.quietMs, hasLeaked ? pause.quietMs : 0));
  // Runs that were not held may go on updating for long, and the events prove nothing until those have ceased.
  const isUnexplained = event.atMs - Math.max(sinceMs, last.atMs) > DRAIN_MS + 2 * quietMs;
  const isTooLong = event.atMs - sinceMs > LONGEST_LAG_MS;
  return isUnexplained || isTooLong ? { ...pause, isGivenUp: true } : { ...pause, quietMs, untilMs };
}

function counting(present: Streak | undefined, last: Update, event: Arrival): Judgement {
  const ownLagMs = event.atMs - last.atMs;
  if (ownLagMs > LONGEST_LAG_MS) return { streak: undefined, verdict: "run" };
  if (present && (last.run === present.counted.run || last.atMs <= present.counted.atMs)) {
    // No run has made an update since the last round. Unless this is a second echo, the streak is over.
    const isOver = present.rounds > 0 && ownLagMs > latestEchoMs(present.lagMs);
    return { streak: isOver ? { rounds: 0, lagMs: 0, counted: present.counted } : present, verdict: "run" };
  }
  const rounds = (present?.rounds ?? 0) + 1;
  const lagMs = Math.max(rounds > 1 ? (present?.lagMs ?? 0) : 0, ownLagMs);
  const next = { rounds, lagMs, counted: last };
  if (rounds < (lagMs > QUICK_LAG_MS ? SLOW_ROUNDS : QUICK_ROUNDS)) return { streak: next, verdict: "run" };
  return { streak: { ...next, pause: pauseFrom(event, latestEchoMs(lagMs) + lagMs) }, verdict: "delay" };
}

/** `last` is the workflow's latest update to the subject before the event. Judging an event again counts nothing twice. */
export function judge(present: Streak | undefined, last: Update, { acceptedAtMs, nowMs }: Seen): Judgement {
  // By the clocks of two workers, an echo can seem to come before its update.
  const eventAtMs = Math.max(acceptedAtMs, last.atMs);
  const event = { atMs: eventAtMs, lateMs: nowMs - eventAtMs };
  if (present?.pause === undefined) return counting(present, last, event);
  const { pause, lagMs } = present;
  if (eventAtMs < pause.untilMs) {
    const longer = lengthened(pause, last, event);
    return { streak: longer === pause ? present : { ...present, pause: longer }, verdict: "delay" };
  }
  const quietSinceMs = pause.untilMs - pause.quietMs;
  const isEcho = last.atMs > quietSinceMs && eventAtMs <= last.atMs + latestEchoMs(lagMs);
  if (pause.isGivenUp || !isEcho)
    return { streak: { rounds: pause.isGivenUp ? -TRUSTED_ROUNDS : 0, lagMs: 0, counted: last }, verdict: "run" };
  if (pause.isSecond) return { streak: present, verdict: "stop" };
  // A held run may take long to reach its update, and that time says nothing about the gaps between events.
  const gapMs = Math.min(eventAtMs - quietSinceMs, DRAIN_MS + 2 * pause.quietMs, LONGEST_LAG_MS);
  const second = { ...pauseFrom(event, 2 * gapMs), isSecond: true };
  return { streak: { ...present, counted: last, pause: second }, verdict: "delay" };
}
