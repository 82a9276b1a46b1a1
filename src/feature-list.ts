// The one list of features, and what each is given.

import { CONNECTORS as connectors } from "./built-ins.ts";
import { browsing } from "./connectors/microsoft365/browsing/feature.ts";
import { graphMailboxes } from "./connectors/microsoft365/mail/mailboxes.ts";
import { watches } from "./connectors/microsoft365/watch/feature.ts";
import { alerts } from "./features/alerts/feature.ts";
import { approvals } from "./features/approvals/feature.ts";
import { approvalMails } from "./features/approvals/mails/feature.ts";
import { branding } from "./features/branding/feature.ts";
import { bulk } from "./features/bulk/feature.ts";
import { calendar } from "./features/calendar/feature.ts";
import { callbacks } from "./features/callbacks/feature.ts";
import { chains } from "./features/chains/chains.ts";
import { children } from "./features/children/feature.ts";
import { comparisons } from "./features/comparisons/feature.ts";
import { completion } from "./features/completion/feature.ts";
import { Conversations } from "./features/connections/conversations.ts";
import { connections } from "./features/connections/feature.ts";
import { echoLoops } from "./features/echo-loops/feature.ts";
import { evaluations } from "./features/evaluations/feature.ts";
import { events } from "./features/events/feature.ts";
import type { ServiceFeature } from "./features/feature.ts";
import { files } from "./features/files/feature.ts";
import type { FileStore } from "./features/files/file-store.ts";
import { handOver } from "./features/hand-over/feature.ts";
import { hooks } from "./features/hooks/feature.ts";
import { indexing } from "./features/indexing/feature.ts";
import { inheritance } from "./features/inheritance/feature.ts";
import { lifecycleEvents } from "./features/lifecycle-events/feature.ts";
import { limitReview } from "./features/limit-review/feature.ts";
import type { CanMail } from "./features/mail/can-mail.ts";
import { mail } from "./features/mail/feature.ts";
import { mending } from "./features/mending/feature.ts";
import { migration } from "./features/migration/feature.ts";
import { plans } from "./features/plans/feature.ts";
import { replies } from "./features/replies/feature.ts";
import { responseCache } from "./features/response-cache/feature.ts";
import { schedules } from "./features/schedules/feature.ts";
import { secrets } from "./features/secrets/feature.ts";
import { storageQuota } from "./features/storage-quota/feature.ts";
import { throttles } from "./features/throttles/feature.ts";
import { trials } from "./features/trials/feature.ts";
import { triggers } from "./features/triggers/feature.ts";
import { usageHistory } from "./features/usage-history/feature.ts";
import { workReports } from "./features/work-reports/feature.ts";
import type { CallSender } from "./kernel/execute/calls.ts";
import { MeteredJobs } from "./kernel/execute/scope-cpu.ts";
import type { Kernel } from "./kernel/kernel.ts";
import type { Sender } from "./outbound/http.ts";
import type { Mailer } from "./outbound/mail.ts";
import type { RateLimit } from "./quota/rate.ts";
import type { SandboxPool } from "./sandbox/pool.ts";
import type { Settings } from "./settings.ts";
import type { Keyring } from "./storage/keyring.ts";
import type { Storage } from "./storage/storage.ts";
import type { Tenancy } from "./tenancy/tenancy.ts";

interface Parts {
  mailer?: Mailer;
  neverPauses?: boolean;
  settings: Settings;
  storage: Storage;
  kernel: Kernel;
  tenancy: Tenancy;
  keyring: Keyring;
  rateLimit: RateLimit;
  sender: Sender;
  /** For requests that may use files or a connection. */
  callSender: CallSender;
  sandboxes: SandboxPool;
  fileStore: FileStore;
  stopping: AbortSignal;
  /** The list that this function's result goes into. */
  features: readonly ServiceFeature[];
}

