import { z } from "zod";
import { Refusal } from "../../base/refusal.ts";
import { secretRow } from "../../features/secrets/rows.ts";
import { anyJson } from "../../http/input.ts";
import { SCOPE } from "../../http/parameters.ts";
import { scopeRoute } from "../../http/route.ts";
import type { Upload, UploadReport } from "../../importers/upload.ts";
import { MeteredJobs } from "../../kernel/execute/scope-cpu.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import { FairSlots } from "../../quota/fair-slots.ts";
import type { SandboxPool } from "../../sandbox/pool.ts";
import { Sandbox } from "../../sandbox/sandbox.ts";
import type { Storage } from "../../storage/storage.ts";
import { listAlong, mayUse } from "../../tenancy/inheritance.ts";

const MAX_FILES = 100;
const MAX_SECRETS = 1000;
const IMPORT_CPU_MS = 15_000;
/** In one worker, for all tenants together. */
const IMPORTS_AT_ONCE = 2;

const texts = z.array(z.string());
const about = { name: z.string(), about: z.string() };
const omissions = z.array(z.object({ file: z.string(), reason: z.string() }));

const flow = z.object({
  name: z.string(),
  title: z.string().optional(),
  file: z.string().describe("A name to save the definition under."),
  source: z.string().describe("The file that it came from."),
  definition: z.string().describe("The workflow, as YAML."),
  test: z.string().describe("A first test, for `weir test`."),
  complete: z.boolean(),
  actions: z.int(),
  translated: z.int(),
  todo: z.array(z.object({ action: z.string(), reason: z.string() })),
  differences: z.array(z.object({ actions: texts, difference: z.string() })),
  needs: z.object({
    variables: z.array(z.object({ ...about, value: anyJson.optional() })),
    secrets: z.array(z.object({ ...about, env: z.string(), json: z.literal(true).optional() })),
    connections: texts,
    workflows: texts,
  }),
  requests: z
    .object({ leastPerRun: z.number(), perRun: z.number(), perDay: z.number().nullable(), overQuota: z.boolean() })
    .nullable()
    .describe("Null if the workflow is not valid."),
});

const report = z.object({
  flows: z.array(flow),
  summary: z.object({
    flows: z.int(),
    ready: z.int(),
    blockers: z.array(z.object({ reason: z.string(), flows: texts })),
    overQuota: texts,
    requestsPerDay: z.number(),
    quota: z.number(),
  }),
  unreadable: omissions,
  skipped: omissions,
});

export function importRoute(needs: Pick<Storage, "rows" | "ledgers" | "clock"> & { sandboxes: SandboxPool }) {
  const jobs = new MeteredJobs(needs, { name: "(imports)", atOnce: 1 });
  const slots = new FairSlots({ total: IMPORTS_AT_ONCE, perTenant: 1 });

  /** The importers are large and seldom used, so neither the host nor the shared sandboxes load them. */
  async function importApart(scope: Scope, upload: Upload): Promise<UploadReport> {
    const release = await slots.acquire(scope.id);
    const child = new Sandbox<{ upload: Upload; cpuMs: number }>("#import-child");
    const replies = await child
      .ask([{ upload, cpuMs: IMPORT_CPU_MS }], () => undefined)
      .finally(() => {
        child.stop();
        release();
      });
    const reply = replies.get(0);
    jobs.charge(scope, reply && "cpuMs" in reply ? reply.cpuMs : IMPORT_CPU_MS);
    if (reply?.kind === "done") return reply.report as UploadReport;
    if (reply?.kind !== "overrun" && reply?.kind !== "out-of-memory")
      throw new Error(`The import failed: ${reply?.kind === "lost" ? reply.detail : reply?.kind}`);
    const message = "This is too much to import at once. Import fewer flows, or use `weir import` on your own machine.";
    throw new Refusal("too-large", message);
  }

  return scopeRoute(
    {
      method: "post",
      path: `${SCOPE}/imports`,
      operationId: "importFlows",
      summary: "Turn Power Automate, Logic Apps or SharePoint Designer exports into workflows, without publishing them",
      role: "admin",
      changesNothing: true,
      hasSecretBody: true,
      body: z.strictObject({
        files: z
          .array(z.strictObject({ name: z.string().min(1).max(255), base64: z.base64() }))
          .min(1)
          .max(MAX_FILES),
      }),
      answers: { 200: report },
    },
    async ({ scope, body: { files } }) => {
      const found = await listAlong(needs.rows, scope, secretRow, { limit: MAX_SECRETS }, (each) =>
        mayUse(scope, each),
      );
      const upload = { files, variables: scope.variables, secrets: found.map(([{ id }]) => id) };
      const result = await jobs.admit(scope, IMPORT_CPU_MS, () => importApart(scope, upload));
      if ("retryAfterMs" in result)
        throw new Refusal("throttled", "The scope has used its CPU for this minute.", result);
      return { status: 200, body: result };
    },
  );
}
