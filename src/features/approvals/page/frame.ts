// What every page behind a personal link has around it. There is no script, and `html` escapes all that is put in.
import { createHash } from "node:crypto";
import { html, raw } from "hono/html";
import { Outgoing } from "../../../http/exchange.ts";
import type { Branding } from "../../branding/branding.ts";
import { dataUrlOf } from "../../branding/logo.ts";

const STYLE = `
:root { color-scheme: light dark; font: 1rem/1.5 system-ui, sans-serif;
  --page: #f3f5f8; --card: #fff; --text: #1b2430; --quiet: #515e6d; --line: #d9dfe6; --edge: #778493;
  --link: #14599a; --good: #17683a; --bad: #b12a17; }
@media (prefers-color-scheme: dark) { :root {
  --page: #11161c; --card: #1a222b; --text: #e8edf2; --quiet: #a6b3c1; --line: #34404d; --edge: #8492a1;
  --link: #7dbcf5; --good: #6fd79a; --bad: #ff9a8b; } }
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--text); overflow-wrap: anywhere; }
header { border-top: .3rem solid var(--brand, var(--link)); border-bottom: 1px solid var(--line); background: var(--card); }
header div, main, footer { max-width: 44rem; margin: 0 auto; padding: .85rem clamp(.6rem, 3vw, 1rem); }
header div { display: flex; gap: .75rem; align-items: center; font-weight: 600; }
header img { max-width: 45%; max-height: 2.5rem; border-radius: .2rem; background: #fff; }
footer { padding-top: 0; font-size: .875rem; color: var(--quiet); }
.card { margin: .5rem 0 1rem; padding: clamp(.9rem, 4vw, 1.75rem); border: 1px solid var(--line); border-radius: .6rem; background: var(--card); }
.card > :first-child, .notice > :first-child { margin-top: 0; }
.card > :last-child, .notice > :last-child { margin-bottom: 0; }
h1 { margin: 0 0 .75rem; font-size: clamp(1.3rem, 5vw, 1.65rem); line-height: 1.25; }
h2 { margin: 1.5rem 0 .5rem; font-size: 1.15rem; }
h3, h4, h5, h6 { margin: 1.25rem 0 .4rem; font-size: 1rem; }
p { margin: .6rem 0; }
a { color: var(--link); }
:focus-visible { outline: 3px solid var(--link); outline-offset: 2px; }
.kind { margin-bottom: .25rem; font-size: .8rem; font-weight: 600; letter-spacing: .04em; text-transform: uppercase; color: var(--quiet); }
.quiet, .hint { color: var(--quiet); font-weight: 400; }
.hint { margin: 0 0 .3rem; font-size: .9rem; }
.text { white-space: pre-wrap; }
.facts { display: flex; flex-wrap: wrap; gap: .4rem 2rem; margin: 0 0 1rem; }
.facts dt { font-size: .85rem; color: var(--quiet); }
.facts dd { margin: 0; }
table { width: 100%; margin: 1rem 0; border-collapse: collapse; }
th, td { padding: .5rem .75rem .5rem 0; border-bottom: 1px solid var(--line); vertical-align: top; }
th:not([align]) { text-align: left; }
.pairs { table-layout: fixed; border-top: 1px solid var(--line); }
.pairs th { width: 38%; font-weight: 400; color: var(--quiet); }
.scroll { overflow-x: auto; overflow-wrap: normal; }
pre { padding: .75rem; border-radius: .3rem; background: var(--page); white-space: pre-wrap; }
blockquote { margin: .75rem 0; padding-left: 1rem; border-left: .2rem solid var(--line); }
.files, .earlier { margin: .5rem 0; padding: 0; list-style: none; }
.files li { padding: .25rem 0; }
.earlier > li + li { margin-top: 1rem; padding-top: .5rem; border-top: 1px solid var(--line); }
.earlier table { margin: .5rem 0; }
.notice { margin: 1rem 0; padding: .75rem 1rem; border-left: .3rem solid var(--tone, var(--link)); border-radius: .25rem; background: var(--page); }
.notice ul { margin: .25rem 0; padding-left: 1.1rem; }
.notice li { padding: .15rem 0; }
.good { --tone: var(--good); }
.bad { --tone: var(--bad); }
.bad a, .error { color: var(--bad); }
.error { margin: 0 0 .3rem; font-weight: 600; }
.field { min-width: 0; margin: 1.1rem 0 0; padding: 0; border: 0; }
.group { padding: 0 .75rem .9rem; border: 1px solid var(--line); border-radius: .4rem; }
.group > legend { padding: 0 .3rem; }
label, legend { display: block; margin-bottom: .2rem; padding: 0; font-weight: 600; }
input, select, textarea, button { font: inherit; color: inherit; }
input, select, textarea { width: 100%; min-height: 2.75rem; padding: .5rem .6rem; border: 1px solid var(--edge); border-radius: .35rem; background: var(--card); }
textarea { display: block; resize: vertical; }
input[readonly] { background: var(--page); }
[aria-invalid] { border: 2px solid var(--bad); }
.tick { display: flex; gap: .6rem; margin: 0; padding: .35rem 0; }
fieldset:not(.group) .tick { font-weight: 400; }
.tick input { flex: none; width: 1.5rem; height: 1.5rem; min-height: 0; margin: 0; }
.actions { display: flex; flex-wrap: wrap; gap: .75rem; margin-top: 1.5rem; }
button { min-height: 2.75rem; padding: .4rem 1.25rem; border: 1px solid var(--edge); border-radius: .4rem; background: var(--card); font-weight: 600; cursor: pointer; }
button:hover { box-shadow: 0 0 0 1px var(--edge); }
.actions button { flex: 1 1 10rem; min-height: 3rem; }
.group > button { margin-top: .9rem; }
button.primary { background: var(--brand); color: var(--on-brand); }`;

export type Look = Pick<Branding, "name" | "logo" | "color" | "textOnColor">;

/** A link that is not valid names no scope, so its page has no `look`. */
export function page(status: number, title: string, content: unknown, look?: Look): Outgoing {
  const style = look ? `${STYLE}\n:root { --brand: ${look.color}; --on-brand: ${look.textOnColor}; }` : STYLE;
  const styleHash = createHash("sha256").update(style).digest("base64");
  const logo = look?.logo && html`<img src="${dataUrlOf(look.logo)}" alt="">`;
  const document = html`<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1"><title>${title}</title><style>${raw(style)}</style></head>
<body>${look && html`<header><div>${logo}<span>${look.name}</span></div></header>`}
<main>${content}</main>
${look && html`<footer>This link is yours alone. Anyone who has it can act as you.</footer>`}</body>
</html>`;
  const headers = {
    "content-type": "text/html; charset=utf-8",
    "content-security-policy": `default-src 'none'; style-src 'sha256-${styleHash}'; img-src data:; form-action 'self'; frame-ancestors 'none'; base-uri 'none'`,
    "referrer-policy": "no-referrer",
    "x-robots-tag": "noindex",
  };
  return new Outgoing(status, headers, String(document));
}

export const notice = (message: unknown, tone: "" | "good" = "") =>
  html`<div role="status" class="notice ${tone}">${message}</div>`;

export const messagePage = (status: number, title: string, message: string, look?: Look) =>
  page(status, title, html`<div class="card"><h1>${title}</h1>${notice(message)}</div>`, look);
