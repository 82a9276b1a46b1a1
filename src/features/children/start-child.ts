import { fromJson } from "../../base/json.ts";
import { Refusal } from "../../base/refusal.ts";
import type { WorkflowError } from "../../engine/exchange.ts";
import { fault } from "../../engine/fault.ts";
import { unlessGone } from "../../kernel/commit/instances.ts";
import type { EffectContext, TaskEffect } from "../../kernel/feature/handlers.ts";
import { newDraft } from "../../kernel/instance/create.ts";
import { retry } from "../../kernel/instance/lifecycle.ts";
import { inheritMasking } from "../../kernel/instance/masked-values.ts";
import { isFinal } from "../../kernel/instance/record.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import { NAME_PATTERN } from "../../language/model/workflow.ts";
import type { Named } from "../../language/references.ts";
import type { Clock } from "../../storage/clock.ts";
import { type Seeker, seekerOf } from "../../tenancy/inheritance.ts";
import type { Companions } from "../../tenancy/missing.ts";
import type { Workflows } from "../../tenancy/workflows.ts";
import type { CountRecursion } from "../chains/chains.ts";
import { chainBelow, quietness } from "../chains/chains.ts";
import { inheritWatch } from "../echo-loops/watch.ts";
import { guard, guardOf, holdsSecret, trusts } from "../inheritance/guard.ts";
import type { ParentLink } from "./link.ts";
import { answerParent, childFields, takeOutcome } from "./link.ts";

export interface ChildNeeds extends Pick<Kernel, "instances" | "executor"> {
  clock: Clock;
  workflows: Pick<Workflows, "startable">;
  countRecursion: CountRecursion;
}

type StartChild = TaskEffect<"start-child">;

/** The version, or why there is none. */
async function findVersion(
  workflows: ChildNeeds["workflows"],
  scope: Seeker,
  { name, namespace, version }: Pick<Named, "name" | "namespace" | "version">,
) {
  if (!NAME_PATTERN.test(name)) return "That is not a workflow's name.";
  try {
    const found = await workflows.startable(scope, name, version === "latest" ? undefined : version);
    return namespace === undefined || found.namespace === namespace
      ? found
      : `"${name}" is in the namespace "${found.namespace}", not "${namespace}".`;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return error.message;
  }
}

/** Why a parent that is being published could not start this child. One that is published with it counts as there. */
export async function whyNoChild(workflows: ChildNeeds["workflows"], scope: Seeker, child: Named, set: Companions) {
  const { name, namespace, version = "latest" } = child;
  const isInSet = set.some(
    (each) =>
      each.name === name &&
      each.namespace === (namespace ?? each.namespace) &&
      [each.version, "latest"].includes(version),
  );
  const found = isInSet || (await findVersion(workflows, scope, child));
  return typeof found === "string" ? `This child workflow could not start. ${found}` : undefined;
}

/** The parent chose the child's id, so doing this twice starts one child. */
export async function startChild(needs: ChildNeeds, effect: StartChild, context: EffectContext) {
  const { scope, instance: parent, followUp } = context;
  const { executor, workflows, clock, countRecursion } = needs;
  const { id, bookmark, isAwaited, input } = effect;
  const answer = (error?: WorkflowError) => followUp((draft) => takeOutcome(draft, { bookmark, error }));
  if (isAwaited && !parent.bookmarks.some((each) => each.id === bookmark)) return;
  const version = await findVersion(workflows, seekerOf({ scope, instance: parent }), effect);
  if (typeof version === "string") return answer(fault("configuration", version, 404).error);
  const isTrusted = trusts(parent, version.inheritedFrom);
  if (!isTrusted && holdsSecret(parent, fromJson(input))) {
    const detail = `The input holds a secret, and "${effect.name}" was not published by "${guardOf(parent)}".`;
    return answer(fault("authorization", detail).error);
  }
  const { lineage, isQuiet } = chainBelow(parent);
  const excess = await countRecursion(scope.id, lineage, { workflow: effect.name, id });
  if (excess) return answer(fault("runtime", excess).error);

  const given = { id, input, lineage, subject: parent.subject, sharesSubject: true, cause: { parent: parent.id } };
  const draft = newDraft(scope, version, { ...given, parentId: parent.id }, clock.nowMs());
  const link = isAwaited ? { id: parent.id, bookmark } : undefined;
  inheritMasking(draft, parent);
  if (isTrusted) guard(draft, guardOf(parent));
  inheritWatch(draft, parent);
  quietness.set(draft, { isQuiet });
  childFields.set(draft, { parent: link });
  const { kind } = await executor.create(draft);
  if (link === undefined) answer();
  else if (kind === "conflict") await takeBack(needs, scope, link, id);
}

/** For a parent that is retried. Its child goes on from where it stopped, or reports its result again. */
async function takeBack(
  { instances, executor }: ChildNeeds,
  scope: Scope,
  link: ParentLink,
  id: string,
): Promise<void> {
  const child = await unlessGone(
    instances.update(scope, id, (draft) => {
      const { instance } = draft;
      if (childFields.of(instance).parent?.bookmark === link.bookmark) return;
      childFields.set(draft, { parent: link });
      if (instance.status === "faulted" || instance.mayGoOn) retry(draft, { by: `instance ${link.id}` });
      else if (isFinal(instance)) draft.enqueueEffect({ kind: "tell-parent", ...link });
    }),
  );
  if (child) return;
  const { error } = fault("runtime", `The child instance ${id} has been cleaned up. Another retry starts a new one.`);
  await answerParent(executor, scope, link.id, { bookmark: link.bookmark, error, isSpent: true });
}
