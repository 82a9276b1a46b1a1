// Sends a test mail at once, past the outbox, so that the admin learns what went wrong.
import { randomUUID } from "node:crypto";
import { Refusal } from "../../base/refusal.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import type { Posted } from "../../outbound/mail.ts";
import { allowedBy } from "../../quota/allowances.ts";
import { MINUTE_MS } from "../../quota/window.ts";
import type { Storage } from "../../storage/storage.ts";
import { dispatching } from "./outbox.ts";
import { takeTurn } from "./pace.ts";
import { type WayNeeds, wayOf } from "./ways.ts";

export type TrialNeeds = Pick<Storage, "rows" | "clock"> & WayNeeds;

/** A debit needs a row to be written with. An empty one in the outbox deletes itself. */
async function debitOne({ rows, clock }: TrialNeeds, { id, limits }: Scope): Promise<void> {
  const debit = { workflow: "(test mails)", limits: allowedBy(limits), amounts: { emails: 1 } };
  const { kind } = await rows.commitIfUnchanged(id, dispatching([], clock.nowMs()), { debit });
  if (kind === "over-quota")
    throw new Refusal("throttled", `The scope has used its limit of ${limits.emailsPerDay} emails per 24 hours.`);
}

export async function sendTestMail(needs: TrialNeeds, scope: Scope, to: string): Promise<Posted> {
  const way = wayOf(needs, scope, { isTest: true });
  const turn = await takeTurn(needs, way.pace, { wanted: 1, untilRealMs: Date.now() + 2 * MINUTE_MS });
  if (turn.notBeforeMs !== undefined) {
    const retryAfterMs = Math.max(1000, turn.notBeforeMs - needs.clock.nowMs());
    throw new Refusal("throttled", "Other mail is using all that the mail server allows. Try again soon.", {
      retryAfterMs,
    });
  }
  let offered = 0;
  try {
    await debitOne(needs, scope);
    offered++;
    const text = `This mail shows that the scope "${scope.id}" can send mail.`;
    return await way.send({ id: randomUUID(), to: [to], envelope: [to], subject: "A test mail from Weir", text });
  } finally {
    await turn.end(offered);
  }
}
