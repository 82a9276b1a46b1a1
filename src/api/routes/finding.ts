import { z } from "zod";
import { summaryView } from "../../http/instance-views.ts";
import { paged, pageOf, pageQuery } from "../../http/paging.ts";
import { SCOPE, versionText, workflowName } from "../../http/parameters.ts";
import { scopeRoute } from "../../http/route.ts";
import { instanceFilter } from "../../kernel/commit/filter.ts";
import { countInstances, listInstances } from "../../kernel/commit/listing.ts";
import { status } from "../../kernel/instance/record.ts";
import type { Storage } from "../../storage/storage.ts";

const MAX_COUNT = 1000;

export const findingRoutes = ({ store, rows }: Pick<Storage, "store" | "rows">) => [
  scopeRoute(
    {
      method: "get",
      path: `${SCOPE}/instances`,
      operationId: "listInstances",
      summary: "Instances, newest first, each as of its last change of status",
      role: "reader",
      query: pageQuery.extend({
        ...instanceFilter.shape,
        workflow: workflowName.optional(),
        version: versionText.optional(),
      }),
      repeatable: ["label"],
      answers: { 200: pageOf(summaryView) },
    },
    async ({ request, scope, query }) => ({
      status: 200,
      body: await paged(
        request,
        query,
        (limit, after) => listInstances(rows, scope.id, query, limit, after),
        (row) => [row.position, { ...row.summary, scope: scope.id }],
      ),
    }),
  ),

  scopeRoute(
    {
      method: "get",
      path: `${SCOPE}/counts`,
      operationId: "countInstances",
      summary: `Instances by status, each counted up to ${MAX_COUNT}`,
      role: "reader",
      answers: { 200: z.object({ most: z.int(), items: z.array(z.object({ status, count: z.int() })) }) },
    },
    async ({ scope }) => {
      const counts = status.options.map(async (each) => ({
        status: each,
        count: await countInstances(store, scope.id, each, MAX_COUNT),
      }));
      return { status: 200, body: { most: MAX_COUNT, items: await Promise.all(counts) } };
    },
  ),
];
