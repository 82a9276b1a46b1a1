import { channel } from "node:diagnostics_channel";
import { Busy, CALL_TIMEOUT_MS, Outage } from "../store.ts";

/** Few and quick, so that an outage reaches the caller promptly. The layers above retry what matters. */
export const RETRIES = { count: 2, delayMs: 100, maxDelayMs: 500 };

/** Azure throttles with 503 Server Busy, and with 500 Operation Timed Out. */
const BUSY_STATUSES = [429, 500, 503];

function statusOf(error: unknown): number | undefined {
  return error instanceof Error && "statusCode" in error && typeof error.statusCode === "number"
    ? error.statusCode
    : undefined;
}

/** A request that storage calls malformed is Weir's bug, and would fail for ever. Any other failure may pass. */
export async function withDeadline<T>(
  call: (abortSignal: AbortSignal) => Promise<T>,
  timeoutMs = CALL_TIMEOUT_MS,
): Promise<T> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), timeoutMs);
  try {
    return await call(deadline.signal);
  } catch (error) {
    const status = statusOf(error);
    if (status === 400 || status === 413) throw error;
    const reason = error instanceof Error ? error.message.split("\n", 1)[0] || error.name : String(error);
    const isBusy = deadline.signal.aborted || BUSY_STATUSES.includes(status ?? 0);
    throw new (isBusy ? Busy : Outage)(`Storage is unavailable: ${reason}`, { cause: error });
  } finally {
    clearTimeout(timer);
  }
}

export async function unlessMissing<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (statusOf(error) === 404) return undefined;
    throw error;
  }
}

const watchers = channel("weir:storage");

/** Tells of one request to storage, for whoever counts them. */
export function noteCall(rows = 0): void {
  if (watchers.hasSubscribers) watchers.publish({ rows });
}
