import type { ServiceFeature } from "../feature.ts";

export function indexing(_needs: object) {
  return {} satisfies ServiceFeature;
}
