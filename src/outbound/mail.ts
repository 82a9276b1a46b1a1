// A mail, and what Weir asks of whatever sends it.
import { z } from "zod";
import type { StoredFile } from "../language/file.ts";
import { storedFile } from "../language/file.ts";

export const letter = z.object({
  id: z.string(),
  to: z.array(z.string()),
  cc: z.array(z.string()).optional(),
  bcc: z.array(z.string()).optional(),
  replyTo: z.array(z.string()).optional(),
  /** Shown beside the sender's address. */
  senderName: z.string().optional(),
  importance: z.enum(["low", "normal", "high"]).optional(),
  subject: z.string(),
  text: z.string(),
  html: z.string().optional(),
  attachments: z.array(storedFile).optional(),
  /** It only says that an answer is no longer needed. A workflow's test lists these apart from other mail. */
  isNotice: z.boolean().optional(),
  /** Small pictures that `html` shows as `cid:ID`. */
  images: z.array(z.object({ id: z.string(), contentType: z.string(), base64: z.string() })).optional(),
});
export type Letter = z.infer<typeof letter>;

/** Everybody who gets a copy. */
export const recipientsOf = ({ to, cc = [], bcc = [] }: Pick<Letter, "to" | "cc" | "bcc">) => [...to, ...cc, ...bcc];

export const oneLine = (text: string) => text.replaceAll(/[\p{Cc}\u2028\u2029]+/gu, " ");

/** A letter on its way. The headers name all its recipients, but only those in `envelope` get this copy. */
export interface Mail extends Letter {
  envelope: string[];
  attachments?: (StoredFile & { chunks(): AsyncIterable<Uint8Array> })[];
}

export interface Problem {
  isFinal: boolean;
  /** Short, and fit for the service's log. */
  detail: string;
  /** What happened and what to change, for the scope's admin. */
  explanation?: string;
  /** Whom it concerns, if not all. */
  to?: string[];
  /** The other side has asked for no attempt before this time. */
  retryAtMs?: number;
}

/** What went wrong, if anything. */
export type Posted = Problem[];

/** What a server allows one sender, on all workers together. */
export interface MailLimits {
  atOnce: number;
  perMinute?: number;
}

export interface Mailer {
  limits?: MailLimits;
  send(mail: Mail, scope: string): Promise<Posted>;
  close(): void;
}
