// What each mail about an approval says.
import { DateTime } from "luxon";
import { type Json, toJson } from "../../../base/json.ts";
import type { Branding } from "../../branding/branding.ts";
import type { Content } from "../../branding/content.ts";
import type { Words } from "../../branding/wording.ts";
import { type Approval, choiceOf } from "../approval.ts";
import { withOutcome } from "../links.ts";
import { renderMarkdown } from "../markdown.ts";
import type { Invitation } from "./about.ts";

// Mail programs cut off a large mail, and its buttons with it. The page has everything.
const MAX_DETAILS_CHARACTERS = 8000;
const MAX_VALUE_CHARACTERS = 1000;
const MAX_ANSWERS = 50;

export interface Addressed {
  approval: Approval;
  branding: Branding;
  recipient: string;
}

/** At the end of a line if there is one near, and never within a character. */
function shortened(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  const lineEnd = text.lastIndexOf("\n", maxLength);
  return `${text.slice(0, lineEnd > maxLength / 2 ? lineEnd + 1 : maxLength).replace(/[\ud800-\udbff]$/, "")}…`;
}

function shownValue(words: Words, value: Json): string {
  if (typeof value === "boolean") return value ? words.yes : words.no;
  if (Array.isArray(value)) return value.map((each) => shownValue(words, each)).join(", ");
  return typeof value === "string" ? value : value === null ? "" : toJson(value);
}

function outcomeLabel({ approval, branding: { words } }: Addressed, name: string): string {
  const { label } = choiceOf(approval, name);
  if (label !== undefined) return label;
  if (name === "approve" || name === "reject" || name === "done") return words[name];
  return name.replace(/^./u, (first) => first.toUpperCase());
}

function shownTime(atMs: number, zone: string, locale?: string): string {
  const time = DateTime.fromMillis(atMs, { zone, locale: locale ?? "en" });
  const text = locale ? time.toLocaleString(DateTime.DATETIME_MED_WITH_WEEKDAY) : time.toFormat("yyyy-MM-dd HH:mm");
  return `${text} ${zone}`;
}

const fact = (label: string, value: string | undefined) => (value === undefined ? [] : [{ label, value }]);

const fieldFacts = ({ approval, branding }: Addressed) =>
  (approval.fields ?? []).map(({ label, value }) => ({
    label,
    value: shortened(shownValue(branding.words, value), MAX_VALUE_CHARACTERS),
  }));

/** What every mail has, so that its reader knows which request is meant. */
function common({ approval, branding, recipient }: Addressed, values: Content["values"]) {
  const { title, workflow, requester, description, link } = approval;
  return {
    values: { title, workflow, requester, recipient, ...values },
    heading: title,
    description,
    item: link && { label: link.label ?? branding.words.link, url: link.url },
  };
}

const TASK_KINDS = { asked: "taskAsked", reminded: "taskReminded", escalated: "taskEscalated" } as const;

export function invitationContent(
  addressed: Addressed,
  { why, seat, url, timeZone }: Pick<Invitation, "why" | "seat"> & { url: string; timeZone: string },
): Content {
  const { approval, branding, recipient } = addressed;
  const { kind, dueAtMs, requester, files, details, outcomes } = approval;
  const { words, language } = branding;
  const due = dueAtMs === undefined ? undefined : shownTime(dueAtMs, timeZone, language);
  const absent = seat === recipient ? undefined : seat;
  const text = details && shortened(details, MAX_DETAILS_CHARACTERS);
  return {
    kind: kind === "task" ? TASK_KINDS[why] : why,
    ...common(addressed, { due, for: absent }),
    link: { label: words.open, url },
    facts: [
      ...fact(words.for, absent),
      ...fact(words.requester, requester),
      ...fact(words.due, due),
      ...fieldFacts(addressed),
      ...fact(words.files, files?.map(({ name }) => name).join("\n")),
    ],
    details: text ? { text, html: renderMarkdown(text) } : undefined,
    buttons: outcomes.map((name) => ({ label: outcomeLabel(addressed, name), url: withOutcome(url, name) })),
    notes: [words.confirm, words.warning],
  };
}

function ending(addressed: Addressed) {
  const { status, outcome: name, decisions } = addressed.approval;
  const { words } = addressed.branding;
  const outcome = name === undefined ? undefined : outcomeLabel(addressed, name);
  const lapse = status === "expired" || status === "cancelled" ? words[status] : undefined;
  return {
    outcome,
    by: status === "decided" ? decisions.at(-1)?.by : undefined,
    result: [lapse, outcome].filter(Boolean).join(": "),
  };
}

/** It has no personal link, since there is nothing left to answer. */
export function closingContent(addressed: Addressed): Content {
  const { kind, status, requester } = addressed.approval;
  const { words } = addressed.branding;
  const values = ending(addressed);
  const settled = kind === "task" ? "done" : "decided";
  return {
    kind: status === "expired" || status === "cancelled" ? status : settled,
    ...common(addressed, values),
    facts: [...fact(words.result, values.result), ...fact(words.requester, requester), ...fieldFacts(addressed)],
  };
}

export function reliefContent(addressed: Addressed): Content {
  const { approval, branding } = addressed;
  return { kind: "reassigned", ...common(addressed, {}), facts: fact(branding.words.requester, approval.requester) };
}

/** Of very many answers it shows the last, which are those that settled it. */
export function resultContent(addressed: Addressed): Content {
  const { decisions } = addressed.approval;
  const { words } = addressed.branding;
  const values = ending(addressed);
  const entries = decisions.slice(-MAX_ANSWERS).map(({ by, for: seat, outcome, comment }) => ({
    title: `${seat === undefined ? by : `${by} ${words.answeredFor} ${seat}`}: ${outcomeLabel(addressed, outcome)}`,
    text: comment,
  }));
  return {
    kind: "result",
    ...common(addressed, values),
    facts: [...fact(words.result, values.result), ...fieldFacts(addressed)],
    list:
      entries.length > 0 ? { heading: words.answers, entries, leftOut: decisions.length - entries.length } : undefined,
  };
}
