import type { ServiceFeature } from "../feature.ts";

export function calendar(_needs: object) {
  return {} satisfies ServiceFeature;
}
