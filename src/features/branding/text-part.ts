import type { Branding } from "./branding.ts";
import type { Content, Entry, Link } from "./content.ts";

const spelledOut = ({ label, url }: Link) => `${label}: ${url}`;

const entryLines = ({ title, text, links = [] }: Entry) =>
  [title, ...(text ? [text] : []), ...links.map(spelledOut)].join("\n");

export function textPart({ name, words }: Branding, content: Content, message: string): string {
  const { link, heading, description, facts = [], details, item, list, buttons = [], notes = [] } = content;
  // A scope's own message may hold a URL, or a title that does, and that must not come before the link.
  const opening = /http|:\/\/|www\./i.test(message) ? [link?.url, message] : [message, link?.url];
  return [
    ...opening,
    heading,
    description,
    facts.map(({ label, value }) => `${label}: ${value}`).join("\n"),
    details?.text,
    item && spelledOut(item),
    list?.heading,
    ...(list?.entries ?? []).map(entryLines),
    list?.leftOut && `+ ${list.leftOut} ${words.more}`,
    buttons.map(spelledOut).join("\n"),
    notes.join(" "),
    `${words.footer} ${name}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
