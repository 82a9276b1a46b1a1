import type { RouteGroup } from "../http/route.ts";
import type { Feature } from "../kernel/feature/feature.ts";
import type { RowType } from "../storage/rows.ts";
import type { ScopeId } from "../storage/store.ts";
import type { WorkflowObserver } from "../tenancy/publisher.ts";
import type { Composer } from "./composer.ts";

/** A feature as `feature-list.ts` lists it: its hooks into the kernel and the catalogue, and its part of the API. */
export interface ServiceFeature extends Feature, WorkflowObserver {
  readonly routes?: RouteGroup;
  readonly composers?: readonly Composer[];
  /** Sealed rows that never lapse, and so must be sealed again when the master key changes. */
  readonly lastingSealedRows?: readonly RowType<unknown>[];
  /** Runs once a scope's variables or its `inherit` have been set. A crash can skip it. */
  afterVariablesChange?(scope: ScopeId): Promise<void>;
}
