// What an approval shows. People outside the workflow read it, so secrets in it are masked.
import type { Mask } from "../../kernel/instance/masking.ts";
import type { StoredFile } from "../../language/file.ts";
import type { Approval, Choice } from "./approval.ts";
import { type ApprovalArguments, isWebAddress } from "./arguments.ts";

function fieldsOf(mask: Mask, given: NonNullable<ApprovalArguments["fields"]>): Approval["fields"] {
  const listed = Array.isArray(given) ? given : Object.entries(given).map(([label, value]) => ({ label, value }));
  return listed.map(({ label, value }) => ({ label: mask(label), value: mask(value) }));
}

/** A link is left out if masking leaves no web address of it. */
function linkOf(mask: Mask, given: NonNullable<ApprovalArguments["link"]>): Approval["link"] {
  const { url, label } = typeof given === "string" ? { url: given } : given;
  return isWebAddress(mask(url)) ? { url: mask(url), label: mask(label) } : undefined;
}

function choicesOf(mask: Mask, outcomes: ApprovalArguments["outcomes"]): Choice[] | undefined {
  const choices = outcomes
    .filter((each) => typeof each !== "string")
    .map((each) => ({ ...each, label: mask(each.label), form: mask(each.form) }));
  return choices.length === 0 ? undefined : choices;
}

export function shownParts(mask: Mask, request: ApprovalArguments, files: readonly StoredFile[]) {
  const { title, description, details, fields, link, form, outcomes } = request;
  return {
    title: mask(title),
    description: mask(description),
    details: mask(details),
    fields: fields && fieldsOf(mask, fields),
    link: link === undefined ? undefined : linkOf(mask, link),
    files:
      files.length === 0
        ? undefined
        : files.map((file) => ({ ...file, name: mask(file.name), contentType: mask(file.contentType) })),
    form: mask(form),
    choices: choicesOf(mask, outcomes),
  } satisfies Partial<Approval>;
}
