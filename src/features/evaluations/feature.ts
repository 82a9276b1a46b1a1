// Tries an expression on sample data. No secret is read for it, so none can leak through it.
import { randomUUID } from "node:crypto";
import { z } from "zod";
import { Refusal } from "../../base/refusal.ts";
import { anyJson, requireValueSize } from "../../http/input.ts";
import { SCOPE } from "../../http/parameters.ts";
import { scopeRoute } from "../../http/route.ts";
import { MeteredJobs } from "../../kernel/execute/scope-cpu.ts";
import { documentMetadata } from "../../language/model/workflow.ts";
import type { SandboxPool } from "../../sandbox/pool.ts";
import type { EvaluateJob } from "../../sandbox/protocol.ts";
import type { Storage } from "../../storage/storage.ts";
import type { ServiceFeature } from "../feature.ts";

const MAX_EXPRESSION_LENGTH = 100_000;
const MAX_VARIABLES = 100;

const variables = z
  .record(z.string(), anyJson)
  .refine((given) => Object.keys(given).length <= MAX_VARIABLES, `A sample has up to ${MAX_VARIABLES} variables.`)
  .refine(
    (given) => Object.keys(given).every((name) => /^[A-Za-z_]\w*$/.test(name)),
    "A variable's name is letters, digits and underscores, without the $.",
  );

const sample = z.strictObject({
  expression: z.string().max(MAX_EXPRESSION_LENGTH).describe("jq, with or without ${ }."),
  input: anyJson.optional().describe("`.` and `$input`."),
  variables: variables.optional().describe("By name without the $, such as `context` or `item`."),
  timeZone: documentMetadata.shape.timeZone.describe("The workflow's time zone. UTC by default."),
  html: z.boolean().optional().describe("Evaluate it as a mail's `html`, where data is escaped."),
});

const outcome = z.union([
  z.object({ ok: z.literal(true), value: anyJson }),
  z.object({ ok: z.literal(false), message: z.string() }),
]);

export function evaluations(needs: Pick<Storage, "ledgers" | "clock"> & { sandboxes: SandboxPool }) {
  const jobs = new MeteredJobs(needs, { name: "(expressions)", atOnce: 1 });
  return {
    routes: () => [
      scopeRoute(
        {
          method: "post",
          path: `${SCOPE}/evaluations`,
          operationId: "evaluateExpression",
          summary: "What an expression gives on sample data, or why it fails",
          role: "admin",
          changesNothing: true,
          body: sample,
          answers: { 200: outcome },
        },
        async ({ scope, body: { expression, input = {}, variables = {}, timeZone, html: isHtml } }) => {
          requireValueSize(input, "The input");
          const nowMs = needs.clock.nowMs();
          const instance = { id: "sample", createdAtMs: nowMs };
          const situation = {
            nowMs,
            pausedMs: 0,
            scope: scope.id,
            instance,
            seed: randomUUID(),
            variables: scope.variables,
          };
          const job: EvaluateJob = { kind: "evaluate", expression, input, variables, timeZone, isHtml, situation };
          const result = await jobs.admit(scope, 0, () => jobs.run(scope, job));
          if (result && "retryAfterMs" in result)
            throw new Refusal("throttled", "The scope has used its CPU for this minute.", result);
          const message = `The expression needs more than one step may use: ${scope.limits.stepCpuMs} ms of CPU, or the sandbox's memory.`;
          return { status: 200, body: result ?? { ok: false as const, message } };
        },
      ),
    ],
  } satisfies ServiceFeature;
}
