import { z } from "zod";
import { fromJson, toJson } from "../../base/json.ts";
import type { Input } from "../../engine/exchange.ts";
import { unlessGone } from "../../kernel/commit/instances.ts";
import type { Executor } from "../../kernel/execute/executor.ts";
import type { Draft } from "../../kernel/instance/draft.ts";
import { featureFields } from "../../kernel/instance/feature-fields.ts";
import { addInput, hasInputFor } from "../../kernel/instance/inputs.ts";
import { inheritMasking } from "../../kernel/instance/masked-values.ts";
import { maskError, maskFor } from "../../kernel/instance/masking.ts";
import type { Instance } from "../../kernel/instance/record.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import { guard, guardOf, trusts } from "../inheritance/guard.ts";

/** The parent that awaits a child, and the bookmark at which it waits. */
export const parentLink = z.object({ id: z.string(), bookmark: z.number() });
export type ParentLink = z.infer<typeof parentLink>;

export const childFields = featureFields({ parent: parentLink, hasChildren: z.boolean() });

/** Formats 1 to 3 have no `hasChildren`, and show only the children that they still wait for. */
export const hasChildren = (instance: Instance) =>
  childFields.of(instance).hasChildren === true || instance.bookmarks.some(({ need }) => need.kind === "child");

export const isAwaitedAt = (child: Instance, bookmark: number) => childFields.of(child).parent?.bookmark === bookmark;

export type Outcome = Omit<Extract<Input, { kind: "outcome" }>, "kind" | "atMs">;

/** The child's result may hold its secrets. A parent that may not have those gets it as it would be shown. */
function takeFrom(child: Instance, outcome: Outcome, parent: Draft): Outcome {
  inheritMasking(parent, child);
  if (trusts(child, parent.instance.workflow.inheritedFrom)) {
    guard(parent, guardOf(child));
    return outcome;
  }
  const [mask, { output, error }] = [maskFor(child), outcome];
  return { ...outcome, output: output && toJson(mask(fromJson(output))), error: error && maskError(mask, error) };
}

/** Does nothing if the parent has stopped waiting, or already has the answer. */
export function takeOutcome(parent: Draft, outcome: Outcome, child?: Instance): void {
  const { bookmarks, isStandIn } = parent.instance;
  // A stand-in does not know what the real instance waits for. The interpreter ignores an answer that is not wanted.
  const isAwaited = isStandIn || bookmarks.some(({ id }) => id === outcome.bookmark);
  if (!isAwaited || hasInputFor(parent.instance, outcome.bookmark)) return;
  addInput(parent, { kind: "outcome", atMs: parent.nowMs, ...(child ? takeFrom(child, outcome, parent) : outcome) });
}

export async function answerParent(
  executor: Executor,
  scope: Scope,
  parent: string,
  outcome: Outcome,
  child?: Instance,
) {
  await unlessGone(executor.shared.deliver(scope, parent, (draft) => takeOutcome(draft, outcome, child)));
}
