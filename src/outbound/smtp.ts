// Sends mail through the operator's SMTP server.
import { Readable } from "node:stream";
import { createTransport } from "nodemailer";
import addressparser from "nodemailer/lib/addressparser";
import { FairSlots } from "../quota/fair-slots.ts";
import { type Mail, type Mailer, type MailLimits, oneLine } from "./mail.ts";
import { problemsOf, type SmtpError } from "./smtp-refusals.ts";

const TIMEOUT_MS = 20_000;
/** For each worker, where the server has no limits that Weir knows of. */
const POOLED_CONNECTIONS = 3;

export interface SmtpServer {
  url: string;
  from: string;
  limits?: MailLimits;
  /** Signs in with OAuth, in place of the URL's password. A token is kept until it expires or is refused. */
  fetchToken?(): Promise<{ token: string; untilRealMs: number }>;
}

type TakeToken = (error: Error | null, token?: string, untilRealMs?: number) => void;

/** The URL's own options would override those given beside it, and nothing may let a token go without TLS. */
function withOAuth(given: string, sender: string, fetchToken: Required<SmtpServer>["fetchToken"]) {
  const url = new URL(given);
  const user = decodeURIComponent(url.username) || sender;
  Object.assign(url, { username: "", password: "" });
  url.searchParams.delete("requireTLS");
  const provisionCallback = (_user: string, _isRenewal: boolean, take: TakeToken) =>
    void fetchToken().then(({ token, untilRealMs }) => take(null, token, untilRealMs), take);
  return { url: url.href, requireTLS: true, auth: { type: "OAuth2" as const, user, provisionCallback } };
}

const mailboxes = (addresses?: string[]) => addresses?.map((address) => ({ name: "", address }));

function partsOf({ images = [], attachments = [] }: Mail) {
  return [
    ...images.map(({ id, contentType, base64 }) => ({ cid: id, contentType, content: Buffer.from(base64, "base64") })),
    ...attachments.map(({ name, contentType, chunks }) => ({
      filename: name,
      // These types would make the file's bytes part of the mail's own structure.
      contentType: /^\s*(?:multipart|message)\//i.test(contentType) ? "application/octet-stream" : contentType,
      contentDisposition: "attachment" as const,
      content: Readable.from(chunks(), { objectMode: false }),
    })),
  ];
}

export function createMailer({ url, from, limits, fetchToken }: SmtpServer): Mailer {
  const [{ name = "", address = from } = {}] = addressparser(from, { flatten: true });
  const newTransport = () =>
    createTransport({
      ...(fetchToken ? withOAuth(url, address, fetchToken) : { url }),
      // A pool's idle connections would count against a limit that other workers share.
      ...(limits === undefined && { pool: true, maxConnections: POOLED_CONNECTIONS }),
      connectionTimeout: TIMEOUT_MS,
      greetingTimeout: TIMEOUT_MS,
      socketTimeout: TIMEOUT_MS,
    });
  let transport = newTransport();
  // The pool's own line is first come, first served.
  const connections = new FairSlots({ total: limits ? undefined : POOLED_CONNECTIONS });
  return {
    limits,
    /** A repeat has the same Message-ID. */
    async send(mail, scope) {
      const { id, to, cc, replyTo, envelope, senderName, subject, text, html } = mail;
      const release = await connections.acquire(scope);
      try {
        const { rejectedErrors = [] }: SmtpError = await transport.sendMail({
          envelope: { from: address, to: mailboxes(envelope) },
          from: { name: oneLine(senderName ?? name), address },
          to: mailboxes(to),
          cc: mailboxes(cc),
          replyTo: mailboxes(replyTo),
          priority: mail.importance,
          subject: oneLine(subject),
          text,
          html,
          attachments: partsOf(mail),
          messageId: `<${id}@weir>`,
          headers: { "Auto-Submitted": "auto-generated" },
          disableFileAccess: true,
          disableUrlAccess: true,
        });
        return problemsOf({ rejectedErrors });
      } catch (error) {
        // The transport holds the token, and would go on offering a refused one until it expires.
        if (fetchToken && (error as SmtpError).code === "EAUTH") transport = newTransport();
        return problemsOf(error as SmtpError);
      } finally {
        release();
      }
    },
    close: () => transport.close(),
  };
}
