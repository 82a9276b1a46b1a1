// A dry run's instances, grouped by where they stand and by whether the command would work.

import { z } from "zod";
import { toJson } from "../../base/json.ts";
import type { Migrated } from "../migration/target.ts";

const MAX_GROUPS = 100;
const MAX_REASONS = 5;
const MAX_EXAMPLES = 3;
const MAX_TASKS = 10;
const OTHER_REASONS = "Other reasons. The operation's failures give each.";

export const standing = z.object({
  workflow: z.string().nullable().describe(`Null in the groups that hold whatever is past the first ${MAX_GROUPS}.`),
  version: z.string().nullable(),
  tasks: z.array(z.string()).describe(`The open or failed tasks, at most ${MAX_TASKS}.`),
  notRun: z.array(z.string()).optional().describe(`Tasks that the move would leave out, at most ${MAX_TASKS}.`),
  notRepeated: z.array(z.string()).optional().describe(`Tasks that it would not run again, at most ${MAX_TASKS}.`),
});
export type Standing = z.infer<typeof standing>;

export const group = standing.extend({
  fits: z.boolean(),
  reason: z.string().nullable().describe("Why they do not fit."),
  count: z.int(),
  examples: z.array(z.string()).describe("The ids of a few."),
});
type Group = z.infer<typeof group>;

export const ELSEWHERE: Standing = { workflow: null, version: null, tasks: [] };

export function standingAt({ name, version }: { name: string; version: string }, tasks: readonly string[]): Standing {
  return { workflow: name, version, tasks: tasks.slice(0, MAX_TASKS) };
}

export function withLeftOut(at: Standing, { notRun, notRepeated }: Pick<Migrated, "notRun" | "notRepeated">): Standing {
  const some = (names: string[]) => (names.length > 0 ? names.slice(0, MAX_TASKS) : undefined);
  return { ...at, notRun: some(notRun), notRepeated: some(notRepeated) };
}

const keyOf = ({ workflow, version, tasks, notRun = [], notRepeated = [] }: Standing) =>
  toJson([workflow, version, tasks, notRun, notRepeated]);

/** Counts one instance. A reason can quote an instance's data, so one standing gets only a few groups for its reasons. */
export function withMember(groups: readonly Group[], id: string, at: Standing, reason: string | null): Group[] {
  const key = keyOf(at);
  const here = groups.filter((each) => keyOf(each) === key);
  const own = here.find((each) => each.reason === reason);
  if (own) {
    const examples = [...own.examples, id].slice(0, MAX_EXAMPLES);
    return groups.map((each) => (each === own ? { ...own, count: own.count + 1, examples } : each));
  }
  const otherwise = reason === null ? null : OTHER_REASONS;
  if (reason !== otherwise && here.filter(({ fits }) => !fits).length >= MAX_REASONS)
    return withMember(groups, id, at, otherwise);
  if (groups.length >= MAX_GROUPS && (at !== ELSEWHERE || reason !== otherwise))
    return withMember(groups, id, ELSEWHERE, otherwise);
  return [...groups, { ...at, fits: reason === null, reason, count: 1, examples: [id] }];
}
