import { z } from "zod";
import { Outgoing } from "../../http/exchange.ts";
import { SCOPE } from "../../http/parameters.ts";
import { scopeRoute } from "../../http/route.ts";
import type { FindNeeds } from "../approvals/find.ts";
import { peopleCsv, periodsCsv } from "./csv.ts";
import { readReport, reportQuery } from "./reading.ts";
import { report } from "./report.ts";

export const reportRoutes = (needs: FindNeeds) => [
  scopeRoute(
    {
      method: "get",
      path: `${SCOPE}/reports/approvals`,
      operationId: "getApprovalReport",
      summary: "Approvals and tasks by workflow and period, and who has overdue work",
      role: "reader",
      query: reportQuery,
      answers: { 200: report },
    },
    async ({ scope, query }) => ({ status: 200, body: await readReport(needs, scope, query) }),
  ),

  scopeRoute(
    {
      method: "get",
      path: `${SCOPE}/reports/approvals.csv`,
      operationId: "downloadApprovalReport",
      summary: "One table of the report on approvals, as CSV",
      role: "reader",
      query: reportQuery.extend({ table: z.enum(["periods", "people"]).default("periods") }),
      answers: { 200: z.file() },
    },
    async ({ scope, query }) => {
      const write = query.table === "people" ? peopleCsv : periodsCsv;
      const headers = {
        "content-type": "text/csv; charset=utf-8",
        "content-disposition": `attachment; filename="approvals-${query.table}.csv"`,
      };
      return new Outgoing(200, headers, write(await readReport(needs, scope, query)));
    },
  ),
];
