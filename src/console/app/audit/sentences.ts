// A sentence for each action in the audit trail. Any detail can be missing, since earlier releases recorded fewer.

import { objectIn, own } from "../../../base/json.ts";
import { limitsInWords } from "../settings/limits/kinds.ts";
import { capitalised } from "../words/capitalised.ts";
import { counted } from "../words/numbers.ts";
import { dateAndTime, durationInWords } from "../words/time.ts";

type Details = Record<string, unknown>;
type Sentence = (details: Details) => string;

const LIST = new Intl.ListFormat("en");
const listed = (items: unknown) => LIST.format([items ?? []].flat().map(String));

/** A part of a sentence that is left out if there is no value for it. */
const part = (before: string, value: unknown, after = "") => (value ? ` ${before}${value}${after}` : "");
const spaced = (name: string) => name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);

const limitsSet = (limits: unknown) =>
  limitsInWords(objectIn(limits)).map(([label, value]) =>
    value === "Not set" ? `took back the limit "${label}"` : `set "${label}" to ${value}`,
  );

function scopeChange({ id, limits, plan, inherit, variables }: Details): string {
  const names = Array.isArray(variables) ? variables : [];
  const changes = [
    plan !== undefined && (plan === null ? "took the scope off its plan" : `put the scope on the plan ${plan}`),
    ...limitsSet(limits),
    inherit !== undefined && `turned inheritance ${inherit ? "on" : "off"}`,
    names.length > 0 && `changed the variable${names.length > 1 ? "s" : ""} ${listed(names)}`,
  ].filter(Boolean);
  return listed(changes) || `made or saved the scope${part("", id)}`;
}

const FILTERS: Record<string, (value: unknown) => string> = {
  workflow: (name) => `of ${name}`,
  version: (version) => `on version ${version}`,
  subject: (subject) => `about "${subject}"`,
  label: (labels) => `labelled ${listed(labels)}`,
  from: (at) => `started from ${momentInWords(at)}`,
  to: (at) => `started up to ${momentInWords(at)}`,
  idPrefix: (start) => `whose id begins with ${start}`,
  parent: (id) => `started by ${id}`,
  errorType: (type) => `with the error "${String(type).split("/").at(-1)}"`,
  reason: (reason) => `suspended as "${String(reason).replaceAll("-", " ")}"`,
};

function bulkJob({ action, filter, dryRun, version }: Details): string {
  const given = objectIn(filter);
  const which = Object.entries(FILTERS).map(([name, inWords]) => part("", listed(given[name]) && inWords(given[name])));
  const instances = `all${part("", given.status)} instances${which.join("")}`;
  return `${dryRun ? "made a dry run of" : "started"} a bulk job to ${action ?? "command"} ${instances}${part("to version ", version)}`;
}

const momentInWords = (at: unknown) => (typeof at === "string" && /^\d+-\d+-\d+T/.test(at) ? dateAndTime(at) : at);

const HOLDERS: Record<string, string> = { user: "", group: "the group ", app: "the app " };
const holder = (principal: unknown = "somebody") =>
  String(principal).replace(/^(user|group|app):/, (_match, kind) => HOLDERS[kind] ?? "");

const hook = ({ name, id, type, signature }: Details) =>
  `the hook${part("", name ?? id)}${part("for events of the type ", type)}${signature ? ", with a signature" : ""}`;

function alerts({ on, emails, descendants }: Details): string {
  const kinds = listed(on) ? `for "${[on].flat().join('", "')}"` : "";
  return `set the alerts${part("", kinds)}${part("", listed(emails) && `by mail to ${listed(emails)}`)}${descendants ? ", also for the scopes below" : ""}`;
}

const named =
  (words: string): Sentence =>
  ({ name, id }) =>
    words + part("", name ?? id);
const ofVersion =
  (verb: string): Sentence =>
  ({ name, version }) =>
    `${verb}${part("version ", version, " of")} the workflow${part("", name)}`;
const plan: Sentence = ({ name, limits }) => listed([`saved the plan${part("", name)}`, ...limitsSet(limits)]);

