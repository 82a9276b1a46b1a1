// The fields of a JSON Schema, as the mailed page has them.
import { type ReactNode, useId, useState } from "react";
import type { Json } from "../../../base/json.ts";
import { type Field, formOf, isAskedFor, type Typed, visibleFields } from "../../../features/approvals/forms/fields.ts";
import { typedIn } from "./forms.tsx";

export type Errors = ReadonlyMap<string, string>;

interface Attributes {
  id: string;
  "aria-describedby": string;
  "aria-invalid": boolean;
}

interface LabelledProps {
  label: string;
  hint?: string;
  isRequired?: boolean;
  error?: string;
  /** Has several controls, which each have a label of their own. */
  isGroup?: boolean;
  children(attributes: Attributes): ReactNode;
}

export function Labelled({ label, hint, isRequired, error, isGroup, children }: LabelledProps) {
  const id = useId();
  const caption = isRequired ? `${label} (required)` : label;
  const content = (
    <>
      {children({ id, "aria-describedby": `${id}-notes`, "aria-invalid": error !== undefined })}
      <div id={`${id}-notes`}>
        {hint && <small>{hint} </small>}
        {error && <b className="mistake">{error}</b>}
      </div>
    </>
  );
  return isGroup ? (
    <fieldset aria-describedby={`${id}-notes`}>
      <legend>{caption}</legend>
      {content}
    </fieldset>
  ) : (
    <div className="field">
      <label htmlFor={id}>{caption}</label>
      {content}
    </div>
  );
}

function Control({ field, errors, retype }: { field: Field; errors?: Errors; retype(typed: Typed): void }) {
  const { kind, name, label, hint, offers, texts, children, hasRoom, inputType, inputMode } = field;
  const text = texts.at(-1) ?? "";
  function addRow(form: HTMLFormElement | null) {
    if (form) retype(new URLSearchParams([...typedIn(form), ["more", name]]));
  }
  function draw(attributes: Attributes): ReactNode {
    switch (kind) {
      case "group":
      case "rows":
        return (
          <div className="fields">
            {children.map((child) => (
              <Control key={child.name} field={child} errors={errors} retype={retype} />
            ))}
            {hasRoom && (
              <button type="button" onClick={({ currentTarget }) => addRow(currentTarget.form)}>
                Add to {label}
              </button>
            )}
          </div>
        );
      case "choices":
        return offers.map((offer) => (
          <label key={offer.text} className="tick">
            <input type="checkbox" name={name} value={offer.text} defaultChecked={texts.includes(offer.text)} />
            {offer.label}
          </label>
        ));
      case "box":
        return <input {...attributes} name={name} type="checkbox" value="true" defaultChecked={text === "true"} />;
      case "choice":
        return (
          <select {...attributes} name={name} defaultValue={text}>
            {[{ text: "", label: "" }, ...offers].map((offer) => (
              <option key={offer.text} value={offer.text}>
                {offer.label}
              </option>
            ))}
          </select>
        );
      case "fixed":
        return <input {...attributes} readOnly value={offers[0]?.label} />;
      case "text":
        return <input {...attributes} name={name} type={inputType} inputMode={inputMode} defaultValue={text} />;
      default:
        return <textarea {...attributes} name={name} rows={3} defaultValue={text} />;
    }
  }
  const isGroup = kind === "group" || kind === "rows" || kind === "choices";
  return (
    <Labelled label={label} hint={hint} isRequired={isAskedFor(field)} error={errors?.get(name)} isGroup={isGroup}>
      {draw}
    </Labelled>
  );
}

/** `initial` is what the fields hold at first, in place of their defaults. */
export function SchemaFields({
  schema,
  initial,
  errors,
}: {
  schema: Json | undefined;
  initial?: Typed;
  errors?: Errors;
}) {
  const [typed, retype] = useState(initial);
  return visibleFields(formOf(schema, typed)).map((field) => (
    <Control key={field.name} field={field} errors={errors} retype={retype} />
  ));
}
