import type { ServiceFeature } from "../feature.ts";

export function branding(_needs: object) {
  return {} satisfies ServiceFeature;
}
