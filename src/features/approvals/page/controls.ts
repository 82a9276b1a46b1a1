// A form's fields as HTML. Each control is tied to its label, its hint and its error, for a screen reader's sake.
import { html } from "hono/html";
import { type Field, isAskedFor } from "../forms/fields.ts";

/** An id has no spaces, and a name may. */
export const idOf = (name: string) => `field-${name.replace(/[^a-z\d.-]/gi, (other) => `_${other.charCodeAt(0)}_`)}`;

type Described = Pick<Field, "name" | "label" | "hint" | "isRequired">;

export function partsOf({ name, label, hint, isRequired }: Described, error: string | undefined) {
  const id = idOf(name);
  const notes = [hint && `hint-${id}`, error && `error-${id}`].filter(Boolean).join(" ");
  const described = html`id="${id}"${notes && html` aria-describedby="${notes}"`}`;
  const caption = html`${label}${isRequired && html` <span class="quiet">(required)</span>`}`;
  const remarks = html`${hint && html`<p class="hint" id="hint-${id}">${hint}</p>`}${error && html`<p class="error" id="error-${id}">${error}</p>`}`;
  return {
    caption,
    remarks,
    described,
    attributes: html`name="${name}" ${described}${error && html` aria-invalid="true"`}`,
    around: (control: unknown) =>
      html`<div class="field"><label for="${id}">${caption}</label>${remarks}${control}</div>`,
  };
}

/** A browser drops the first line break of a text area. */
export const textArea = (attributes: unknown, text: string) =>
  html`<textarea ${attributes} rows="3">${text.startsWith("\n") && "\n"}${text}</textarea>`;

/** `focused` names the control that has the focus when the page opens. */
export function control(field: Field, errors: ReadonlyMap<string, string>, focused?: string): unknown {
  const { kind, name, label, offers, texts, children, inputType = "text", inputMode } = field;
  const isAsked = isAskedFor(field);
  const { caption, remarks, described, around, ...parts } = partsOf(
    { ...field, isRequired: isAsked },
    errors.get(name),
  );
  const attributes = html`${parts.attributes}${isAsked && " required"}${name === focused && " autofocus"}`;
  const text = texts.at(-1) ?? "";
  switch (kind) {
    case "group":
    case "rows": {
      const more = field.hasRoom && html`<button name="more" value="${name}">Add to ${label}</button>`;
      const inside = children.map((child) => control(child, errors, focused));
      return html`<fieldset class="field group" ${described}><legend>${caption}</legend>${remarks}${inside}${more}</fieldset>`;
    }
    case "choices": {
      const boxes = offers.map(
        (offer) =>
          html`<label class="tick"><input type="checkbox" name="${name}" value="${offer.text}"${texts.includes(offer.text) && " checked"}><span>${offer.label}</span></label>`,
      );
      return html`<fieldset class="field" ${described}><legend>${caption}</legend>${remarks}${boxes}</fieldset>`;
    }
    case "box":
      return html`<div class="field"><label class="tick"><input type="checkbox" ${attributes} value="true"${text === "true" && " checked"}><span>${caption}</span></label>${remarks}</div>`;
    case "choice": {
      const options = offers.map(
        (offer) => html`<option value="${offer.text}"${offer.text === text && " selected"}>${offer.label}</option>`,
      );
      return around(html`<select ${attributes}><option value=""></option>${options}</select>`);
    }
    case "fixed":
      return around(html`<input ${described} readonly value="${offers[0]?.label}">`);
    case "text":
      return around(
        html`<input ${attributes} type="${inputType}"${inputMode && html` inputmode="${inputMode}"`} value="${text}">`,
      );
    default:
      return around(textArea(attributes, text));
  }
}
