import { whenDue } from "../../kernel/feature/handlers.ts";
import { isActive } from "../../kernel/instance/record.ts";
import type { ServiceFeature } from "../feature.ts";
import { mailFacts } from "./built-in.ts";
import { queueTaskEmails, unqueuedEmails } from "./letters.ts";
import { dispatchRow } from "./outbox.ts";
import { type OutboxNeeds, sendParcels } from "./sending.ts";

/** `call: email`, and the outbox through which all mail and alert webhooks leave. */
export function mail(needs: OutboxNeeds) {
  const facts = mailFacts({ canMail: needs.mailer !== undefined });
  return {
    dueHandlers: [whenDue(needs, dispatchRow, (scope, row) => sendParcels(needs, scope, row))],
    situation: () => ({ facts }),
    hasWork: (instance) => isActive(instance) && unqueuedEmails(instance).length > 0,
    wants: (instance) => ({ emails: unqueuedEmails(instance)[0]?.need.to.length }),
    spend: queueTaskEmails,
  } satisfies ServiceFeature;
}
