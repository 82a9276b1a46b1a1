import { assemble } from "../../dist/src/service.js";
import { readSettings } from "../../dist/src/settings.js";

const key = "k".repeat(32);
const settings = readSettings({ AzureWebJobsStorage: "Never=used", WEIR_OPERATOR_KEY: key, WEIR_MASTER_KEY: key });

/** The descriptions of all routes, from a service that is never run. */
export const routes = assemble(settings, {}).routes.all;
