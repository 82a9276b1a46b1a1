import type { Storage } from "../../storage/storage.ts";
import type { ServiceFeature } from "../feature.ts";
import { calendarRoutes } from "./routes.ts";

/** The time zone, working days and holidays by which a scope counts business days. */
export function calendar({ rows }: Pick<Storage, "rows">) {
  return { routes: () => calendarRoutes(rows) } satisfies ServiceFeature;
}
