// What a trial does about each thing that a workflow waits for: it plays the outside itself, or asks its caller.
import { fromJson, type Json, textOrJson, toJson } from "../../base/json.ts";
import { isoTime } from "../../base/time.ts";
import type { Bookmark, Effect, Input, OutboundRequest } from "../../engine/exchange.ts";
import { fault } from "../../engine/fault.ts";
import { mockedResult } from "../../outbound/mocked.ts";
import { GROUP_PREFIX } from "../approvals/arguments.ts";
import type { ApprovalOpening } from "../approvals/built-in.ts";
import { type Calendar, timeOf } from "../calendar/calendar.ts";
import type { OperationNeed } from "../connections/built-in.ts";
import type { FileNeed } from "../files/built-in.ts";
import { labelOfNew } from "../files/small-files.ts";
import type { TrialFiles } from "./files.ts";
import type { Answer, Asked } from "./shapes.ts";

const MAX_SHOWN_BYTES = 64 * 1024;

type Untimed<Each> = Each extends { kind: "result" | "outcome" | "event" } ? Omit<Each, "atMs" | "bookmark"> : never;
export type Reply = Untimed<Input>;

export interface Question {
  /** `wasIgnored` says that the last answer was an event that no task took. */
  describe(wasIgnored: boolean): Asked;
  /** Undefined if the answer is for another kind of question. */
  take(answer: Answer, nowMs: number): Promise<Reply> | Reply | undefined;
  /** What happens by itself if nobody answers. */
  expiry?: { atMs: number; reply: Reply };
}

export const giving = (output: Json): Reply => ({ kind: "outcome", output: toJson(output) });

function outputOrError(kind: "communication" | "runtime") {
  return ({ output, error }: Answer): Reply | undefined => {
    if (error)
      return { kind: "outcome", error: fault(kind, error.detail ?? "It was told to fail.", error.status).error };
    return output === undefined ? undefined : giving(output);
  };
}

/** One answer settles it, whatever its rule. */
export function approvalQuestion({ request }: ApprovalOpening, calendar: Calendar, nowMs: number): Question {
  const { title, description, assignees, due, defaultOutcome } = request;
  const outcomes = request.outcomes
    .map((each) => (typeof each === "string" ? { name: each } : each))
    .map(({ name, label, form = request.form }) => ({ name, label, form }));
  const someone = assignees.find((who) => !who.startsWith(GROUP_PREFIX)) ?? "someone@example.com";
  const unanswered: Reply =
    defaultOutcome === undefined
      ? { kind: "outcome", error: fault("timeout", `Nobody settled "${title}" before it was due.`).error }
      : giving({ outcome: defaultOutcome, decisions: [] });
  return {
    describe: () => ({ kind: "approval", title, description, assignees, outcomes }),
    take: ({ outcome, by = someone, comment, data }, atMs) =>
      outcomes.some(({ name }) => name === outcome)
        ? {
            kind: "outcome",
            output: toJson({ outcome, decisions: [{ by, outcome, comment, data, at: isoTime(atMs) }] }),
          }
        : undefined,
    expiry: due === undefined ? undefined : { atMs: timeOf(calendar, nowMs, due, "end"), reply: unanswered },
  };
}

/** Nobody wants to make up a token, so a sign-in always succeeds. */
function signInAnswer({ method, url }: OutboundRequest): Json | undefined {
  if (method === "POST") return { access_token: "made-up-token", expires_in: 3600 };
  return url.endsWith("/.well-known/openid-configuration") ? { token_endpoint: "token" } : undefined;
}

export async function requestWait(
  { request, cacheKey }: Extract<Bookmark["need"], { kind: "request" }>,
  files: TrialFiles,
): Promise<Question | Reply> {
  const { method, url, headers, saveAs } = request;
  const replyWith = async (given: NonNullable<Answer["response"]>): Promise<Reply> => ({
    kind: "result",
    result: await mockedResult(given, { save: saveAs === undefined ? undefined : files.saving(saveAs) }),
  });
  // Only the requests for tokens and documents can be cached.
  const signedIn = cacheKey && signInAnswer(request);
  if (signedIn) return replyWith({ body: signedIn });
  const body = request.body && Buffer.from(request.body, "base64").toString("utf8", 0, MAX_SHOWN_BYTES);
  return {
    describe: () => ({ kind: "request", method, url, headers, body }),
    take: ({ response }) => response && replyWith(response),
  };
}

export const operationQuestion = ({ call, arguments: given }: OperationNeed): Question => ({
  describe: () => ({ kind: "operation", call, with: given }),
  take: outputOrError("communication"),
});

export const childQuestion = ({ name, input }: Extract<Effect, { kind: "start-child" }>): Question => ({
  describe: () => ({ kind: "child", workflow: name, input: fromJson(input) }),
  take: outputOrError("runtime"),
});

export function fileWait(need: FileNeed, files: TrialFiles): Question | Reply {
  if (!("read" in need)) return giving(files.keep(labelOfNew(need), Buffer.from(need.base64, "base64")));
  const kept = files.base64Of(need.read);
  if (kept !== undefined) return giving(kept);
  const encoded = (content: Json) => Buffer.from(textOrJson(content)).toString("base64");
  return {
    describe: () => ({ kind: "file", id: need.read }),
    take: ({ output, error }) =>
      outputOrError("runtime")({ output: output === undefined ? output : encoded(output), error }),
  };
}
