// The secrets that sign a scope's completion webhooks.

import { randomBytes } from "node:crypto";
import { z } from "zod";
import type { Scope } from "../../kernel/instance/scope.ts";
import { DAY_MS } from "../../quota/window.ts";
import type { RowStore } from "../../storage/row-store.ts";
import type { Alongside, RowType } from "../../storage/rows.ts";
import type { ScopeId } from "../../storage/store.ts";

const signing = z.object({
  secret: z.string(),
  /** A replaced secret signs too for a while, so that a receiver can change over without missing anything. */
  replaced: z.object({ secret: z.string(), untilMs: z.number() }).optional(),
});
type Signing = z.infer<typeof signing>;

export const signingRow: RowType<Signing> = { prefix: "signing", schema: signing, isSealed: () => true };

export const newWebhookSecret = () => `whsec_${randomBytes(32).toString("base64")}`;

async function changed(rows: RowStore, scope: ScopeId, change: (present?: Signing) => Signing, alongside?: Alongside) {
  const { after } = await rows.update(scope, signingRow, "", change, alongside);
  if (after === undefined) throw new Error("The signing secret was not written");
  return after;
}

/** The scope's signing secret, which is created when it is first needed. */
export const ownSigning = (rows: RowStore, scope: ScopeId, alongside?: Alongside) =>
  changed(rows, scope, (present) => present ?? { secret: newWebhookSecret() }, alongside);

export function rotateSigning(rows: RowStore, scope: ScopeId, nowMs: number, alongside: Alongside) {
  const rotated = (present?: Signing) => ({
    secret: newWebhookSecret(),
    replaced: present && { secret: present.secret, untilMs: nowMs + DAY_MS },
  });
  return changed(rows, scope, rotated, alongside);
}

/** Each scope that this one inherits from signs too, so a product checks all its customers' webhooks with one secret. */
export async function signingSecrets(rows: RowStore, { id, inheritsFrom }: Scope, nowMs: number): Promise<string[]> {
  const stored = await Promise.all([id, ...inheritsFrom].map((each) => rows.readShared(each, signingRow, "")));
  const found = stored.flatMap((row) => row?.value ?? []);
  const signers = found.length > 0 ? found : [await ownSigning(rows, inheritsFrom.at(-1) ?? id)];
  return signers.flatMap(({ secret, replaced }) =>
    replaced && replaced.untilMs > nowMs ? [secret, replaced.secret] : [secret],
  );
}
