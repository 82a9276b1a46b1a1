// What each outcome asks of whoever gives it.
import type { Json } from "../../../base/json.ts";
import { MIB } from "../../../language/sizes.ts";

export const MAX_COMMENT = 4000;
export const MAX_ATTACHMENTS = 10;
export const MAX_ATTACHMENT_BYTES = 25 * MIB;
export const ATTACHMENT_LIMITS = `Up to ${MAX_ATTACHMENTS} files, and ${MAX_ATTACHMENT_BYTES / MIB} MB in all.`;

/** An approval as it is stored has this, and so has one as the API shows it. */
export interface Asking {
  form?: Json;
  outcomes: readonly string[];
  choices?: readonly { name: string; label?: string; requireComment?: boolean; form?: Json }[];
}

export function demandsOf({ form, outcomes, choices }: Asking, outcome: string | undefined) {
  const choice = choices?.find(({ name }) => name === outcome);
  const hasOwnForm = choice?.form !== undefined;
  return {
    form: hasOwnForm ? choice?.form : form,
    hasOwnForm,
    /** Whoever turns a request down need not fill in the form that is meant for granting it. */
    isComplete: hasOwnForm || outcome === outcomes[0],
    needsComment: choice?.requireComment === true,
  };
}

const capitalized = (text: string) => text.replace(/^./u, (first) => first.toUpperCase());

export const labelOf = ({ choices }: Asking, outcome: string, otherwise = capitalized(outcome)) =>
  choices?.find(({ name }) => name === outcome)?.label ?? otherwise;

/** How the comment's field is marked on a form that offers these outcomes. */
export function commentHint(approval: Asking, offered: readonly string[], label: (outcome: string) => string) {
  const needing = offered.filter((outcome) => demandsOf(approval, outcome).needsComment);
  const isRequired = needing.length === offered.length;
  const hint = needing.length > 0 && !isRequired ? `Required for: ${needing.map(label).join(", ")}.` : undefined;
  return { isRequired, hint };
}
