import type { ServiceFeature } from "../feature.ts";

export function handOver(_needs: object) {
  return {} satisfies ServiceFeature;
}
