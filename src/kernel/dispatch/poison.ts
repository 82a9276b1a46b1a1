import { logProblem } from "../../base/log.ts";
import { allEnded } from "../../base/promises.ts";
import { measure } from "../../base/telemetry.ts";
import type { Buckets } from "../../quota/window.ts";
import { buckets, DAY } from "../../quota/window.ts";
import type { RowType } from "../../storage/rows.ts";
import type { Storage } from "../../storage/storage.ts";
import type { WakeMessage } from "../../storage/wake-queue.ts";
import type { Quarantine } from "../commit/quarantine.ts";
import { INSTANCE_PREFIX } from "../commit/rows.ts";
import type { ScopeSource } from "../instance/scope.ts";

/** The poison queue is emptied as it fills, so what went through it is counted here. */
const poisonRow: RowType<Buckets> = { prefix: "poison", schema: buckets };

interface Needs extends Pick<Storage, "rows" | "dueRows" | "wakeQueue" | "clock"> {
  scopes: ScopeSource;
  quarantine: Quarantine;
  batchSize: number;
}

/**
 * A message is poison after it has failed, or outlived its worker, five times. A scope's message names no culprit, so
 * its due instances each get a message of their own. The one whose own message is poisoned too is suspended. A message
 * that scopes share is first split into one for each.
 */
export async function handlePoison(needs: Needs, { scope: scopeId, more, instance }: WakeMessage): Promise<void> {
  const { rows, dueRows, wakeQueue, clock, scopes, quarantine, batchSize } = needs;
  logProblem("poison-message", { scope: scopeId, instance });
  await clock.sync(0);
  measure("weir.poison", 1);
  await rows.update("$directory", poisonRow, "", (seen = []) => DAY.add(seen, 1, clock.nowMs()));
  if (more?.length) return allEnded([scopeId, ...more].map((scope) => wakeQueue.send({ scope, atMs: clock.nowMs() })));
  const scope = await scopes.get(scopeId);
  if (scope === undefined) return;
  if (instance !== undefined) return quarantine.suspend(scope, instance);
  const nowMs = clock.nowMs();
  for (const { kind, id } of await dueRows.list(scopeId, nowMs, batchSize))
    if (kind === INSTANCE_PREFIX) await wakeQueue.send({ scope: scopeId, atMs: nowMs, instance: id });
}

/** The messages in the work queues, and those poisoned in the last 24 hours. Unreachable accounts are only named. */
export async function readQueues({ rows, accounts, clock }: Pick<Storage, "rows" | "accounts" | "clock">) {
  const [states, seen] = await Promise.all([accounts.survey(), rows.read("$directory", poisonRow, "")]);
  const sum = (queue: "work" | "poison") => states.reduce((total, { queues }) => total + (queues?.[queue] ?? 0), 0);
  const unreachable = states.flatMap(({ name, queues }) => (queues ? [] : name));
  return {
    backlog: sum("work"),
    poison: sum("poison") + DAY.used(seen?.value ?? [], clock.nowMs()),
    unreachable: unreachable.length > 0 ? unreachable : undefined,
  };
}
