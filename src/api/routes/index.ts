// The routes of the kernel and of tenancy. Each feature brings its own.
import type { ServiceFeature } from "../../features/feature.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import type { SandboxPool } from "../../sandbox/pool.ts";
import type { Storage } from "../../storage/storage.ts";
import type { Tenancy } from "../../tenancy/tenancy.ts";
import { accountsRoute } from "./accounts.ts";
import { auditRoute } from "./audit.ts";
import { commandRoutes } from "./commands.ts";
import { findingRoutes } from "./finding.ts";
import { grantRoutes } from "./grants.ts";
import { importRoute } from "./imports.ts";
import { instanceRoutes } from "./instances.ts";
import { keyRoutes } from "./keys.ts";
import { overviewRoutes } from "./overview.ts";
import { publishingRoutes } from "./publishing.ts";
import { scopeRoutes } from "./scopes.ts";
import { healthRoute } from "./service.ts";
import { signInRoute } from "./sign-in.ts";
import { testClockRoutes } from "./test-clock.ts";
import { usageRoute } from "./usage.ts";
import { workflowRoutes } from "./workflows.ts";

interface Needs {
  storage: Storage;
  kernel: Kernel;
  tenancy: Tenancy;
  sandboxes: SandboxPool;
  features: readonly ServiceFeature[];
  testClock: boolean;
  stopping: AbortSignal;
}

export function coreRoutes({ storage, kernel, tenancy, sandboxes, features, testClock, stopping }: Needs) {
  const { accounts, store, rows, clock, ledgers, trees, dueRows } = storage;
  const { instances, committer, executor, commands, programs, sweeper } = kernel;
  const { scopes, keys, workflows, publisher, auditTrail } = tenancy;
  return [
    () => [healthRoute(store), signInRoute(tenancy.issuer), accountsRoute(accounts, tenancy.placement)],
    () => scopeRoutes({ rows, clock, scopes, features }),
    () => [usageRoute({ clock, ledgers, trees, scopes, room: kernel.room })],
    () => keyRoutes(keys),
    () => grantRoutes(scopes),
    () => testClockRoutes({ clock, sweeper, isOn: testClock }),
    () => publishingRoutes({ rows, publisher }),
    () => [importRoute({ rows, ledgers, clock, sandboxes })],
    () => workflowRoutes({ workflows, publisher }),
    () => instanceRoutes({ rows, clock, instances, committer, executor, programs, workflows, features, stopping }),
    () => findingRoutes({ rows, clock }),
    () => commandRoutes({ instances, commands, features }),
    () => overviewRoutes({ accounts, rows, clock, ledgers, dueRows, scopes }),
    () => [auditRoute(auditTrail)],
  ] as const;
}
