// Puts the service together. This is the only file that knows all its parts, and it holds the list of features.

import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { createApp } from "./api/app.ts";
import { coreRoutes } from "./api/routes/index.ts";
import { documentRoute } from "./api/routes/service.ts";
import { logProblem } from "./base/log.ts";
import { CONNECTORS as connectors } from "./built-ins.ts";
import { graphMailboxes } from "./connectors/microsoft365/mail/mailboxes.ts";
import { smtpServerOf } from "./connectors/microsoft365/mail/smtp.ts";
import { watches } from "./connectors/microsoft365/watch/feature.ts";
import { notingOwnChanges } from "./connectors/microsoft365/watch/own-changes.ts";
import { alerts } from "./features/alerts/feature.ts";
import { approvals } from "./features/approvals/feature.ts";
import { approvalMails } from "./features/approvals/mails/feature.ts";
import { branding } from "./features/branding/feature.ts";
import { bulk } from "./features/bulk/feature.ts";
import { calendar } from "./features/calendar/feature.ts";
import { callbacks } from "./features/callbacks/feature.ts";
import { chains } from "./features/chains/chains.ts";
import { children } from "./features/children/feature.ts";
import { Conversations } from "./features/connections/conversations.ts";
import { connections } from "./features/connections/feature.ts";
import { sendingViaConnections } from "./features/connections/sending.ts";
import { echoLoops } from "./features/echo-loops/feature.ts";
import { events } from "./features/events/feature.ts";
import type { ServiceFeature } from "./features/feature.ts";
import { files } from "./features/files/feature.ts";
import { FileStore } from "./features/files/file-store.ts";
import { sendingFiles } from "./features/files/transfers.ts";
import { handOver } from "./features/hand-over/feature.ts";
import { hooks } from "./features/hooks/feature.ts";
import { lifecycleEvents } from "./features/lifecycle-events/feature.ts";
import { limitReview } from "./features/limit-review/feature.ts";
import type { CanMail } from "./features/mail/can-mail.ts";
import { mail } from "./features/mail/feature.ts";
import { replies } from "./features/replies/feature.ts";
import { responseCache } from "./features/response-cache/feature.ts";
import { schedules } from "./features/schedules/feature.ts";
import { secrets } from "./features/secrets/feature.ts";
import { throttles } from "./features/throttles/feature.ts";
import { triggers } from "./features/triggers/feature.ts";
import { workReports } from "./features/work-reports/feature.ts";
import type { Incoming, Outgoing } from "./http/exchange.ts";
import type { Route } from "./http/route.ts";
import type { CallSender } from "./kernel/execute/calls.ts";
import { MeteredJobs } from "./kernel/execute/scope-cpu.ts";
import type { Kernel } from "./kernel/kernel.ts";
import { createKernel } from "./kernel/kernel.ts";
import { signingAssertions } from "./outbound/assertions.ts";
import type { Sender } from "./outbound/http.ts";
import { createSender } from "./outbound/http.ts";
import type { Mailer } from "./outbound/mail.ts";
import { createMailer } from "./outbound/smtp.ts";
import { RateLimit } from "./quota/rate.ts";
import { SandboxPool } from "./sandbox/pool.ts";
import type { Settings } from "./settings.ts";
import { connectAccount } from "./storage/azure/account.ts";
import { Keyring } from "./storage/keyring.ts";
import type { Storage } from "./storage/storage.ts";
import { openStorage } from "./storage/storage.ts";
import type { ScopeId, Store } from "./storage/store.ts";
import { FORMAT } from "./storage/store.ts";
import type { WakeMessage } from "./storage/wake-queue.ts";
import { wakeMessage } from "./storage/wake-queue.ts";
import type { Tenancy } from "./tenancy/tenancy.ts";
import { createTenancy } from "./tenancy/tenancy.ts";

const WIND_DOWN_MS = 3000;

/** What a workflow test or a simulation puts in place of the real thing. */
export interface Outside {
  sender?: Sender;
  mailer?: Mailer;
  sandboxes?: SandboxPool;
  /** Neither a 429 nor a likely echo holds anything back. A workflow test sets this, so that its steps need not wait. */
  neverPauses?: boolean;
}

