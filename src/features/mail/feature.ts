import { whenDue } from "../../kernel/feature/handlers.ts";
import { isActive } from "../../kernel/instance/record.ts";
import { recipientsOf } from "../../outbound/mail.ts";
import type { ServiceFeature } from "../feature.ts";
import { checkAttachments, holdAttachments } from "./attachments.ts";
import { mailFacts } from "./built-in.ts";
import { queueTaskEmails, unqueuedEmails } from "./letters.ts";
import { dispatchRow } from "./outbox.ts";
import { mailRoutes, type RouteNeeds } from "./routes.ts";
import { type OutboxNeeds, sendParcels } from "./sending.ts";

/** `call: email`, a scope's own mailbox, and the outbox through which all mail and webhooks leave. */
export function mail(needs: OutboxNeeds & RouteNeeds) {
  return {
    routes: () => mailRoutes(needs),
    dueHandlers: [whenDue(needs, dispatchRow, (scope, row) => sendParcels(needs, scope, row))],
    situation: ({ scope }) => ({ facts: mailFacts({ canMail: needs.canMail(scope) }) }),
    hasWork: (instance) => isActive(instance) && unqueuedEmails(instance).length > 0,
    wants: (instance) => ({ emails: unqueuedEmails(instance).map(({ need }) => recipientsOf(need).length)[0] }),
    supplyInputs: (draft) => checkAttachments(needs.fileStore, draft),
    spend: queueTaskEmails,
    onCommit: (_before, draft) => holdAttachments(needs, draft),
  } satisfies ServiceFeature;
}
