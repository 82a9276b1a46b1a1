import { randomUUID } from "node:crypto";
import { z } from "zod";
import { fromJson, toJson } from "../../base/json.ts";
import { isoTime } from "../../base/time.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import type { Storage } from "../../storage/storage.ts";
import { readBranding } from "../branding/branding.ts";
import { brandedLetter } from "../branding/letter.ts";
import type { Composer } from "../composer.ts";
import type { CanMail } from "../mail/can-mail.ts";
import { composedMail, dispatching } from "../mail/outbox.ts";
import type { Digests } from "./digest.ts";
import { group } from "./groups.ts";
import { alertContent, alertMessage } from "./message.ts";
import { readTargets } from "./targets.ts";

const TOPIC = "alert";
const about = z.object({ to: z.array(z.string()), groups: z.array(group) });

export interface SendingNeeds extends Pick<Storage, "rows" | "clock"> {
  digests: Digests;
  canMail: CanMail;
  publicUrl: string;
}

/** Moves what has gathered to the outbox. */
export async function sendAlerts(
  { rows, clock, digests, canMail, publicUrl }: SendingNeeds,
  { id: scope, mailbox }: Scope,
) {
  const { emails, webhook } = await readTargets(rows, scope);
  await digests.update(scope, (present, also) => {
    const nowMs = clock.nowMs();
    const { groups, dueAtMs } = present;
    if (dueAtMs === undefined || dueAtMs > nowMs) return undefined;
    if (canMail({ mailbox }) && emails.length > 0)
      also.push(composedMail(TOPIC, [fromJson(toJson({ to: emails, groups }))], nowMs));
    if (webhook) {
      const body = toJson({ ...alertMessage(publicUrl, scope, groups), at: isoTime(nowMs) });
      also.push(dispatching([{ kind: "webhook", id: randomUUID(), ...webhook, body }], nowMs));
    }
    return { ...present, groups: [], sentAtMs: nowMs, dueAtMs: undefined };
  });
}

/** It has no `undelivered`: an alert about an alert that bounced would bounce too, for ever. */
export const alertComposer = ({ rows, publicUrl }: Pick<SendingNeeds, "rows" | "publicUrl">): Composer => ({
  topic: TOPIC,
  async compose(scope, given) {
    const { to, groups } = about.parse(given);
    const branding = await readBranding(rows, scope.id);
    return brandedLetter(branding, to, alertContent(alertMessage(publicUrl, scope.id, groups), branding.words));
  },
});
