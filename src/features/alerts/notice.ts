import { z } from "zod";
import type { Change } from "../../storage/rows.ts";
import type { ScopeId } from "../../storage/store.ts";

/** A scope that names none gets these. */
export const alertKind = z.enum(["quota", "suspended", "expiring", "terminated", "faulted"]);

/** What `on` can name. */
export const chosenKind = z.enum([...alertKind.options, "undelivered"]);

/** `reason` is a suspension's reason, or the allowance that is running low. `detail` says more than the reason can. */
export const notice = z.object({ alert: alertKind, reason: z.string().optional(), detail: z.string().optional() });
export type Notice = z.infer<typeof notice>;

/** A broken connection or watch stops work without failing an instance, so a scope cannot opt out of these alerts. */
const troubleKind = z.enum(["connection", "watch"]);

export const alertType = z.enum([...chosenKind.options, ...troubleKind.options]);
export type AlertType = z.infer<typeof alertType>;

/** Whether a scope that has chosen the alerts `on` gets this one. One that has the whole default gets `undelivered` too. */
export function isWanted(on: readonly string[], type: AlertType): boolean {
  if (on.includes(type) || troubleKind.safeParse(type).success) return true;
  return type === "undelivered" && alertKind.options.every((kind) => on.includes(kind));
}

/** `message` is one sentence without its full stop. Equal troubles that gather together are sent once. */
interface Trouble {
  type: z.infer<typeof troubleKind>;
  message: string;
  detail?: string;
}

/** A mail about an approval did not reach `address`. */
interface Bounce {
  type: "undelivered";
  workflow?: string;
  instance: string;
  address: string;
}

/**
 * For an alert that must be raised exactly once, `noteRaised` gives a change for the same transaction, or undefined if
 * it is too late for the alert. It is called again whenever that transaction fails.
 */
export type RaiseAlert = (
  scope: ScopeId,
  alert: Trouble | Bounce | { type: "quota"; reason: "storage" | "storage-full" },
  noteRaised?: () => Promise<Change | undefined>,
) => Promise<void>;
