import { createTransport } from "nodemailer";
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
  send(letter: Letter): Promise<Posted>;
  close(): void;
}

const TIMEOUT_MS = 20_000;

export function createMailer(url: string, from: string): Mailer {
  const transport = createTransport({
    url,
    pool: true,
    connectionTimeout: TIMEOUT_MS,
    greetingTimeout: TIMEOUT_MS,
    socketTimeout: TIMEOUT_MS,
  });
  return {
    /** Plain text only, so that nothing a tenant writes can be markup. A repeat has the same Message-ID. */
    async send({ id, to, subject, text }) {
      try {
        const { rejectedErrors = [] }: SmtpError = await transport.sendMail({
          from,
          to: to.map((address) => ({ name: "", address })),
          subject: subject.replaceAll(/[\p{Cc}\u2028\u2029]+/gu, " "),
          text,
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
