import type { Letter } from "../../outbound/mail.ts";
import type { Branding } from "./branding.ts";
import type { Content } from "./content.ts";
import { htmlPart, LOGO_ID } from "./html-part.ts";
import { textPart } from "./text-part.ts";
import { worded } from "./wording.ts";

/** One of Weir's own mails, in the scope's look and words. */
export function brandedLetter(branding: Branding, to: string[], content: Content) {
  const { name, logo, mails } = branding;
  const { subject, message } = worded(mails, content.kind, { name, ...content.values });
  return {
    to,
    senderName: name,
    subject,
    text: textPart(branding, content, message),
    html: htmlPart(branding, content, subject, message),
    images: logo && [{ id: LOGO_ID, ...logo }],
  } satisfies Omit<Letter, "id">;
}
