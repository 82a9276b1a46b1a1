import { createHmac } from "node:crypto";
import { z } from "zod";
import type { Sender } from "../../outbound/http.ts";
import type { Posted } from "../../outbound/mail.ts";
import type { WebhookParcel } from "./outbox.ts";

const WEBHOOK_TIMEOUT_MS = 15_000;

export const webhookAddress = z
  .url({ protocol: /^https?$/, error: "Expected an http or https address." })
  .max(2000)
  .refine((url) => !URL.parse(url)?.username, "An address cannot hold a user name. Check the signature instead.");

/** Signed as the Standard Webhooks specification describes, once with each secret. */
export async function callWebhook(
  sender: Sender,
  { id, url, body }: WebhookParcel,
  secrets: readonly string[],
): Promise<Posted> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signatures = secrets.map((secret) =>
    createHmac("sha256", Buffer.from(secret.replace("whsec_", ""), "base64"))
      .update(`${id}.${timestamp}.${body}`)
      .digest("base64"),
  );
  const headers = {
    "content-type": "application/json",
    "user-agent": "Weir",
    "webhook-id": id,
    "webhook-timestamp": timestamp,
    "webhook-signature": signatures.map((each) => `v1,${each}`).join(" "),
  };
  const request = { method: "POST", url, headers, body: Buffer.from(body).toString("base64") };
  const result = await sender.send({ ...request, timeoutMs: WEBHOOK_TIMEOUT_MS }, { ignoresBody: true });
  if (result.kind === "failure") return [{ isFinal: result.cause === "refused-address", detail: result.cause }];
  return result.status < 300 ? [] : [{ isFinal: false, detail: String(result.status) }];
}
