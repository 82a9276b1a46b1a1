// The ids of the instances that an operation has yet to command. Counting writes them down, so the total is exactly
// the instances that are commanded, whatever becomes of them meanwhile.

import { z } from "zod";
import { inLanes } from "../../base/promises.ts";
import { type Instances, unlessGone } from "../../kernel/commit/instances.ts";
import { listInstances } from "../../kernel/commit/listing.ts";
import type { RowStore } from "../../storage/row-store.ts";
import type { RowType } from "../../storage/rows.ts";
import type { ScopeId } from "../../storage/store.ts";
import { bulkFields } from "./fields.ts";
import { numberedId, type Operation, type Step } from "./operation.ts";
import { appliesTo, listingFilterOf } from "./order.ts";

const PAGE = 1000;
/** A request has time to count this many instances, and one commit has room for them. */
export const COUNTED_AT_ONCE = 10_000;

const page = z.object({
  ids: z.array(z.string()),
  /** For instances that were busy: how often they have been tried, and when to try again. */
  tries: z.number().default(0),
  notBeforeMs: z.number().default(0),
});
export const rosterRow: RowType<z.infer<typeof page>> = { prefix: "roster", schema: page };

/** Adds a page to the roster's end. */
export function withPage(id: string, { after, also = [] }: Step, added: z.input<typeof page>): Step {
  if (added.ids.length === 0) return { after, also };
  const { pages } = after.roster;
  return {
    after: { ...after, roster: { ...after.roster, pages: pages + 1 } },
    also: [...also, { type: rosterRow, id: numberedId(id, pages), after: added }],
  };
}

function withCounted(id: string, { after, also }: Step, ids: string[]): Step {
  return withPage(id, { after: { ...after, total: after.total + ids.length }, also }, { ids });
}

/** Ends the counting. Instances that an earlier release counted, but that no longer match, are recorded as skipped. */
function finished({ after, also }: Step): Step {
  const lost = Math.max(0, (after.inherited?.total ?? 0) - after.total);
  const figures = { total: after.total + lost, skipped: after.skipped + lost };
  return { after: { ...after, ...figures, stage: "working", position: undefined, inherited: undefined }, also };
}

/** Copies on from a dry run's roster. A page with `tries` only repeats instances that were busy. */
async function copyOn(rows: RowStore, scope: ScopeId, id: string, operation: Operation): Promise<Step> {
  const limit = COUNTED_AT_ONCE / PAGE;
  const range = { under: `${operation.confirms}|`, afterId: operation.position, limit: limit + 1 };
  const pages = (await rows.list(scope, rosterRow, range)).filter(({ value }) => value.tries === 0);
  const step = pages
    .slice(0, limit)
    .reduce<Step>((sum, { value }) => withCounted(id, sum, value.ids), { after: operation });
  return pages.length <= limit ? finished(step) : { ...step, after: { ...step.after, position: pages[limit - 1]?.id } };
}

/** Counts on from the operation's position. It is `working` afterwards if that was the end of the listing. */
export async function countOn(rows: RowStore, scope: ScopeId, id: string, operation: Operation): Promise<Step> {
  if (operation.confirms !== undefined) return copyOn(rows, scope, id, operation);
  const filter = listingFilterOf(operation);
  let step: Step = { after: operation };
  let { position } = operation;
  for (let seen = 0; seen < COUNTED_AT_ONCE; seen += PAGE) {
    const listed = await listInstances(rows, scope, filter, PAGE + 1, position);
    const ids = listed.slice(0, PAGE).flatMap(({ summary }) => (appliesTo(operation, summary) ? summary.id : []));
    step = withCounted(id, step, ids);
    if (listed.length <= PAGE) return finished(step);
    position = listed[PAGE - 1]?.position;
  }
  return { ...step, after: { ...step.after, position } };
}

/** Takes over the page that an earlier release was working on. It marked each instance that it commanded. */
export async function inheritPage(
  instances: Instances,
  scope: ScopeId,
  id: string,
  operation: Operation,
): Promise<Step> {
  const { total = 0, page: ids = [] } = operation.inherited ?? {};
  const done = new Set<string>();
  await inLanes(20, ids, async (each) => {
    const instance = await unlessGone(instances.get(scope, each));
    if (instance && bulkFields.of(instance).operations?.includes(id)) done.add(each);
  });
  const figures = { total: operation.total + done.size, done: operation.done + done.size };
  const rest = ids.filter((each) => !done.has(each));
  const step = withCounted(id, { after: { ...operation, ...figures, inherited: { total } } }, rest);
  return operation.position === undefined ? finished(step) : step;
}
