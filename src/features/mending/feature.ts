import type { ServiceFeature } from "../feature.ts";

export function mending(_needs: object) {
  return {} satisfies ServiceFeature;
}