export const SENTENCES: Record<string, Sentence> = {
  putScope: scopeChange,
  deleteScope: named("deleted the scope"),
  createKey: ({ id, role, user }) => `made the${part("", role)} key${part("", id)}${part("for ", user)}`,
  revokeKey: named("deleted the key"),
  putGrant: ({ principal, role, oid }) =>
    `gave ${holder(principal)} the role${part("", role)}${part("and bound it to ", oid)}${oid === null ? " and unbound it" : ""}`,
  deleteGrant: ({ principal }) => `took away the role of ${holder(principal)}`,
  putPlan: plan,
  deletePlan: named("deleted the plan"),

  publishWorkflow: ofVersion("published"),
  enableVersion: ofVersion("enabled"),
  disableVersion: ofVersion("disabled"),
  lockWorkflow: named("forbade overrides of the workflow"),
  unlockWorkflow: named("allowed overrides of the workflow"),
  revertWorkflow: named("went back to the inherited workflow"),

  suspendInstance: named("suspended the instance"),
  resumeInstance: named("resumed the instance"),
  cancelInstance: named("cancelled the instance"),
  terminateInstance: named("terminated the instance"),
  retryInstance: ({ id, task, changed }) =>
    `retried the instance${part("", id)}${part('from the task "', task, '"')}${part("with another ", listed(changed))}`,
  skipTask: ({ id, task }) => `skipped the failed task${part('"', task, '"')} of the instance${part("", id)}`,
  restartInstance: ({ id, restartedAs }) => `started the instance${part("", id)} again${part("as ", restartedAs)}`,
  migrateInstance: ({ id, version, dryRun }) =>
    `${dryRun ? "made a dry run of moving" : "moved"} the instance${part("", id)}${part("to version ", version)}`,
  startOperation: bulkJob,
  confirmOperation: named("carried out the dry run"),
  cancelOperation: named("stopped the bulk job"),

  putGroup: ({ name, members }) => `set the members of the group${part("", name)} to ${listed(members) || "nobody"}`,
  deleteGroup: named("deleted the group"),
  putDelegation: ({ user, to, from, until }) =>
    `delegated the work${part("of ", user)}${part("to ", to)}${part("from ", momentInWords(from))}${part("until ", momentInWords(until))}`,
  deleteDelegation: ({ user }) => `ended the delegation${part("of ", user)}`,
  startHandOver: ({ from, to, descendants }) =>
    `handed the open work${part("of ", from)} over${part("to ", to)}${descendants ? ", also in the scopes below" : ""}`,

  putSecret: ({ name, plain }) =>
    `set the secret${part("", name)}${Array.isArray(plain) && plain.length > 0 ? `, with ${counted(plain.length, "field")} not masked: ${listed(plain)}` : ""}`,
  deleteSecret: named("deleted the secret"),
  putConnection: named("set the connection"),
  testConnection: named("tested the connection"),
  deleteConnection: named("deleted the connection"),
  createHook: (details) => `made ${hook(details)}`,
  putHook: (details) => `saved ${hook(details)}`,
  deleteHook: named("deleted the hook"),
  putThrottle: ({ name, host }) => `set the throttle${part("", name)}${part("for ", host)}`,
  deleteThrottle: named("deleted the throttle"),
  revealSigningSecret: ({ rotate }) => `${rotate ? "replaced" : "looked at"} the signing secret`,

  putAlerts: alerts,
  putMail: ({ from, connection }) =>
    `had mail sent${part("from ", from)}${part("through the connection ", connection)}`,
  deleteMail: () => "went back to the operator's mail server",
  testMail: ({ to }) => `sent a trial mail${part("to ", to)}`,
  putBranding: ({ name }) => `changed the branding${part('named "', name, '"')}`,
  deleteBranding: () => "reset the branding",
  putCalendar: () => "changed the calendar",
  deleteCalendar: () => "reset the calendar",

  deleteFile: named("deleted the file"),
  cleanUp: ({ retention }) =>
    `started a clean-up${part("of what finished more than ", retention && durationInWords(String(retention)), " ago")}`,
};

/** An action of a later release is still told, by its name. */
export function entryInWords({ action, details }: { action: string; details: Details }): string {
  const words = own(SENTENCES, action)?.(details) ?? spaced(action);
  return `${capitalised(words)}.${part('Reason: "', details.reason, '"')}`;
}

export const actorInWords = (by: string) =>
  by === "operator"
    ? "The operator"
    : by
        .replace(/^key /, "Key ")
        .replace(/^app:/, "App ")
        .replace(/^user:/, "User ");
