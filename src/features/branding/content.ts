// What one of Weir's own mails says. Its text part and its HTML part are both made from this.
import type { MailKind } from "./wording.ts";

export interface Link {
  label: string;
  url: string;
}

/** One of a list, such as an answer or an alert. */
export interface Entry {
  title: string;
  text?: string;
  links?: readonly Link[];
}

/** Everything is plain text, except `details.html`. */
export interface Content {
  kind: MailKind;
  /** For the placeholders of the subject and the message. */
  values: Record<string, string | undefined>;
  heading: string;
  /** Where the mail leads. It is the first URL of the text part, which is where programs look for it. */
  link?: Link;
  description?: string;
  facts?: readonly { label: string; value: string }[];
  details?: { html: string; text: string };
  /** A link to what the request is about. */
  item?: Link;
  list?: { heading?: string; entries: readonly Entry[]; linksLabel?: string; leftOut: number };
  /** The first stands out. Without any, `link` is the button. */
  buttons?: readonly Link[];
  /** Small print below the buttons. */
  notes?: readonly string[];
}
