// The form with which a person answers. Without script, every change of it is a round trip that keeps what was typed.
import { html } from "hono/html";
import type { StoredFile } from "../../../language/file.ts";
import { sizeInWords } from "../forms/display.ts";
import { allFields, type Field, formOf, type Typed, visibleFields } from "../forms/fields.ts";
import { ATTACHMENT_LIMITS, commentHint, demandsOf } from "../forms/outcomes.ts";
import { seatHeldBy } from "../holders.ts";
import { control, idOf, partsOf, textArea } from "./controls.ts";
import { outcomeLabel, type Visit } from "./visit.ts";

export interface FormState {
  /** The outcome that the page is for. Without one, it offers them all. */
  chosen?: string;
  typed?: Typed;
  /** Files that are stored already, and go with the answer. */
  kept?: readonly StoredFile[];
  /** Messages by the name of their field. */
  errors?: ReadonlyMap<string, string>;
}

/** It takes the focus, so a screen reader reads it first and a phone scrolls to it. */
function summary(errors: ReadonlyMap<string, string>, fields: readonly Field[]) {
  const labels = new Map([
    ...fields.map(({ name, label }) => [name, label] as const),
    ["comment", "Comment"],
    ["files", "Files"],
  ]);
  const order = [...labels.keys()];
  const inOrder = [...errors].sort(([a], [b]) => order.indexOf(a) - order.indexOf(b));
  const items = inOrder.map(([name, message]) =>
    labels.has(name)
      ? html`<li><a href="#${idOf(name)}">${labels.get(name)}: ${message}</a></li>`
      : html`<li>${message}</li>`,
  );
  return html`<div role="alert" class="notice bad" tabindex="-1" autofocus><b>Your answer has not been sent yet.</b><ul>${items}</ul></div>`;
}

function commentField(visit: Visit, { chosen, typed, errors }: FormState) {
  const { approval } = visit;
  const offered = chosen === undefined ? approval.outcomes : [chosen];
  const asked = commentHint(approval, offered, (outcome) => outcomeLabel(visit, outcome));
  const { around, attributes } = partsOf({ name: "comment", label: "Comment", ...asked }, errors?.get("comment"));
  return around(textArea(html`${attributes}${asked.isRequired && " required"}`, typed?.get("comment") ?? ""));
}

function filesField({ kept = [], errors }: FormState) {
  const described = { name: "files", label: "Attach files", hint: ATTACHMENT_LIMITS, isRequired: false };
  const { around, attributes } = partsOf(described, errors?.get("files"));
  const boxes = kept.map(
    ({ id, name, size }) =>
      html`<label class="tick"><input type="checkbox" name="kept" value="${id}" checked><span>${name} <span class="quiet">${sizeInWords(size)}</span></span></label>`,
  );
  return html`${around(html`<input type="file" multiple ${attributes}>`)}
${kept.length > 0 && html`<fieldset class="field"><legend>Already attached</legend>${boxes}</fieldset>`}`;
}

function buttons(visit: Visit, chosen: string | undefined) {
  const { outcomes, kind, claimedBy, seats } = visit.approval;
  const answers = (chosen === undefined ? outcomes : [chosen]).map((outcome, index) => {
    const hasNextStep = chosen === undefined && demandsOf(visit.approval, outcome).hasOwnForm;
    return html`<button name="outcome" value="${outcome}"${index === 0 && html` class="primary"`}>${outcomeLabel(visit, outcome)}${hasNextStep && "…"}</button>`;
  });
  const intent = (name: string, label: string) => html`<button name="intent" value="${name}">${label}</button>`;
  return html`<div class="actions">${answers}
${chosen !== undefined && outcomes.length > 1 && intent("choose", "Choose another answer")}
${kind === "task" && claimedBy === undefined && seats.length > 1 && intent("claim", "Claim this task")}
${claimedBy !== undefined && intent("release", "Release this task")}</div>`;
}

function introduction(visit: Visit, { chosen, typed, errors }: FormState) {
  const { approval, delegates, who } = visit;
  const { kind, claimedBy, seats, outcomes } = approval;
  const seat = seatHeldBy(approval, delegates, who) ?? who;
  const isShared = kind === "task" && seats.length > 1;
  const claim = claimedBy
    ? "You have claimed this task."
    : isShared && "Claim this task to show the others that you are on it.";
  const takesFocus = typed?.has("outcome") && !errors?.size;
  return html`<p class="quiet">You are answering as ${who}${seat !== who && `, for ${seat}`}. ${claim}</p>
${chosen !== undefined && outcomes.length > 1 && html`<p class="notice"${takesFocus && html` tabindex="-1" autofocus`}>You have chosen <b>${outcomeLabel(visit, chosen)}</b>. Nothing is recorded until you confirm it below.</p>`}`;
}

export function answerForm(visit: Visit, state: FormState) {
  const { chosen, typed, errors = new Map<string, string>() } = state;
  const { form } = demandsOf(visit.approval, chosen);
  const main = demandsOf(visit.approval, chosen ?? visit.approval.outcomes[0]);
  const isNeeded = main.isComplete && main.form === form;
  const visible = visibleFields(formOf(form, typed)).map((field) => (isNeeded ? field : optional(field)));
  const fields = visible.flatMap(allFields);
  const newRow = fields.find(({ name }) => name === typed?.get("more"))?.children.at(-1);
  const focused = newRow && allFields(newRow).find(({ children }) => children.length === 0)?.name;
  // What was typed into another outcome's form is there again if the person goes back to it.
  const drawn = new Set(fields.map(({ name }) => name));
  const carried = [...(typed ?? [])].filter(([name, text]) => name.startsWith("data.") && text && !drawn.has(name));
  // The disabled first button keeps Enter in a field from giving an answer.
  return html`<form class="card" method="post" action="${visit.path}" enctype="multipart/form-data" novalidate>
<h2>Your answer</h2>
<input type="submit" disabled hidden><input type="hidden" name="chosen" value="${chosen}">
${carried.map(([name, text]) => html`<input type="hidden" name="${name}" value="${text}">`)}
${introduction(visit, state)}
${errors.size > 0 && summary(errors, fields)}
${visible.map((field) => control(field, errors, focused))}
${commentField(visit, state)}
${filesField(state)}
${buttons(visit, chosen)}
</form>`;
}

const optional = (field: Field): Field => ({ ...field, isRequired: false, children: field.children.map(optional) });
