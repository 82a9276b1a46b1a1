// The words of Weir's own mails, and the templates by which a scope changes them.
import Mustache from "mustache";
import { z } from "zod";

const OF_REQUEST = ["name", "title", "workflow", "requester", "recipient"] as const;
const OF_OPEN = [...OF_REQUEST, "for", "due"] as const;
const OF_CLOSED = [...OF_REQUEST, "outcome", "by"] as const;

const mail = (subject: string, message: string, placeholders: readonly string[]) => ({
  subject,
  message,
  placeholders,
});

/** Programs sort mail by these subjects, so their beginnings must not change. */
const MAILS = {
  asked: mail("Approval needed: {{title}}", "Your answer is needed.", OF_OPEN),
  reminded: mail("Reminder: {{title}}", "This is still waiting for your answer.", OF_OPEN),
  escalated: mail("Escalated to you: {{title}}", "This was not settled in time. Your answer will settle it.", OF_OPEN),
  taskAsked: mail("Task for you: {{title}}", "You are asked to do this.", OF_OPEN),
  taskReminded: mail("Reminder: {{title}}", "This is still waiting to be done.", OF_OPEN),
  taskEscalated: mail("Escalated to you: {{title}}", "This was not done in time, so it has come to you.", OF_OPEN),
  decided: mail("Decided: {{title}}", "This has been decided. Your answer is no longer needed.", OF_CLOSED),
  done: mail("Done: {{title}}", "{{by}} has done this. There is nothing left for you to do.", OF_CLOSED),
  expired: mail("Expired: {{title}}", "This has expired. There is nothing left for you to do.", OF_CLOSED),
  cancelled: mail("Cancelled: {{title}}", "This has been cancelled. There is nothing left for you to do.", OF_REQUEST),
  reassigned: mail(
    "Reassigned: {{title}}",
    "This has been given to someone else. There is nothing left for you to do.",
    OF_REQUEST,
  ),
  result: mail("Result: {{title}} ({{result}})", "Your request has been closed.", [...OF_CLOSED, "result"]),
  alert: mail("Weir, {{scope}}: {{summary}}", "This needs your attention.", ["name", "scope", "summary", "count"]),
};
export type MailKind = keyof typeof MAILS;
export const mailKind = z.enum(Object.keys(MAILS) as [MailKind, ...MailKind[]]);

export const WORDS = {
  due: "Due",
  requester: "Requested by",
  for: "You are asked in place of",
  files: "Files",
  link: "View the item",
  open: "Open the request",
  confirm: "A button opens a page where you confirm your answer.",
  warning: "The link is yours alone, and anyone who has it can answer as you.",
  approve: "Approve",
  reject: "Reject",
  done: "Done",
  yes: "Yes",
  no: "No",
  result: "Result",
  expired: "Expired",
  cancelled: "Cancelled",
  answers: "Answers",
  answeredFor: "for",
  more: "more",
  alerts: "Alerts for",
  examples: "Such as",
  console: "Open in the console",
  footer: "This mail was sent automatically by",
};
export type Words = typeof WORDS;

const tagsIn = (spans: Mustache.TemplateSpans): string[] =>
  spans.flatMap(([type, name, , , inner]) => {
    if (type === "text" || type === "!" || type === "=") return [];
    return [type === ">" ? `>${name}` : name, ...(Array.isArray(inner) ? tagsIn(inner as Mustache.TemplateSpans) : [])];
  });

// Mustache would otherwise keep every template of every scope for good.
Mustache.templateCache = undefined;

function mistakeIn(text: string, placeholders: readonly string[]): string | undefined {
  try {
    const unknown = tagsIn(Mustache.parse(text)).find((name) => !placeholders.includes(name));
    if (unknown === undefined) return undefined;
    return `This mail has no placeholder {{${unknown}}}. It has ${placeholders.map((name) => `{{${name}}}`).join(", ")}.`;
  } catch (error) {
    return `This is not a well-formed template: ${(error as Error).message}.`;
  }
}

const template = (maxLength: number, placeholders: readonly string[]) =>
  z
    .string()
    .trim()
    .min(1)
    .max(maxLength, { abort: true })
    .superRefine((text, context) => {
      const message = mistakeIn(text, placeholders);
      if (message) context.addIssue({ code: "custom", message });
    });

function mailWording(kind: MailKind) {
  const { placeholders } = MAILS[kind];
  return z.strictObject({ subject: template(200, placeholders), message: template(2000, placeholders) }).partial();
}

const eachOf = <Key extends string, Schema extends z.ZodType>(keys: readonly Key[], schemaOf: (key: Key) => Schema) =>
  z.strictObject(Object.fromEntries(keys.map((key) => [key, schemaOf(key)])) as Record<Key, Schema>).partial();

export const ownMails = eachOf(mailKind.options, mailWording);
export const ownWords = eachOf(Object.keys(WORDS) as (keyof Words)[], () => z.string().trim().min(1).max(300));

/** Gives plain text. Whoever puts it into HTML escapes all of it, so neither a template nor a value can be markup. */
export function worded(own: z.infer<typeof ownMails>, kind: MailKind, values: Record<string, string | undefined>) {
  const fill = (part: "subject" | "message") =>
    Mustache.render(own[kind]?.[part] ?? MAILS[kind][part], values, {}, { escape: String });
  return { subject: fill("subject"), message: fill("message") };
}
