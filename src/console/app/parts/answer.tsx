// The form that answers an approval or finishes a task.
import { type ComponentProps, useState } from "react";
import { type Approval, WeirError } from "../../../client/index.ts";
import { formOf, type Typed, withDefaults } from "../../../features/approvals/forms/fields.ts";
import {
  ATTACHMENT_LIMITS,
  commentHint,
  demandsOf,
  labelOf,
  MAX_ATTACHMENT_BYTES,
  MAX_ATTACHMENTS,
} from "../../../features/approvals/forms/outcomes.ts";
import { messagesByField, readForm } from "../../../features/approvals/forms/values.ts";
import { useSession } from "../session.ts";
import { Choice, typedIn, useRequest } from "./forms.tsx";
import { type Errors, Labelled, SchemaFields } from "./schema-fields.tsx";

export function Answer({ approval, people, done }: { approval: Approval; people: string[]; done(): void }) {
  const { id, outcomes } = approval;
  const scope = useSession().weir.scope(approval.scope);
  const { isBusy, outcome: failure, run } = useRequest();
  const [errors, setErrors] = useState<Errors>(new Map());
  /** An outcome with a form of its own is chosen first, and then confirmed. */
  const [{ chosen, initial }, setStep] = useState<{ chosen?: string; initial?: Typed }>({});
  const [uploads] = useState(() => new WeakMap<File, string>());
  const offered = chosen === undefined ? outcomes : [chosen];

  function turnTo(next: string | undefined, typed: URLSearchParams) {
    const earlier = [...(initial ?? [])].filter(([name]) => !typed.has(name));
    const all = new URLSearchParams([...earlier, ...typed]);
    setErrors(new Map());
    setStep({ chosen: next, initial: withDefaults(demandsOf(approval, next).form, all) });
  }

  async function upload(file: File): Promise<string> {
    const sent = () => scope.request("POST /approvals/{id}/files", { id, query: { name: file.name }, body: file });
    const fileId = uploads.get(file) ?? (await sent()).id;
    uploads.set(file, fileId);
    return fileId;
  }

  async function send(outcome: string, typed: URLSearchParams, picked: File[]) {
    if (picked.length > MAX_ATTACHMENTS || picked.reduce((sum, { size }) => sum + size, 0) > MAX_ATTACHMENT_BYTES)
      return setErrors(new Map([["files", "This is more than an answer can take."]]));
    const { form, isComplete } = demandsOf(approval, outcome);
    const filled = readForm(formOf(form, typed), isComplete);
    const [by, comment] = [typed.get("by") ?? undefined, typed.get("comment")?.trim() || undefined];
    setErrors(new Map());
    try {
      const files = await Promise.all(picked.map(upload));
      await scope.request("POST /approvals/{id}/decisions", {
        id,
        body: { outcome, by, comment, data: filled.data, files },
      });
      done();
    } catch (error) {
      if (!(error instanceof WeirError) || error.problem.errors === undefined) throw error;
      setErrors(messagesByField(filled, error.problem.errors));
    }
  }

  const onSubmit: ComponentProps<"form">["onSubmit"] = (event) => {
    event.preventDefault();
    const typed = typedIn(event.currentTarget, event.nativeEvent.submitter);
    const outcome = typed.get("outcome") ?? undefined;
    typed.delete("outcome");
    if (outcome === undefined || (outcome !== chosen && demandsOf(approval, outcome).hasOwnForm))
      return turnTo(outcome, typed);
    const picked = new FormData(event.currentTarget).getAll("files").filter((file) => file instanceof File);
    void run(() =>
      send(
        outcome,
        typed,
        picked.filter(({ name }) => name !== ""),
      ),
    );
  };

  const comment = commentHint(approval, offered, (each) => labelOf(approval, each));
  return (
    <form onSubmit={onSubmit} noValidate className="answer">
      <input type="submit" disabled hidden />
      <div className="fields">
        <Choice label="Answer as" name="by" options={people} />
        <SchemaFields key={chosen} schema={demandsOf(approval, chosen).form} initial={initial} errors={errors} />
        <Labelled label="Comment" {...comment} error={errors.get("comment")}>
          {(attributes) => <textarea {...attributes} name="comment" rows={2} />}
        </Labelled>
        <Labelled label="Attach files" hint={ATTACHMENT_LIMITS} error={errors.get("files")}>
          {(attributes) => <input {...attributes} name="files" type="file" multiple />}
        </Labelled>
      </div>
      <div className="row">
        {offered.map((each, index) => (
          <button
            key={each}
            type="submit"
            name="outcome"
            value={each}
            className={index === 0 ? "primary" : undefined}
            disabled={isBusy}
          >
            {labelOf(approval, each)}
            {chosen === undefined && demandsOf(approval, each).hasOwnForm && "…"}
          </button>
        ))}
        {chosen !== undefined && <button type="submit">Choose another answer</button>}
      </div>
      {errors.size > 0 && (
        <p role="alert">Your answer has not been sent yet. {errors.get("data") ?? "Correct the marked fields."}</p>
      )}
      {failure}
    </form>
  );
}
