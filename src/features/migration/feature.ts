import type { ServiceFeature } from "../feature.ts";

export function migration(_needs: object) {
  return {} satisfies ServiceFeature;
}
