import type { ServiceFeature } from "../../feature.ts";

export function approvalMails(_needs: object) {
  return {} satisfies ServiceFeature;
}
