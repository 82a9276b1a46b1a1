import { inTurn } from "../../base/promises.ts";
import { startSpan } from "../../base/telemetry.ts";
import type { Situation } from "../../engine/run.ts";
import { DAY } from "../../quota/window.ts";
import type { SandboxPool } from "../../sandbox/pool.ts";
import type { SliceJob, SliceReport } from "../../sandbox/protocol.ts";
import type { Codec } from "../../storage/codec.ts";
import type { DefinitionSource } from "../commit/definitions.ts";
import { largeTextsOf, readLargeValue } from "../commit/large-values.ts";
import type { Feature, SituationPart } from "../feature/feature.ts";
import type { Draft } from "../instance/draft.ts";
import { extendTimeouts, NOTABLE_WAIT_MS } from "../instance/holds.ts";
import { nextInputs } from "../instance/inputs.ts";
import { suspend } from "../instance/lifecycle.ts";
import { hasTokensToPrune, pruneTokens } from "../instance/masked-values.ts";
import { adoptSlice, chargeCpu } from "../instance/progress.ts";
import { shortageOfCpu, suspendIfShort } from "../instance/remaining-quota.ts";
import type { ScopeSource } from "../instance/scope.ts";

/** After this much CPU a slice is unloaded at the next task, which lets others have the sandbox. */
const SLICE_CPU_MS = 100;

/** A slice starts its tasks' timeouts at the time when it was asked for, which may be long before it got a sandbox. */
function excuseWait(draft: Draft, job: SliceJob, waitedMs: number): void {
  if (waitedMs < NOTABLE_WAIT_MS) return;
  const earlier = new Set(job.bookmarks.map(({ id }) => id));
  const made = draft.instance.bookmarks.filter(({ id, need }) => need.kind === "request" && !earlier.has(id));
  extendTimeouts(draft, new Map(made.map(({ id }) => [id, Math.round(waitedMs)])));
}

/** What the kernel tells the interpreter. Features add to it. */
export function situationOf({ instance, scope, nowMs }: Draft): Situation {
  const { id, subject, createdAtMs, lineage, pausedMs, seed, cancelling } = instance;
  return {
    nowMs,
    pausedMs,
    scope: scope.id,
    instance: { id, subject, createdAtMs, generation: lineage.length },
    seed,
    labels: instance.labels,
    variables: scope.variables,
    cancel: cancelling && { mayGoOn: cancelling.mayGoOn },
  };
}

/** The instance's definition or one of its large values, for a sandbox that asks for it. */
export async function textOf(
  { definitions, codec }: Pick<Needs, "definitions" | "codec">,
  { instance, scope, texts }: Draft,
  hash: string,
): Promise<string> {
  if (hash === instance.workflow.definition) return definitions.json(scope.id, hash);
  return texts[hash] ?? readLargeValue(codec, instance, hash);
}

function jobFor(draft: Draft, fromFeatures: SituationPart): SliceJob {
  const { instance, scope, nowMs } = draft;
  const inputs = nextInputs(instance);
  const { machine, input } = instance;
  const leftMs = scope.limits.instanceCpuMsPerDay - DAY.used(instance.ledger.cpu, nowMs);
  return {
    kind: "slice",
    definition: instance.workflow.definition,
    state: machine ? { machine } : { input },
    bookmarks: instance.bookmarks,
    inputs,
    trail: instance.trail,
    hasMoreInputs: inputs.length < instance.inbox.length,
    situation: Object.assign(situationOf(draft), fromFeatures),
    budgetMs: Math.min(SLICE_CPU_MS, leftMs),
  };
}

interface Needs {
  sandboxes: SandboxPool;
  codec: Codec;
  definitions: DefinitionSource;
  scopes: ScopeSource;
  features: readonly Feature[];
}

/** Runs the interpreter on a draft, in a sandbox and under the instance's CPU limits. */
export class Slices {
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  /** If the slice is stopped, the instance is suspended as it was before, with its inputs still waiting. */
  async run(draft: Draft): Promise<void> {
    const { sandboxes, scopes } = this.#needs;
    if (shortageOfCpu(draft)) await draft.refreshScope(scopes);
    if (suspendIfShort(draft, shortageOfCpu(draft))) return;

    const {
      id: scope,
      limits: { stepCpuMs },
    } = draft.scope;
    const job = jobFor(draft, await this.#situation(draft));
    const span = startSpan("slice", scope, draft.instance);
    const askedAtMs = performance.now();
    const outcome = await sandboxes.run(scope, job, stepCpuMs, (hash) => textOf(this.#needs, draft, hash));
    span.setAttribute("weir.outcome", outcome.kind).end();
    chargeCpu(draft, "cpuMs" in outcome ? outcome.cpuMs : stepCpuMs);
    if (outcome.kind === "done") {
      await this.#adopt(draft, outcome.report);
      return excuseWait(draft, job, performance.now() - askedAtMs - outcome.cpuMs);
    }

    await draft.refreshScope(scopes);
    if (outcome.kind === "overrun" && draft.scope.limits.stepCpuMs > stepCpuMs) return this.run(draft);
    const message =
      outcome.kind === "overrun"
        ? `One step of ${outcome.pointer || "the workflow"} used more than the limit of ${stepCpuMs} ms of CPU, and could not be unloaded. Split the work over several tasks.`
        : "One step used more memory or deeper nesting than a sandbox allows, and could not be unloaded. Work on less data at once.";
    suspend(draft, { reason: "step-cpu", message, resumableAtMs: draft.nowMs });
  }

  async #situation(draft: Draft): Promise<SituationPart> {
    const facts: SituationPart["facts"] = {};
    const whole: SituationPart = {};
    for (const feature of this.#needs.features) {
      const given = feature.situation?.(draft);
      const part = given instanceof Promise ? await given : given;
      if (part) Object.assign(whole, part, { facts: Object.assign(facts, part.facts) });
    }
    return whole;
  }

  async #adopt(draft: Draft, report: SliceReport): Promise<void> {
    adoptSlice(draft, report);
    await inTurn(this.#needs.features, (feature) => feature.afterSlice?.(draft, report));
    if (hasTokensToPrune(draft.instance))
      pruneTokens(draft, await largeTextsOf(draft.instance, (hash) => textOf(this.#needs, draft, hash)));
  }
}
