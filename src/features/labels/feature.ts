import type { ServiceFeature } from "../feature.ts";

export function labels(_needs: object) {
  return {} satisfies ServiceFeature;
}