interface Parts extends Outside {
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
function listFeatures({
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
  const { rows, clock, ledgers, wakeQueue } = storage;
  const { instances, committer, executor, commands, programs } = kernel;
  const { scopes, workflows } = tenancy;
  const { publicUrl, workTimeoutMs, masterKey, previousMasterKeys } = settings;
  const canMail: CanMail = ({ mailbox }) => (mailbox ?? mailer) !== undefined;
  const isRotating = previousMasterKeys.some((key) => key !== masterKey);
  const filterJobs = new MeteredJobs({ ledgers, clock, sandboxes }, { name: "(events)", atOnce: 16 });

  const { countRecursion, ...chaining } = chains({ rows, clock });
  const { guardStart, ...echoGuarding } = echoLoops({ rows, clock, instances, neverPauses });
  const { startOnEvent, ...triggering } = triggers({
    rows,
    clock,
    instances,
    executor,
    filterJobs,
    countRecursion,
    guardStart,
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
  });
  const { awaitReply, ...replying } = replies({ rows, instances, committer, programs, fileStore, stopping });
  const { raiseAlert, ...alerting } = alerts({ rows, clock, ledgers, scopes, canMail, publicUrl });
  const conversations = new Conversations({ rows, clock, ledgers, sender: callSender, connectors, stopping });
  const mailboxes = graphMailboxes({ rows, conversations });
  const inbound = { clock, scopes, rateLimit, intake, publicUrl, fileStore, awaitReply };
  const people = {
    rows,
    clock,
    ledgers,
    instances,
    executor,
    scopes,
    filterJobs,
    keyring,
    canMail,
    publicUrl,
    fileStore,
    raiseAlert,
    rateLimit,
  };
  return [
    secrets({ rows, clock, programs, scopes, features, isRotating }),
    chaining,
    children({ clock, instances, executor, workflows, countRecursion }),
    echoGuarding,
    triggering,
    eventing,
    lifecycleEvents({ rows }),
    hooks({ rows, ...inbound }),
    callbacks({ instances, ...inbound }),
    replying,
    schedules({ rows, clock, executor }),
    mail({ rows, clock, instances, scopes, sender, mailer, mailboxes, canMail, fileStore, features, workTimeoutMs }),
    alerting,
    approvals(people),
    calendar(people),
    branding(people),
    workReports(people),
    handOver(people),
    approvalMails(people),
    responseCache({ rows, clock }),
    connections({ rows, clock, programs, connectors, conversations, raiseAlert }),
    watches({
      rows,
      clock,
      programs,
      scopes,
      scopeEvents,
      conversations,
      raiseAlert,
      rateLimit,
      publicUrl,
      workTimeoutMs,
    }),
    throttles({ rows, clock, instances, programs, scopes, workTimeoutMs, neverPauses }),
    bulk({ rows, clock, instances, commands, scopes }),
    limitReview({ rows, clock, ledgers, instances, commands, scopes }),
    files({ rows, store: storage.store, clock, instances, fileStore }),
  ] as const;
}

type RoutesOf<Each> = Each extends { routes: readonly (infer Own)[] } ? Own : never;

/** The client's types follow from this. */
export type ServiceRoute =
  | ReturnType<typeof documentRoute>
  | ReturnType<typeof coreRoutes>[number]
  | RoutesOf<ReturnType<typeof listFeatures>[number]>;

/** The parts of one process. Nothing in them is needed after a crash. */
export function assemble(settings: Settings, store: Store, outside: Outside = {}) {
  const stop = new AbortController();
  const stopping = stop.signal;
  setMaxListeners(0, stopping);
  const sandboxes = outside.sandboxes ?? new SandboxPool();
  const sender = signingAssertions(outside.sender ?? createSender(settings.outboundAllow));
  const mailer = settings.smtp ? createMailer(smtpServerOf(settings.smtp, sender)) : outside.mailer;
  const keyring = new Keyring(settings.masterKey, settings.previousMasterKeys);
  const rateLimit = new RateLimit(settings.rateLimit);

  const features: ServiceFeature[] = [];
  const storage = openStorage(store, keyring, settings);
  const tenancy = createTenancy({ storage, sandboxes, observers: features, settings });
  const { scopes, keys, bearerTokens, auditTrail, workflows: definitions, dueHandlers } = tenancy;
  const purgeScope = (scope: ScopeId) => scopes.purge(scope);
  const fileStore = new FileStore(storage);
  const viaConnections = sendingViaConnections(sendingFiles(sender, fileStore), { ...storage, keyring, connectors });
  const callSender = notingOwnChanges(viaConnections, {
    ...storage,
    loadInstance: (scope, id) => kernel.instances.loadShared(scope, id),
  });
  const kernel: Kernel = createKernel({
    storage,
    scopes,
    definitions,
    sandboxes,
    sender: callSender,
    features,
    purgeScope,
    settings,
    stopping,
  });
  const parts = {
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
  };
  features.push({ dueHandlers }, ...listFeatures({ ...parts, neverPauses: outside.neverPauses }));

  const routes: Route[] = coreRoutes({ storage, kernel, tenancy, features, testClock: settings.testClock, stopping });
  routes.push(...features.flatMap((feature) => feature.routes ?? []), documentRoute(routes));
  const answer = createApp(routes, { scopes, keys, bearerTokens, auditTrail, rateLimit, clock: storage.clock });
  return { storage, kernel, routes, answer, sandboxes, sender, mailer, stop };
}

/** What the function registrations call. */
export interface Service {
  answer(request: Incoming): Promise<Outgoing>;
  work(message: unknown): Promise<void>;
  poison(message: unknown): Promise<void>;
  sweep(): Promise<void>;
  /** Starts a sandbox ahead of need. The first request or message does so too, but a sweep never does. */
  warm(): void;
  /** Takes no new work, commits what is in hand, and hands unanswered calls back. */
  close(): Promise<void>;
}

export function createService(
  settings: Settings,
  store = connectAccount(settings.storage),
  outside?: Outside,
): Service {
  const { kernel, answer, sandboxes, sender, mailer, stop } = assemble(settings, store, outside);
  const running = new Set<Promise<unknown>>();
  let isWarm = false;

  function warm(): void {
    if (!isWarm) sandboxes.warm();
    isWarm = true;
  }

  function tracked<T>(work: Promise<T>): Promise<T> {
    running.add(work);
    return work.finally(() => running.delete(work));
  }

  /** A message only points at due rows, so one that this release cannot read is safely left to the sweep. */
  async function handle(given: unknown, handler: (message: WakeMessage) => Promise<void>): Promise<void> {
    const message = wakeMessage.safeParse(given).data;
    if (message === undefined || message.format > FORMAT) logProblem("unreadable-message", {});
    else await tracked(handler(message));
  }

  return {
    warm,
    answer(request) {
      warm();
      return tracked(answer(request));
    },
    work(given) {
      warm();
      return handle(given, (message) => kernel.dispatcher.take(message));
    },
    poison: (given) => handle(given, kernel.handlePoison),
    sweep: () => tracked(kernel.sweeper.sweep()),
    async close() {
      stop.abort();
      await Promise.race([Promise.allSettled(running), sleep(WIND_DOWN_MS, undefined, { ref: false })]);
      sandboxes.close();
      mailer?.close();
      await sender.close();
    },
  };
}
