// Mail that is written as it leaves. The outbox stores only what it is about, so it says what is true by then.
import type { Json } from "../base/json.ts";
import type { Scope } from "../kernel/instance/scope.ts";
import type { Letter } from "../outbound/mail.ts";

export interface Composer {
  topic: string;
  /** Undefined drops the mail. `isLate` says that it could not go when it was queued. */
  compose(scope: Scope, about: Json, delivery: { isLate: boolean }): Promise<Omit<Letter, "id"> | undefined>;
  /** The mail has been refused for good, or given up. This can be called twice. */
  undelivered?(scope: Scope, about: Json, failure: { to: string[]; message: string }): Promise<void>;
}
