// Puts the kernel together. It stores, runs and wakes instances, and knows nothing of tenants' accounts or of any feature.

import { FairSlots } from "../quota/fair-slots.ts";
import type { SandboxPool } from "../sandbox/pool.ts";
import type { Storage } from "../storage/storage.ts";
import { removeStrayBlobs, strayBlobsRow } from "../storage/stray-blobs.ts";
import type { WakeMessage } from "../storage/wake-queue.ts";
import { CleanUp } from "./commit/clean-up.ts";
import { Committer } from "./commit/committer.ts";
import type { DefinitionSource } from "./commit/definitions.ts";
import { Programs } from "./commit/definitions.ts";
import { Instances } from "./commit/instances.ts";
import { Quarantine } from "./commit/quarantine.ts";
import type { Room } from "./commit/room.ts";
import { instanceRowFor } from "./commit/rows.ts";
import { WideState } from "./commit/wide-state.ts";
import { backlogSignalRow } from "./dispatch/backlog-signal.ts";
import type { DispatcherNeeds } from "./dispatch/dispatcher.ts";
import { Dispatcher } from "./dispatch/dispatcher.ts";
import { DueWork } from "./dispatch/due-work.ts";
import { handlePoison } from "./dispatch/poison.ts";
import { Sweeper } from "./dispatch/sweep.ts";
import { BacklogThrottle } from "./execute/backlog-throttle.ts";
import type { CallSender } from "./execute/calls.ts";
import { Capacity } from "./execute/capacity.ts";
import { Commands } from "./execute/commands.ts";
import { Executor } from "./execute/executor.ts";
import { LARGE_RESPONSES } from "./execute/large-responses.ts";
import { Slices } from "./execute/slices.ts";
import { Stepper } from "./execute/stepper.ts";
import type { Feature } from "./feature/feature.ts";
import type { DueHandler } from "./feature/handlers.ts";
import { deleteWhenDue, whenDue } from "./feature/handlers.ts";
import type { ScopeSource } from "./instance/scope.ts";

export interface KernelNeeds {
  storage: Storage;
  scopes: ScopeSource;
  room: Room;
  definitions: DefinitionSource;
  sandboxes: SandboxPool;
  sender: CallSender;
  throttle?: BacklogThrottle;
  /** Features need the kernel, so this list is filled after it is made, and before anything runs. */
  features: readonly Feature[];
  purgeScope: DispatcherNeeds["purgeScope"];
  settings: { workTimeoutMs: number; maxActive: number; sweepBatch: number; inlineStarts: boolean };
  stopping: AbortSignal;
}

export function createKernel(needs: KernelNeeds) {
  const { storage, scopes, definitions, sandboxes, sender, features, purgeScope, settings, stopping } = needs;
  const { accounts, store, rows, codec, clock, ledgers, trees, dueRows, dueScopes, wakeQueue } = storage;
  const { workTimeoutMs, inlineStarts, sweepBatch: batchSize } = settings;

  const wideState = new WideState(codec);
  const instanceRow = instanceRowFor(features, wideState);
  const programs = new Programs(definitions);
  const committer = new Committer({
    rows,
    codec,
    clock,
    ledgers,
    instanceRow,
    features,
    programs,
    wideState,
    workTimeoutMs,
  });
  const instances = new Instances({ rows, codec, clock, dueRows, instanceRow, committer });
  const cleanUp = new CleanUp({ rows, store, clock, instanceRow, features });
  const quarantine = new Quarantine({ rows, store, clock, instanceRow, instances, committer, features });

  const { throttle = new BacklogThrottle() } = needs;
  const capacity = new Capacity(settings.maxActive, throttle);
  accounts.onOutage((isAffected) => capacity.setAside(isAffected));
  const commands = new Commands({ scopes, ledgers, trees, quarantine, features });
  const slices = new Slices({ sandboxes, codec, definitions, scopes, features });
  const stepper = new Stepper({
    ledgers,
    trees,
    clock,
    instances,
    committer,
    slices,
    commands,
    throttle,
    scopes,
    features,
    workTimeoutMs,
  });
  const largeResponses = new FairSlots(LARGE_RESPONSES);
  const executor = new Executor({
    ...{ stepper, instances, committer, cleanUp, scopes, features, capacity, throttle, clock, wakeQueue },
    ...{
      sender,
      largeResponses,
      room: needs.room,
      workTimeoutMs,
      inlineStarts,
      stopping,
    },
  });

  const ownHandlers: DueHandler[] = [
    {
      type: instanceRow,
      run: (scope, id) => executor.drive(scope.id, id),
      giveUp: (scope, id) => quarantine.suspend(scope, id),
    },
    deleteWhenDue({ rows, clock }, backlogSignalRow),
    whenDue({ rows, clock }, strayBlobsRow, (scope, note) => removeStrayBlobs(rows, scope.id, note)),
  ];
  const handlerOf = (kind: string) =>
    [...ownHandlers, ...features.flatMap(({ dueHandlers = [] }) => dueHandlers)].find(
      ({ type }) => type.prefix === kind,
    );
  const waking = { rows, store, dueRows, wakeQueue, clock, scopes, batchSize };
  const dueWork = new DueWork({ rows, dueRows, wakeQueue, clock, scopes, handlerOf });

  return {
    room: needs.room,
    instances,
    committer,
    programs,
    commands,
    executor,
    largeResponses,
    dispatcher: new Dispatcher({
      ...waking,
      accounts,
      codec,
      ledgers,
      capacity,
      executor,
      dueWork,
      purgeScope,
      workTimeoutMs,
      stopping,
    }),
    sweeper: new Sweeper({ ...waking, accounts, dueScopes }),
    handlePoison: (message: WakeMessage) => handlePoison({ ...waking, quarantine }, message),
  };
}

export type Kernel = ReturnType<typeof createKernel>;
