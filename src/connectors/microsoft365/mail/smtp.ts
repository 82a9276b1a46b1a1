// Fits the operator's SMTP settings to Exchange Online: its limits, and its sign-in with a token from Entra.
import { z } from "zod";
import { logProblem } from "../../../base/log.ts";
import { failureFault, jsonOf } from "../../../engine/http/response.ts";
import type { Sender } from "../../../outbound/http.ts";
import type { SmtpServer } from "../../../outbound/smtp.ts";
import { describe, tokenRequest } from "../settings.ts";
import { explainRefusal } from "../sign-in-refusals.ts";
import { EXCHANGE_LIMITS } from "./limits.ts";

const EXCHANGE_HOST =
  /^(?:smtp[\w-]*|outlook)\.(?:office365\.(?:com|us)|office\.com|(?:partner\.)?outlook\.(?:com|cn))\.?$/i;

interface App {
  tenantId: string;
  clientId: string;
  clientSecret: string;
  loginUrl: string;
  /** Whose token it asks for. */
  resource: string;
}

interface SmtpSettings {
  url: string;
  from: string;
  connections?: number;
  perMinute?: number;
  app?: App;
}

const grant = z.object({ access_token: z.string().regex(/^[!-~]+$/), expires_in: z.coerce.number().positive() });

async function fetchToken(sender: Sender, { resource, ...app }: App) {
  const settings = { kind: "microsoft365", ...app } as const;
  const [request, askedAtMs] = [tokenRequest(settings, resource), Date.now()];
  const result = await sender.send(request);
  if (result.kind === "failure") throw new Error(failureFault(request, result).error.detail);
  const connection = { name: "smtp", kind: settings.kind, revision: "", ...describe(settings) };
  if (result.status >= 300) throw new Error(explainRefusal(result, connection, askedAtMs));
  const { access_token: token, expires_in: seconds } = grant.parse(jsonOf(result));
  // It is given up early, so that it does not expire on its way to the server.
  return { token, untilRealMs: askedAtMs + 1000 * (seconds - Math.min(120, seconds / 2)) };
}

export function smtpServerOf({ url, from, connections, perMinute, app }: SmtpSettings, sender: Sender): SmtpServer {
  const usual = app || EXCHANGE_HOST.test(new URL(url).hostname) ? EXCHANGE_LIMITS : undefined;
  const limits = { atOnce: connections ?? EXCHANGE_LIMITS.atOnce, perMinute: perMinute ?? usual?.perMinute };
  const server = { url, from, limits: (usual ?? connections ?? perMinute) ? limits : undefined };
  if (app === undefined) return server;
  const logged = (error: Error): never => {
    logProblem("smtp-token-refused", {}, error.message.replaceAll(app.clientSecret, "***"));
    throw error;
  };
  return { ...server, fetchToken: () => fetchToken(sender, app).catch(logged) };
}
