// A trial is a test run of a definition that need not be published. It sends nothing and stores nothing.
import { Refusal } from "../../base/refusal.ts";
import { requireValueSize } from "../../http/input.ts";
import { SCOPE } from "../../http/parameters.ts";
import { scopeRoute } from "../../http/route.ts";
import { MeteredJobs } from "../../kernel/execute/scope-cpu.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import { MAX_DEFINITION_BYTES, MIB } from "../../language/sizes.ts";
import { checkDefinition } from "../../sandbox/checking.ts";
import type { SandboxPool } from "../../sandbox/pool.ts";
import type { Storage } from "../../storage/storage.ts";
import { readCalendar } from "../calendar/rows.ts";
import type { ServiceFeature } from "../feature.ts";
import { type TrialRequest, trialRequest, trialResult } from "./shapes.ts";
import { MAX_TRIAL_CPU_MS, runTrial } from "./trial.ts";

export function trials(needs: Pick<Storage, "rows" | "ledgers" | "clock"> & { sandboxes: SandboxPool }) {
  const { rows, clock, sandboxes } = needs;
  const jobs = new MeteredJobs(needs, { name: "(test runs)", atOnce: 1 });

  async function checkAndRun(scope: Scope, given: TrialRequest) {
    const { report, cpuMs } = await checkDefinition(sandboxes, scope.id, given.source);
    jobs.charge(scope, cpuMs);
    if (!report.ok)
      throw new Refusal("invalid-definition", "The workflow has errors, so it cannot run.", { errors: report.errors });
    const { stepCpuMs } = scope.limits;
    return runTrial(report.json, given, {
      scope,
      calendar: await readCalendar(rows, scope.id),
      nowMs: clock.nowMs(),
      async slice(job, texts) {
        const outcome = await sandboxes.run(scope.id, job, stepCpuMs, async (hash) => texts[hash] ?? "null");
        jobs.charge(scope, "cpuMs" in outcome ? outcome.cpuMs : stepCpuMs);
        return outcome;
      },
    });
  }

  const route = () =>
    scopeRoute(
      {
        method: "post",
        path: `${SCOPE}/trials`,
        operationId: "tryWorkflow",
        summary:
          "Run a definition with time skipped, up to its end or to what needs an answer; nothing is sent or stored",
        role: "admin",
        changesNothing: true,
        hasSecretBody: true,
        body: trialRequest,
        answers: { 200: trialResult },
      },
      async ({ scope, body }) => {
        if (Buffer.byteLength(body.source) > MAX_DEFINITION_BYTES)
          throw new Refusal("too-large", `A definition can take ${MAX_DEFINITION_BYTES / MIB} MiB.`);
        requireValueSize(body.input ?? null, "The input");
        const result = await jobs.admit(scope, MAX_TRIAL_CPU_MS, () => checkAndRun(scope, body));
        if ("retryAfterMs" in result)
          throw new Refusal("throttled", "The scope has used its CPU for this minute.", result);
        return { status: 200, body: result };
      },
    );
  return { routes: () => [route()] } satisfies ServiceFeature;
}
