import { textOrJson } from "../../../../base/json.ts";
import { Facts } from "../../parts/values.tsx";
import { dateAndTime } from "../../words/time.ts";
import type { TrialStep } from "./trial.ts";

type Entry = TrialStep["notes"][number];

const listOf = (value: unknown) => Array.isArray(value) && value.join(", ");

const WORDS: Partial<Record<string, (note: Entry) => string>> = {
  request: ({ request, status }) => `${request} ${status ? `was answered with ${status}` : "got no answer"}.`,
  log: ({ message }) => `It logged: ${textOrJson(message) ?? "a text that is too large to show"}`,
  "task.retried": ({ retry, retryAt }) => `Retry ${retry} is at ${dateAndTime(String(retryAt))}.`,
  "child.started": ({ workflow }) => `It would start the workflow ${workflow}.`,
  "event.consumed": () => "It took an event.",
  "event.ignored": () => "It passed over an event, since its filter failed on it.",
  "labels.changed": ({ labels }) => `The labels changed: ${textOrJson(labels)}`,
  "reply.given": ({ status }) => `It replied to the caller with ${status}.`,
  "reply.ignored": () => "An earlier step has replied already, so this reply is dropped.",
};

/** Something that a step did besides giving its output. */
export function Note({ note }: { note: Entry }) {
  if (note.type !== "mail") return <div>{WORDS[note.type]?.(note) ?? textOrJson(note.message)}</div>;
  return (
    <Facts
      of={[
        ["Would mail", listOf(note.to)],
        ["Copy", listOf(note.cc)],
        ["Blind copy", listOf(note.bcc)],
        ["Subject", textOrJson(note.subject)],
        ["Text", textOrJson(note.text)],
        ["Attachments", listOf(note.attachments)],
      ]}
    />
  );
}
