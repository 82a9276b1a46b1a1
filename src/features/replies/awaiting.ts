// Holds a hook's request until a workflow that it started has replied. That workflow may run on any worker.

import { logProblem } from "../../base/log.ts";
import { Refusal } from "../../base/refusal.ts";
import type { Outgoing } from "../../http/exchange.ts";
import { unlessGone } from "../../kernel/commit/instances.ts";
import { awaitRest } from "../../kernel/commit/watch.ts";
import type { Instance } from "../../kernel/instance/record.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import { findBuiltIn } from "../../language/built-in.ts";
import type { Program } from "../../language/program.ts";
import { Outage, type ScopeId } from "../../storage/store.ts";
import type { Started } from "../events/delivery.ts";
import { respond } from "./built-in.ts";
import { replyFields } from "./rows.ts";
import { replyOf, type ServingNeeds } from "./serving.ts";

export interface ReplyNeeds extends ServingNeeds, Pick<Kernel, "instances" | "committer" | "programs"> {
  stopping: AbortSignal;
}

/** Gives the reply, or undefined if none has come by then. It refuses if the workflow faulted before it replied. */
export type AwaitReply = (
  scope: ScopeId,
  started: readonly Started[],
  untilRealMs: number,
) => Promise<Outgoing | undefined>;

const mayReply = ({ tasks }: Program) =>
  [...tasks.values()].some((node) => node.kind === "built-in" && findBuiltIn([respond], node.task.call));

const hasReplied = (instance: Instance) => replyFields.of(instance).hasReplied === true;

/** Gives the first instance that replies. If none does, it gives them all, as they were last seen. */
async function watch(needs: ReplyNeeds, scope: ScopeId, started: readonly Started[], untilRealMs: number) {
  let isOver = false;
  async function follow({ instance: id, definition }: Started): Promise<Instance | undefined> {
    if (!mayReply(await needs.programs.get(scope, definition))) return undefined;
    const known = await needs.instances.get(scope, id);
    return awaitRest(needs, scope, known, untilRealMs, (latest) => isOver || hasReplied(latest));
  }
  try {
    return await new Promise<(Instance | undefined)[]>((resolve, reject) => {
      const following = started.map(async (each) => {
        const latest = await unlessGone(follow(each));
        if (latest && hasReplied(latest)) resolve([latest]);
        return latest;
      });
      Promise.all(following).then(resolve, reject);
    });
  } finally {
    isOver = true;
  }
}

export function awaitingReplies(needs: ReplyNeeds): AwaitReply {
  return async (scope, started, untilRealMs) => {
    try {
      const seen = await watch(needs, scope, started, untilRealMs);
      const replier = seen.find((each) => each && hasReplied(each));
      if (replier) return await replyOf(needs, scope, replier.id);
      if (seen.some((each) => each?.status === "faulted"))
        throw new Refusal("no-reply", "The request was accepted, but its workflow faulted before it replied.");
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
      // The event is stored. An error would make the sender repeat it, and so start the workflow twice.
      logProblem("reply-not-read", { scope }, error.message);
    }
    return undefined;
  };
}
