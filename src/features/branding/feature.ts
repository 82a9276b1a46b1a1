import type { RowStore } from "../../storage/row-store.ts";
import type { ServiceFeature } from "../feature.ts";
import { brandingRoutes } from "./routes.ts";

/** A scope's name, logo, colour and wording, which Weir's own mails and pages use. */
export function branding({ rows }: { rows: RowStore }) {
  return { routes: () => brandingRoutes(rows) } satisfies ServiceFeature;
}
