import { Radio, RadioGroup } from "@fluentui/react-components";
import { useState } from "react";
import { Action } from "../../parts/action.tsx";
import { AreaField, LabelledField } from "../../parts/fields.tsx";
import { Form } from "../../parts/form.tsx";
import { Row, Stack } from "../../parts/layout.tsx";
import { Facts } from "../../parts/values.tsx";
import { capitalised } from "../../words/capitalised.ts";
import { MarkedFields, readFields } from "../../workflows/input-fields.tsx";
import type { About, TrialAnswer } from "./trial.ts";

interface ApprovalProps {
  about: About<"approval">;
  give(answer: TrialAnswer): Promise<unknown>;
}

type Outcome = About<"approval">["outcomes"][number];

const labelOf = ({ name, label }: Outcome) => label ?? capitalised(name);

function Buttons({ about: { outcomes }, give }: ApprovalProps) {
  const [comment, setComment] = useState("");
  return (
    <>
      <AreaField label="Comment" rows={2} value={comment} onChange={(_, { value }) => setComment(value)} />
      <Row>
        {outcomes.map((outcome, place) => (
          <Action
            key={outcome.name}
            label={labelOf(outcome)}
            appearance={place === 0 ? "primary" : undefined}
            act={() => give({ outcome: outcome.name, comment: comment.trim() || undefined })}
          />
        ))}
      </Row>
    </>
  );
}

/** Each outcome can have a form of its own, so the outcome is chosen first. */
function WithForm({ about: { outcomes }, give }: ApprovalProps) {
  const [chosen, choose] = useState(outcomes[0]?.name);
  const { form } = outcomes.find(({ name }) => name === chosen) ?? {};
  const submit = ({ comment }: Record<string, string>, typed: FormData) =>
    give({
      outcome: chosen,
      comment: comment || undefined,
      data: form === undefined ? undefined : readFields(form, typed),
    });
  return (
    <Form action="Go on" submit={submit}>
      {outcomes.length > 1 && (
        <LabelledField label="Answer">
          <RadioGroup value={chosen} onChange={(_, { value }) => choose(value)}>
            {outcomes.map((outcome) => (
              <Radio key={outcome.name} value={outcome.name} label={labelOf(outcome)} />
            ))}
          </RadioGroup>
        </LabelledField>
      )}
      {form !== undefined && <MarkedFields key={chosen} schema={form} />}
      <AreaField label="Comment" name="comment" rows={2} />
    </Form>
  );
}

export function ApprovalAnswer({ about, give }: ApprovalProps) {
  const Answer = about.outcomes.some(({ form }) => form !== undefined) ? WithForm : Buttons;
  return (
    <Stack>
      <Facts
        of={[
          ["It would ask", about.assignees.join(", ")],
          ["Title", about.title],
          ["Description", about.description],
        ]}
      />
      <Answer about={about} give={give} />
    </Stack>
  );
}
