// Runs a definition slice by slice, as the kernel runs an instance, but keeps the state in memory and stores nothing.
import { fromJson, toJson } from "../../base/json.ts";
import { isoTime } from "../../base/time.ts";
import type { Situation } from "../../engine/run.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import { compileProgram } from "../../language/program.ts";
import { MIB } from "../../language/sizes.ts";
import { partsOf } from "../../sandbox/pieces.ts";
import type { Outcome } from "../../sandbox/pool.ts";
import { hashOf, type Packed, packText, type SliceJob, type SliceReport, type Texts } from "../../sandbox/protocol.ts";
import type { Calendar } from "../calendar/calendar.ts";
import { mailFacts } from "../mail/built-in.ts";
import { isReplyOpening } from "../replies/built-in.ts";
import { Outside } from "./outside.ts";
import { madeUpSecrets } from "./secrets.ts";
import type { TrialRequest, TrialResult } from "./shapes.ts";
import { Steps } from "./steps.ts";

export const MAX_TRIAL_CPU_MS = 5000;
const SLICE_CPU_MS = 100;
const MAX_SLICES = 1000;
const MAX_STEPS = 1000;
/** Of history, mails and files together. */
const MAX_BYTES = 8 * MIB;

interface Setting {
  scope: Scope;
  calendar: Calendar;
  nowMs: number;
  /** Runs it in a sandbox, and charges the scope. */
  slice(job: SliceJob, texts: Texts): Promise<Outcome<SliceReport>>;
}

function limitReached(used: { cpuMs: number; slices: number; steps: number; bytes: number }): string | undefined {
  if (used.steps > MAX_STEPS) return `A test run can take ${MAX_STEPS.toLocaleString("en")} steps.`;
  if (used.slices >= MAX_SLICES) return `A test run can wait ${MAX_SLICES.toLocaleString("en")} times.`;
  if (used.cpuMs > MAX_TRIAL_CPU_MS) return `A test run can use ${MAX_TRIAL_CPU_MS / 1000} seconds of CPU.`;
  return used.bytes > MAX_BYTES ? `A test run can make ${MAX_BYTES / MIB} MiB of history, mails and files.` : undefined;
}

/** `json` is the checked definition. The same request gives the same run, so a caller goes on by adding an answer. */
export async function runTrial(json: string, given: TrialRequest, setting: Setting): Promise<TrialResult> {
  const { scope, calendar } = setting;
  const program = compileProgram(fromJson(json));
  const startedAtMs = given.now ? Date.parse(given.now) : setting.nowMs;
  const steps = new Steps();
  const outside = new Outside({ program, calendar, steps }, given.answers ?? [], startedAtMs);
  const situation: Omit<Situation, "nowMs"> = {
    isTrial: true,
    pausedMs: 0,
    scope: scope.id,
    instance: { id: "test-run", subject: given.subject, createdAtMs: startedAtMs },
    seed: String(startedAtMs),
    variables: { ...scope.variables, ...given.variables },
    secrets: { ...madeUpSecrets(program.workflow), ...given.secrets },
    facts: { ...mailFacts({ canMail: true }), callbackUrl: "https://weir.example.com/callbacks/test-run" },
  };
  const definition = hashOf(json);
  let texts: Texts = {};
  let stored: Pick<SliceJob, "state" | "bookmarks" | "trail"> = {
    state: { input: packText(toJson(given.input === undefined ? {} : given.input), texts) },
    bookmarks: [],
  };
  let reply: TrialResult["reply"];
  const textOf = (value: Packed) => ("json" in value ? value.json : (texts[value.hash] ?? "null"));
  const result = (status: TrialResult["status"], more: Partial<TrialResult>): TrialResult => ({
    ...{ status, startedAt: isoTime(startedAtMs), now: isoTime(outside.nowMs), steps: steps.all.slice(0, MAX_STEPS) },
    ...{ reply, questions: [], unusedAnswers: outside.unusedAnswers, ...more },
  });

  for (let [slices, cpuMs, historyBytes] = [1, 0, 0]; ; slices++) {
    const inputs = outside.inputs.map((input) => packText(toJson(input), texts));
    const now = { ...situation, nowMs: outside.nowMs };
    const job: SliceJob = { kind: "slice", definition, ...stored, inputs, situation: now, budgetMs: SLICE_CPU_MS };
    const outcome = await setting.slice(job, { ...texts, [definition]: json });
    if (outcome.kind !== "done") {
      const what = outcome.kind === "overrun" ? `${scope.limits.stepCpuMs} ms of CPU` : "the memory of a sandbox";
      const task = outcome.kind === "overrun" ? program.tasks.get(outcome.pointer)?.name : undefined;
      return result("stopped", { reason: `${task ? `The step ${task}` : "One step"} needs more than ${what}.` });
    }
    const { report } = outcome;
    const { machine, bookmarks, trail, ending } = report;
    cpuMs += outcome.cpuMs;
    historyBytes += report.history.length;
    steps.add(report.history);
    Object.assign(texts, report.texts);
    reply ??= report.openings.find(isReplyOpening)?.reply as TrialResult["reply"];
    const reason = limitReached({ cpuMs, slices, steps: steps.all.length, bytes: historyBytes + outside.bytes });
    if (reason) return result("stopped", { reason });
    if (ending?.kind === "completed") return result("completed", { output: fromJson(textOf(ending.output)) });
    if (ending) {
      steps.markFaulted();
      return result("faulted", { error: ending.error });
    }
    stored = { state: { machine }, bookmarks, trail };
    situation.labels = report.labels;
    const parts = machine.values.flatMap(partsOf);
    texts = Object.fromEntries(parts.flatMap((each) => ("hash" in each ? [[each.hash, textOf(each)]] : [])));
    await outside.follow(report);
    if (report.unloaded || outside.inputs.length > 0 || (await outside.moveOn())) continue;
    steps.markWaiting(bookmarks.flatMap(({ frame, need }) => (need.kind === "timeout" ? [] : frame)));
    const { questions, deadlineMs } = outside;
    return result("waiting", { questions, deadline: deadlineMs === undefined ? undefined : isoTime(deadlineMs) });
  }
}
