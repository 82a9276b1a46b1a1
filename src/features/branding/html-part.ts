// Mail programs ignore style sheets, flexbox and most else, so this is tables and inline styles. `html` escapes all
// that is put into it.
import { html, raw } from "hono/html";
import type { Branding } from "./branding.ts";
import type { Content, Entry, Link } from "./content.ts";

export const LOGO_ID = "logo@weir";

const FONT = "font-family:-apple-system,'Segoe UI',Roboto,Helvetica,Arial,sans-serif";
const TEXT = `${FONT};font-size:16px;line-height:24px;color:#1f2933;overflow-wrap:anywhere;word-break:break-word`;
const SMALL = `${FONT};font-size:13px;line-height:20px;color:#59636e`;
const RULE = "1px solid #e1e5ea";
/** Not the scope's colour, which may be too pale to read as text. */
const LINK = "color:#1763a6;text-decoration:underline";
const LAYOUT = raw('role="presentation" cellpadding="0" cellspacing="0" border="0"');

const HEADING = "margin:20px 0 8px;font-size:17px;line-height:24px";
const CELL = `padding:6px 8px;border:${RULE};font-size:14px;line-height:20px`;
const STYLE_OF_TAG: Record<string, string> = {
  ...Object.fromEntries(["h2", "h3", "h4", "h5", "h6"].map((tag) => [tag, HEADING])),
  p: "margin:0 0 12px",
  a: LINK,
  ul: "margin:0 0 12px;padding-left:24px",
  ol: "margin:0 0 12px;padding-left:24px",
  table: "margin:0 0 12px;border-collapse:collapse",
  th: `${CELL};background:#f3f5f7`,
  td: CELL,
  blockquote: "margin:0 0 12px;padding-left:12px;border-left:3px solid #c9d0d8",
  pre: "margin:0 0 12px;padding:12px;background:#f3f5f7;font-size:14px;white-space:pre-wrap",
};

/** The text between the tags is escaped already, so each `<` starts a tag. */
const styled = (details: string) =>
  raw(
    details
      .replaceAll("<th>", '<th align="left">')
      .replaceAll(/<(\w+)/g, (start, tag) => (STYLE_OF_TAG[tag] ? `${start} style="${STYLE_OF_TAG[tag]}"` : start)),
  );

/** Outlook does not know `white-space`. */
const lines = (text: string) => text.split(/\r\n?|\n/).map((line, index) => html`${index > 0 && raw("<br>")}${line}`);

const anchor = ({ label, url }: Link) => html`<a href="${url}" style="${LINK}">${label}</a>`;

const paragraph = (content: unknown, style = "") => html`<p style="margin:0 0 16px;${style}">${content}</p>\n`;

function factTable(facts: NonNullable<Content["facts"]>) {
  const cell = `border-top:${RULE};font-size:15px;line-height:22px`;
  const rows = facts.map(
    ({ label, value }) =>
      html`<tr><th scope="row" align="left" valign="top" width="36%" style="${cell};padding:8px 12px 8px 0;font-weight:400;color:#59636e">${label}</th><td valign="top" style="${cell};padding:8px 0">${lines(value)}</td></tr>\n`,
  );
  return html`<table width="100%" cellpadding="0" cellspacing="0" border="0" style="${TEXT};margin:0 0 20px;border-bottom:${RULE};table-layout:fixed">${rows}</table>\n`;
}

function entryRow({ title, text, links = [] }: Entry, linksLabel?: string) {
  const anchors = links.map((link, index) => html`${index > 0 && ", "}${anchor(link)}`);
  return html`<tr><td style="padding:12px 0;border-top:${RULE}"><strong>${title}</strong>${text && html`<br>${lines(text)}`}${anchors.length > 0 && html`<br><span style="font-size:14px">${linksLabel}: ${anchors}</span>`}</td></tr>\n`;
}

