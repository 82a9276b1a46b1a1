// The parts of the page that are only read: what is asked, and what others have answered.
import { html, raw } from "hono/html";
import { DateTime } from "luxon";
import { isoTime } from "../../../base/time.ts";
import type { StoredFile } from "../../../language/file.ts";
import type { Decision } from "../approval.ts";
import { inWords, sizeInWords } from "../forms/display.ts";
import { demandsOf } from "../forms/outcomes.ts";
import { labelledData } from "../forms/values.ts";
import { holders } from "../holders.ts";
import { renderMarkdown } from "../markdown.ts";
import { outcomeLabel, type Visit } from "./visit.ts";

const MAX_ANSWERS_SHOWN = 20;

function time({ timeZone }: Visit, atMs: number) {
  const text = DateTime.fromMillis(atMs, { zone: timeZone, locale: "en" }).toFormat("d LLL yyyy, HH:mm");
  return html`<time datetime="${isoTime(atMs)}">${text} (${timeZone})</time>`;
}

function pairs(rows: readonly (readonly [string, string])[]) {
  const cells = rows.map(([label, text]) => html`<tr><th scope="row">${label}</th><td class="text">${text}</td></tr>`);
  return rows.length > 0 && html`<table class="pairs">${cells}</table>`;
}

function fileList({ path }: Visit, files: readonly StoredFile[] = []) {
  const items = files.map(
    ({ id, name, size }) =>
      html`<li><a href="${path}/files/${id}">${name}</a> <span class="quiet">${sizeInWords(size)}</span></li>`,
  );
  return files.length > 0 && html`<ul class="files">${items}</ul>`;
}

function resultOf(visit: Visit): string | undefined {
  const { status, outcome } = visit.approval;
  const label = outcome && outcomeLabel(visit, outcome);
  const expired = label ? `Expired, and counts as: ${label}` : "Expired";
  return { open: undefined, decided: label, expired, cancelled: "Cancelled" }[status];
}

function facts(visit: Visit) {
  const { requester, dueAtMs, closedAtMs, status } = visit.approval;
  const all = {
    Result: resultOf(visit),
    Closed: closedAtMs && time(visit, closedAtMs),
    "Requested by": requester,
    Due: status === "open" && dueAtMs && time(visit, dueAtMs),
  };
  const known = Object.entries(all).filter(([, value]) => value);
  const items = known.map(([name, value]) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`);
  return known.length > 0 && html`<dl class="facts">${items}</dl>`;
}

/** The people who are awaited but may not know it. The page names them, so that its reader can tell them. */
function unreached({ approval, delegates }: Visit) {
  const awaited = new Set(holders(approval, delegates).values());
  const addresses = (approval.undelivered ?? []).flatMap(({ to }) => (awaited.has(to) ? to : []));
  return (
    addresses.length > 0 && html`<p class="notice">The mail to ${addresses.join(", ")} could not be delivered.</p>`
  );
}

export function requestCard(visit: Visit, news?: unknown) {
  const { kind, title, description, details, fields = [], link, files = [] } = visit.approval;
  return html`<div class="card">
<p class="kind">${kind === "task" ? "Task" : "Approval"}</p>
<h1>${title}</h1>
${news}
${facts(visit)}
${unreached(visit)}
${description && html`<p class="text">${description}</p>`}
${pairs(fields.map(({ label, value }) => [label, inWords(value)]))}
${details && raw(renderMarkdown(details))}
${link && html`<p><a href="${link.url}">${link.label ?? visit.branding.words.link}</a></p>`}
${files.length > 0 && html`<h2>Files</h2>${fileList(visit, files)}`}
</div>`;
}

function earlierAnswer(visit: Visit, { by, for: seat, outcome, comment, data, files, at }: Decision) {
  return html`<li>
<p><b>${outcomeLabel(visit, outcome)}</b>: ${by}${seat && ` for ${seat}`}<br><span class="hint">${time(visit, Date.parse(at))}</span></p>
${comment && html`<p class="text">${comment}</p>`}
${pairs(labelledData(demandsOf(visit.approval, outcome).form, data))}
${fileList(visit, files)}
</li>`;
}

export function answersCard(visit: Visit) {
  const { decisions, status } = visit.approval;
  if (decisions.length === 0) return "";
  const latest = decisions.slice(-MAX_ANSWERS_SHOWN);
  return html`<div class="card">
<h2>${status === "open" ? "Answers so far" : "Answers"}</h2>
${latest.length < decisions.length && html`<p class="hint">The latest ${latest.length} of ${decisions.length}.</p>`}
<ol class="earlier">${latest.map((decision) => earlierAnswer(visit, decision))}</ol>
</div>`;
}
