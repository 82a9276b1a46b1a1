import { createTransport } from "nodemailer";
import addressparser from "nodemailer/lib/addressparser";
import { z } from "zod";
import { storedFile } from "../language/file.ts";

export const letter = z.object({
  id: z.string(),
  to: z.array(z.string()),
  cc: z.array(z.string()).optional(),
  bcc: z.array(z.string()).optional(),
  replyTo: z.array(z.string()).optional(),
  /** Shown beside the sender's address. */
  senderName: z.string().optional(),
  subject: z.string(),
  text: z.string(),
  html: z.string().optional(),
  attachments: z.array(storedFile).optional(),
  /** Small pictures that `html` shows as `cid:ID`. */
  images: z.array(z.object({ id: z.string(), contentType: z.string(), base64: z.string() })).optional(),
});
export type Letter = z.infer<typeof letter>;

/** Everybody who gets a copy. */
export const recipientsOf = ({ to, cc = [], bcc = [] }: Pick<Letter, "to" | "cc" | "bcc">) => [...to, ...cc, ...bcc];

/** A letter on its way. The headers name all its recipients, but only those in `envelope` get this copy. */
export interface Mail extends Letter {
  envelope: string[];
}

/** What went wrong, if anything: for some recipients, or without `to` for all. */
export type Posted = { isFinal: boolean; detail: string; to?: string[] }[];

interface SmtpError {
  code?: string;
  command?: string;
  responseCode?: number;
  recipient?: string;
  rejectedErrors?: SmtpError[];
}

/** A refusal of the login or the sender is the operator's to mend, and the mail waits for that. */
function problemsOf({ code, command, responseCode = 0, recipient, rejectedErrors }: SmtpError): Posted {
  const isFinal = responseCode >= 500 && (command === "RCPT TO" || command === "DATA");
  return (
    rejectedErrors?.flatMap(problemsOf) ?? [
      { isFinal, detail: `${code} ${responseCode || ""}`.trim(), to: recipient ? [recipient] : undefined },
    ]
  );
}

export interface Mailer {
  send(mail: Mail): Promise<Posted>;
  close(): void;
}

const TIMEOUT_MS = 20_000;

const oneLine = (text: string) => text.replaceAll(/[\p{Cc}\u2028\u2029]+/gu, " ");
const mailboxes = (addresses?: string[]) => addresses?.map((address) => ({ name: "", address }));

export function createMailer(url: string, from: string): Mailer {
  const [{ name = "", address = from } = {}] = addressparser(from, { flatten: true });
  const transport = createTransport({
    url,
    pool: true,
    connectionTimeout: TIMEOUT_MS,
    greetingTimeout: TIMEOUT_MS,
    socketTimeout: TIMEOUT_MS,
  });
  return {
    /** A repeat has the same Message-ID. */
    async send({ id, to, cc, replyTo, envelope, senderName, subject, text, html, images }) {
      try {
        const { rejectedErrors = [] }: SmtpError = await transport.sendMail({
          envelope: { from: address, to: envelope },
          from: { name: oneLine(senderName ?? name), address },
          to: mailboxes(to),
          cc: mailboxes(cc),
          replyTo: mailboxes(replyTo),
          subject: oneLine(subject),
          text,
          html,
          attachments: images?.map(({ id, contentType, base64 }) => ({
            cid: id,
            contentType,
            content: Buffer.from(base64, "base64"),
          })),
          messageId: `<${id}@weir>`,
          headers: { "Auto-Submitted": "auto-generated" },
          disableFileAccess: true,
          disableUrlAccess: true,
        });
        return problemsOf({ rejectedErrors });
      } catch (error) {
        return problemsOf(error as SmtpError);
      }
    },
    close: () => transport.close(),
  };
}
