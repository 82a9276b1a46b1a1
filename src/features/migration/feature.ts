import { Refusal } from "../../base/refusal.ts";
import type { ServiceFeature } from "../feature.ts";
import type { MigrateDraft } from "./target.ts";

export function migration(_needs: object) {
  const migrateDraft: MigrateDraft = () => Promise.reject(new Refusal("misfit", "Instances cannot be moved yet."));
  return { migrateDraft, routes: [] } satisfies ServiceFeature & { migrateDraft: MigrateDraft };
}
