// The two ways by which a scope's mail can leave: its own mailbox if it has one, and otherwise the operator's server.
import type { Scope } from "../../kernel/instance/scope.ts";
import type { Mail, Mailer, MailLimits, Posted } from "../../outbound/mail.ts";

import type { Pace } from "./pace.ts";

/** What a connector implements, so that a scope can send through one of its connections. */
export interface Mailboxes {
  limits: MailLimits;
  /** Refuses unless the scope has such a connection, and it can send mail. */
  requireConnection(scope: Scope, name: string): Promise<void>;
  /** A test signs in afresh, so that it sees a permission that has just been given. */
  send(scope: Scope, mailbox: NonNullable<Scope["mailbox"]>, mail: Mail, how: { isTest: boolean }): Promise<Posted>;
}

export interface WayNeeds {
  mailer?: Mailer;
  mailboxes: Mailboxes;
}

export interface Way {
  pace?: Pace;
  send(mail: Mail): Promise<Posted>;
}

const NO_WAY = { isFinal: false, detail: "The scope has no mailbox, and this worker no WEIR_SMTP_URL." };

export function wayOf({ mailer, mailboxes }: WayNeeds, scope: Scope, { isTest = false } = {}): Way {
  const { mailbox } = scope;
  if (mailbox)
    return {
      pace: { partition: scope.id, limits: mailboxes.limits },
      send: (mail) => mailboxes.send(scope, mailbox, mail, { isTest }),
    };
  return {
    pace: mailer?.limits && { partition: "$directory", limits: mailer.limits },
    send: async (mail) => mailer?.send(mail, scope.id) ?? [NO_WAY],
  };
}
