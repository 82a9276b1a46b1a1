import type { ServiceFeature } from "../feature.ts";

export function delegations(_needs: object) {
  return {} satisfies ServiceFeature;
}
