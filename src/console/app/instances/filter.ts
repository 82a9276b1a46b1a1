// A search's filter: how it stands in the address, and how it reads.

import type { Operation } from "../../../client/index.ts";
import type { Search } from "../data/address.ts";
import { capitalised } from "../words/capitalised.ts";
import { faultsOf } from "../words/errors.ts";
import { errorHeadline, SUSPENSIONS, type SuspensionReason } from "../words/instances.ts";
import { dateAndTime, dayInWords } from "../words/time.ts";

export type Filter = Operation["filter"];

export const FILTER_LABELS = {
  status: "Status",
  workflow: "Workflow",
  version: "Version",
  idPrefix: "Id starts with",
  subject: "Subject",
  label: "Label",
  from: "Started from",
  to: "Started up to",
  parent: "Parent",
  errorType: "Error",
  reason: "Reason for suspension",
} as const;

export type FilterName = keyof typeof FILTER_LABELS;

const NAMES = Object.keys(FILTER_LABELS) as FilterName[];

/** An address has one value for each name, so further labels are `label2`, `label3` and so on. */
const isLabel = (name: string) => /^label\d*$/.test(name);

/** A value that the service would refuse stays in, since a filter without it would match more. */
export function filterIn(search: Search): Filter {
  const given = Object.entries(search).flatMap(([name, text]) => (text?.trim() ? { name, text: text.trim() } : []));
  const labels = [...new Set(given.filter(({ name }) => isLabel(name)).map(({ text }) => text))];
  const others = given.filter(({ name }) => name !== "label" && Object.hasOwn(FILTER_LABELS, name));
  return {
    ...Object.fromEntries(others.map(({ name, text }) => [name, text])),
    ...(labels.length > 0 && { label: labels }),
  };
}

export const labelsIn = ({ label = [] }: Filter) => [label].flat();

export function searchFor(filter: Filter): Search {
  const labels = labelsIn(filter).map((label, index) => [index === 0 ? "label" : `label${index + 1}`, label]);
  return { ...filter, label: undefined, ...Object.fromEntries(labels) };
}

export const STANDARD_ERRORS = [
  ...[
    "communication",
    "timeout",
    "authentication",
    "authorization",
    "validation",
    "expression",
    "runtime",
    "configuration",
  ].map((kind) => `https://serverlessworkflow.io/spec/1.0.0/errors/${kind}`),
  "https://serverlessworkflow.io/errors/weir/expired",
];

function valueInWords(name: FilterName, value: string): string {
  if (name === "status") return capitalised(value);
  if (name === "reason") return SUSPENSIONS[value as SuspensionReason] ?? value;
  if (name === "errorType" && STANDARD_ERRORS.includes(value)) return errorHeadline({ type: value });
  if ((name !== "from" && name !== "to") || Number.isNaN(Date.parse(value))) return value;
  if (!value.includes("T")) return `${dayInWords(value)} (UTC)`;
  return dateAndTime(/T.*[Z+-]/.test(value) ? value : `${value}Z`, { hasSeconds: true });
}

/** Each condition in words, with the filter that is left when it is removed. */
export const conditionsOf = (filter: Filter): { words: string; without: Filter }[] =>
  NAMES.flatMap((name) =>
    [filter[name] ?? []].flat().map((value) => ({
      words: `${FILTER_LABELS[name]}: ${valueInWords(name, value)}`,
      without: { ...filter, [name]: name === "label" ? labelsIn(filter).filter((each) => each !== value) : undefined },
    })),
  );

/** What the service found wrong with a filter, under the names of its fields. Empty for any other error. */
export const filterFaultsInWords = (error: unknown) =>
  faultsOf(error)
    .flatMap(({ field, message }) => {
      const name = NAMES.find((each) => field.split(".").includes(each));
      return name ? `The filter "${FILTER_LABELS[name]}" cannot be used. ${message}` : [];
    })
    .join(" ");
