// What mails and calendar events have in common.
import { z } from "zod";
import { address, isAddress } from "../../../features/mail/arguments.ts";

/** Exchange Online's default limit for one message. */
export const MAX_RECIPIENTS = 500;
export const MAX_SUBJECT = 255;

const split = (text: string) => text.split(/[;,]/).flatMap((each) => each.trim() || []);

/** One address, several in one text as Outlook writes them, or a list. */
export const addresses = z
  .union([
    z
      .string()
      .refine(
        (text) => split(text).every(isAddress),
        "Expected mail addresses such as lead@example.com, with ; between.",
      )
      .transform(split),
    z.array(address).max(MAX_RECIPIENTS),
  ])
  .optional();

export const recipients = (all: string[] = []) => all.map((each) => ({ emailAddress: { address: each } }));

export const content = {
  subject: z.string().max(MAX_SUBJECT).describe("The subject"),
  text: z.string().optional().describe("The body, as plain text"),
  html: z.string().optional().describe("The body, as HTML"),
  safeHtml: z.string().optional().describe("The body, as HTML in which the data that an expression places stays text"),
  importance: z.enum(["low", "normal", "high"]).default("normal").describe("How Outlook marks it"),
};
type Content = z.output<z.ZodObject<typeof content>>;

export const hasOneBody = ({ text, html, safeHtml }: Content) =>
  [text, html, safeHtml].filter((body) => body !== undefined).length <= 1;
export const ONE_BODY = "Give `text` or `html`, and not both. `safeHtml` takes the place of `html`.";

export const graphContent = ({ subject, text = "", safeHtml, html = safeHtml, importance }: Content) => ({
  subject,
  importance,
  body: html === undefined ? { contentType: "text", content: text } : { contentType: "html", content: html },
});
