import { createHmac } from "node:crypto";
import type { Sender } from "../../outbound/http.ts";
import type { Posted } from "../../outbound/mail.ts";
import type { Parcel } from "./outbox.ts";

const WEBHOOK_TIMEOUT_MS = 15_000;

/** Signed as the Standard Webhooks specification describes. */
export async function callWebhook(
  sender: Sender,
  { id, url, secret, body }: Extract<Parcel, { kind: "webhook" }>,
): Promise<Posted> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature = createHmac("sha256", Buffer.from(secret.replace("whsec_", ""), "base64"))
    .update(`${id}.${timestamp}.${body}`)
    .digest("base64");
  const headers = {
    "content-type": "application/json",
    "user-agent": "Weir",
    "webhook-id": id,
    "webhook-timestamp": timestamp,
    "webhook-signature": `v1,${signature}`,
  };
  const result = await sender.send({
    method: "POST",
    url,
    headers,
    body: Buffer.from(body).toString("base64"),
    timeoutMs: WEBHOOK_TIMEOUT_MS,
  });
  if (result.kind === "failure") return [{ isFinal: result.cause === "refused-address", detail: result.cause }];
  return result.status < 300 ? [] : [{ isFinal: false, detail: String(result.status) }];
}
