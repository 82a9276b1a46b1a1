import { z } from "zod";
import { scheduleBackfill } from "../../features/indexing/backfill.ts";
import { summaryView } from "../../http/instance-views.ts";
import { paged, pageOf, pageQuery } from "../../http/paging.ts";
import { SCOPE, versionText, workflowName } from "../../http/parameters.ts";
import { scopeRoute } from "../../http/route.ts";
import { instanceFilter } from "../../kernel/commit/filter.ts";
import { countInstances, listInstances } from "../../kernel/commit/listing.ts";
import { status } from "../../kernel/instance/record.ts";
import type { Storage } from "../../storage/storage.ts";

const MAX_COUNT = 1000;

const statusCount = z.object({
  status,
  count: z.int().describe("`total`, but no more than `most`."),
  total: z.int(),
});

export const findingRoutes = ({ rows, clock }: Pick<Storage, "rows" | "clock">) => [
  scopeRoute(
    {
      method: "get",
      path: `${SCOPE}/instances`,
      operationId: "listInstances",
      summary: "Instances, newest first, each as of its last change of status, version or labels",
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
        async (limit, after) => {
          await scheduleBackfill({ rows, clock }, scope.id);
          return listInstances(rows, scope.id, query, limit, after);
        },
        (row) => [row.position, { ...row.summary, scope: scope.id }],
      ),
    }),
  ),

  scopeRoute(
    {
      method: "get",
      path: `${SCOPE}/counts`,
      operationId: "countInstances",
      summary: "Instances by status",
      role: "reader",
      answers: { 200: z.object({ most: z.int(), items: z.array(statusCount) }) },
    },
    async ({ scope }) => {
      await scheduleBackfill({ rows, clock }, scope.id);
      const counts = await countInstances(rows, scope.id);
      const items = status.options.map((each) => {
        const total = counts.reduce((sum, { status, count }) => sum + (status === each ? count : 0), 0);
        return { status: each, count: Math.min(total, MAX_COUNT), total };
      });
      return { status: 200, body: { most: MAX_COUNT, items } };
    },
  ),
];
