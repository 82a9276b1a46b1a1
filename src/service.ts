// Puts the service together.

import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { createApp } from "./api/app.ts";
import { consoleFiles } from "./api/console.ts";
import { RouteTable } from "./api/route-table.ts";
import { coreRoutes } from "./api/routes/index.ts";
import { documentRoute, schemaRoute } from "./api/routes/service.ts";
import { logProblem } from "./base/log.ts";
import { BUILT_INS, CONNECTORS as connectors } from "./built-ins.ts";
import { smtpServerOf } from "./connectors/microsoft365/mail/smtp.ts";
import { notingOwnChanges } from "./connectors/microsoft365/watch/own-changes.ts";
import { listFeatures } from "./feature-list.ts";
import { sendingViaConnections } from "./features/connections/sending.ts";
import type { ServiceFeature } from "./features/feature.ts";
import { FileStore } from "./features/files/file-store.ts";
import { sendingFiles } from "./features/files/transfers.ts";
import type { Incoming, Outgoing } from "./http/exchange.ts";
import { Room } from "./kernel/commit/room.ts";
import { BacklogThrottle } from "./kernel/execute/backlog-throttle.ts";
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
import { openStorage } from "./storage/storage.ts";
import type { ScopeId, Store } from "./storage/store.ts";
import { FORMAT } from "./storage/store.ts";
import type { WakeMessage } from "./storage/wake-queue.ts";
import { wakeMessage } from "./storage/wake-queue.ts";
import { createTenancy } from "./tenancy/tenancy.ts";

const WIND_DOWN_MS = 3000;

/** What a workflow test or a simulation puts in place of the real thing. */
export interface Outside {
  /** By name, the storage accounts after the first. */
  accounts?: ReadonlyMap<string, Store>;
  sender?: Sender;
  mailer?: Mailer;
  sandboxes?: SandboxPool;
  /** Neither a 429 nor a likely echo holds anything back. A workflow test sets this, so that its steps need not wait. */
  neverPauses?: boolean;
}

type RoutesOf<Each> = Each extends { routes: () => readonly (infer Own)[] } ? Own : never;

/** The client's types follow from this. */
export type ServiceRoute =
  | ReturnType<typeof documentRoute | typeof schemaRoute>
  | ReturnType<ReturnType<typeof coreRoutes>[number]>[number]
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
  const further =
    outside.accounts ?? new Map(settings.accounts.map(({ name, access }) => [name, connectAccount(access)]));
  const storage = openStorage(store, keyring, { testClock: settings.testClock, further });
  const tenancy = createTenancy({ storage, sandboxes, observers: features, settings });
  const { scopes, keys, bearerTokens, auditTrail, workflows: definitions, dueHandlers } = tenancy;
  const purgeScope = (scope: ScopeId) => scopes.purge(scope);
  const room = new Room(storage.rows, scopes);
  const throttle = new BacklogThrottle();
  const fileStore = new FileStore({ ...storage, room, throttle });
  const viaConnections = sendingViaConnections(sendingFiles(sender, fileStore), { ...storage, keyring, connectors });
  const callSender = notingOwnChanges(viaConnections, {
    ...storage,
    loadInstance: (scope, id) => kernel.instances.loadShared(scope, id),
  });
  const kernel: Kernel = createKernel({
    storage,
    scopes,
    room,
    definitions,
    sandboxes,
    sender: callSender,
    throttle,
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

  const core = coreRoutes({
    storage,
    kernel,
    tenancy,
    sandboxes,
    features,
    testClock: settings.testClock,
    stopping,
  });
  const routes: RouteTable = new RouteTable([
    ...core,
    ...features.flatMap((feature) => feature.routes ?? []),
    () => [schemaRoute(BUILT_INS), documentRoute(() => routes.all)],
  ]);
  const gate = { scopes, keys, bearerTokens, auditTrail, rateLimit, clock: storage.clock };
  const answer = createApp(routes, gate, consoleFiles(tenancy.issuer));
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