function entryList({ words }: Branding, { heading, entries, linksLabel, leftOut }: NonNullable<Content["list"]>) {
  const all = leftOut > 0 ? [...entries, { title: `+ ${leftOut} ${words.more}` }] : entries;
  return html`${heading && html`<h2 style="${HEADING}">${heading}</h2>`}<table ${LAYOUT} width="100%" style="${TEXT};margin:0 0 12px;table-layout:fixed">${all.map((entry) => entryRow(entry, linksLabel))}</table>\n`;
}

/** Each is a table of its own, so that they wrap on a phone, and keep their padding in Outlook. */
function button({ color, textOnColor }: Branding, { label, url }: Link, isMain: boolean) {
  const [fill, edge, ink] = isMain ? [color, color, textOnColor] : ["#ffffff", "#7b8794", "#1f2933"];
  return html`<table ${LAYOUT} align="left"><tr><td style="padding:0 12px 12px 0"><table ${LAYOUT}><tr><td align="center" bgcolor="${fill}" style="border:1px solid ${edge};border-radius:6px;mso-padding-alt:11px 24px"><a href="${url}" style="${TEXT};display:block;padding:11px 24px;font-weight:600;color:${ink};text-decoration:none">${label}</a></td></tr></table></td></tr></table>\n`;
}

function actions(branding: Branding, { link, buttons = [], notes = [] }: Content) {
  const shown = buttons.length > 0 ? buttons : link ? [link] : [];
  if (shown.length === 0) return "";
  return html`<table ${LAYOUT} width="100%"><tr><td style="padding-top:8px">${shown.map((each, index) => button(branding, each, index === 0))}</td></tr></table>
${link && buttons.length > 0 && paragraph(anchor(link), TEXT)}${notes.length > 0 && paragraph(notes.join(" "), SMALL)}`;
}

function masthead({ name, logo }: Branding) {
  // The name stands beside the logo, so the picture has nothing to add for a screen reader.
  const picture =
    logo &&
    html`<td style="padding-right:12px"><img src="cid:${LOGO_ID}" alt="" height="40" style="display:block;height:40px;max-width:180px;object-fit:contain;border:0"></td>`;
  return html`<table ${LAYOUT}><tr>${picture}<td style="${TEXT};font-size:18px;font-weight:600">${name}</td></tr></table>`;
}

export function htmlPart(branding: Branding, content: Content, subject: string, message: string): string {
  const { name, color, language = "en", words } = branding;
  const { heading, description, facts = [], details, item, list } = content;
  const body = [
    paragraph(lines(message), "color:#3e4c59"),
    html`<h1 style="margin:0 0 16px;font-size:22px;line-height:30px;font-weight:700">${heading}</h1>\n`,
    description && paragraph(lines(description)),
    facts.length > 0 && factTable(facts),
    details && html`<div style="margin:0 0 16px">${styled(details.html)}</div>\n`,
    item && paragraph(anchor(item)),
    list && entryList(branding, list),
    actions(branding, content),
  ];
  // Outlook does not know `max-width`, and is the only one to read the comments.
  return String(html`<!doctype html>
<html lang="${language}">
<head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1"><meta name="color-scheme" content="light"><title>${subject}</title></head>
<body style="margin:0;padding:0;background:#f3f5f7">
<table ${LAYOUT} width="100%" bgcolor="#f3f5f7"><tr><td align="center" style="padding:24px 8px">
<!--[if mso]><table ${LAYOUT} width="600"><tr><td><![endif]-->
<table ${LAYOUT} width="100%" style="max-width:600px;table-layout:fixed">
<tr><td bgcolor="#ffffff" align="left" style="padding:18px 24px;border:${RULE};border-top:4px solid ${color}">${masthead(branding)}</td></tr>
<tr><td bgcolor="#ffffff" align="left" dir="auto" style="${TEXT};padding:24px 24px 12px;border:${RULE};border-top:0">
${body}</td></tr>
<tr><td align="center" style="${SMALL};padding:16px 24px">${words.footer} ${name}</td></tr>
</table>
<!--[if mso]></td></tr></table><![endif]-->
</td></tr></table>
</body>
</html>`);
}
