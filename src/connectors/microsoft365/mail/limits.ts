import type { MailLimits } from "../../../outbound/mail.ts";

/** What Exchange Online allows one mailbox. Graph takes a fourth request at once, which is left to workflows. */
export const EXCHANGE_LIMITS: MailLimits = { atOnce: 3, perMinute: 30 };
