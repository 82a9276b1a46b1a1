import type { Scope } from "../../kernel/instance/scope.ts";

/** Whether the scope has a mailbox of its own, or the service a mail server. */
export type CanMail = (scope: Pick<Scope, "mailbox">) => boolean;

export const CANNOT_MAIL =
  "This scope cannot send mail. Give it a mailbox with `weir mail set`, or have the operator set WEIR_SMTP_URL.";