/** Every feature, each given only what it uses. Their hooks run in this order. */
export function listFeatures({
  settings,
  storage,
  kernel,
  tenancy,
  keyring,
  rateLimit,
  sender,
  callSender,
  mailer,
  sandboxes,
  fileStore,
  stopping,
  features,
  neverPauses,
}: Parts) {
  const { rows, clock, ledgers, trees, wakeQueue } = storage;
  const { instances, committer, executor, commands, programs } = kernel;
  const { scopes, keys, workflows } = tenancy;
  const { publicUrl, workTimeoutMs, masterKey, previousMasterKeys } = settings;
  const canMail: CanMail = ({ mailbox }) => (mailbox ?? mailer) !== undefined;
  const isRotating = previousMasterKeys.some((key) => key !== masterKey);
  const filterJobs = new MeteredJobs({ ledgers, clock, sandboxes }, { name: "(events)", atOnce: 16 });
  const moveJobs = new MeteredJobs({ ledgers, clock, sandboxes }, { name: "(migrations)", atOnce: 16 });

  const { countRecursion, ...chaining } = chains({ rows, clock });
  const { startGuard, ...echoGuarding } = echoLoops({ rows, clock, instances, neverPauses });
  const { startOnEvent, startWithEvent, ...triggering } = triggers({
    rows,
    clock,
    instances,
    executor,
    filterJobs,
    countRecursion,
    startGuard,
  });
  const { intake, scopeEvents, ...eventing } = events({
    rows,
    clock,
    wakeQueue,
    instances,
    executor,
    programs,
    workflows,
    filterJobs,
    startOnEvent,
    startWithEvent,
    room: kernel.room,
  });
  const { migrateDraft, ...migrating } = migration({
    clock,
    codec: storage.codec,
    instances,
    workflows,
    moveJobs,
    features,
  });
  const { awaitReply, ...replying } = replies({ rows, instances, committer, programs, fileStore, stopping });
  const { raiseAlert, ...alerting } = alerts({ rows, clock, ledgers, trees, scopes, canMail, publicUrl });
  const conversations = new Conversations({
    rows,
    clock,
    ledgers,
    trees,
    sender: callSender,
    largeResponses: kernel.largeResponses,
    connectors,
    stopping,
  });
  const mailboxes = graphMailboxes({ rows, conversations });
  const inbound = { clock, scopes, rateLimit, intake, publicUrl, fileStore, awaitReply };
  const findingWork = { rows, clock, instances };
  const changingWork = { ...findingWork, executor, scopes, keys, filterJobs, fileStore };
  const writingToPeople = { keyring, publicUrl, canMail };
  return [
    secrets({ rows, clock, programs, scopes, features, isRotating }),
    inheritance({ rows, scopes, workflows, programs }),
    chaining,
    children({ rows, clock, instances, executor, workflows, countRecursion }),
    echoGuarding,
    triggering,
    eventing,
    lifecycleEvents({ rows }),
    hooks({ rows, ...inbound }),
    callbacks({ instances, ...inbound }),
    replying,
    schedules({ rows, clock, executor, scopes, workflows }),
    mail({ rows, clock, instances, scopes, sender, mailer, mailboxes, canMail, fileStore, features, workTimeoutMs }),
    alerting,
    completion({ rows, clock, instances }),
    approvals({ ...changingWork, ...writingToPeople, rateLimit }),
    calendar({ rows }),
    branding({ rows }),
    workReports(findingWork),
    usageHistory({ rows, clock, ledgers, wakeQueue, usageDays: storage.usageDays, bills: storage.bills }),
    handOver(changingWork),
    approvalMails({ ...findingWork, ...writingToPeople, scopes, raiseAlert }),
    responseCache({ rows, clock }),
    connections({ rows, clock, programs, connectors, conversations, raiseAlert }),
    browsing({ rows, clock, conversations }),
    comparisons(rows),
    evaluations({ ledgers, clock, sandboxes }),
    watches({
      rows,
      clock,
      programs,
      scopes,
      workflows,
      scopeEvents,
      conversations,
      raiseAlert,
      rateLimit,
      publicUrl,
      workTimeoutMs,
    }),
    throttles({ rows, clock, instances, programs, scopes, workTimeoutMs, neverPauses }),
    indexing({ rows, clock }),
    trials({ rows, ledgers, clock, sandboxes }),

    migrating,

    mending({ clock, instances, executor, programs, commands, workflows, features, migrateDraft }),

    bulk({ rows, clock, ledgers, instances, programs, commands, scopes, workflows, migrateDraft }),
    plans({ rows, clock, scopes }),
    limitReview({ rows, clock, ledgers, trees, instances, commands, scopes }),
    storageQuota({ ...storage, room: kernel.room, instances, scopes, features, raiseAlert }),
    files({ rows, store: storage.store, clock, instances, fileStore }),
  ] as const;
}
