import type { ServiceFeature } from "../feature.ts";

export function workReports(_needs: object) {
  return {} satisfies ServiceFeature;
}
