import { afterAll, beforeAll, onTestFinished } from "vitest";
import { addDuration } from "../../src/base/time.ts";
import { asFetch } from "../../src/http/exchange.ts";
import { assemble } from "../../src/service.ts";
import { readSettings } from "../../src/settings.ts";
import { FORMAT } from "../../src/storage/store.ts";
import { startMicrosoft365 } from "./microsoft365.js";
import { useAzurite } from "./storage.js";
import { connect } from "./tenant.js";

const KEY = "k".repeat(32);

/** Declares an app and the site `hr` with these lists. Gives the site's address, and a connection's settings. */
export function declareOffice(office, lists, origin = office.sharePointUrl) {
  const site = `${origin}/sites/hr`;
  const clientId = office.addApp({ secrets: ["hush"], roles: { graph: ["Sites.ReadWrite.All"] } });
  office.addSite(site, { lists });
  const { tenantId, loginUrl, graphUrl } = office;
  return { site, connection: { kind: "microsoft365", tenantId, clientId, clientSecret: "hush", loginUrl, graphUrl } };
}

/**
 * The service in this process, on Azurite. Its work is done only in `pass`, by its due rows, on a clock that the stand-in
 * shares. With an HTTPS `publicUrl`, the stand-in can notify it.
 */
export function useWatchedOffice(publicUrl) {
  const account = useAzurite();
  let service;
  beforeAll(() => {
    const env = { AzureWebJobsStorage: "Given=below", WEIR_OPERATOR_KEY: KEY, WEIR_MASTER_KEY: KEY };
    const settings = readSettings({ ...env, WEIR_OUTBOUND_ALLOW: "127.0.0.1", WEIR_PUBLIC_URL: publicUrl });
    service = assemble(settings, { ...account.store, send: async () => undefined });
  });
  afterAll(async () => {
    service.stop.abort();
    service.sandboxes.close();
    await service.sender.close();
  });

  return async function begin(lists = { Leave: { columns: { Status: "text" } } }, { isConnected = true } = {}) {
    const { clock, dueRows } = service.storage;
    const fetch = asFetch(service.answer);
    const office = await startMicrosoft365({ nowMs: () => clock.nowMs(), fetch });
    onTestFinished(office.close);
    const { site, connection } = declareOffice(office, lists);
    const weir = connect(publicUrl, KEY, fetch);
    const scope = await weir.scope();
    if (isConnected) await scope.ok("PUT", "/connections/office", connection);

    async function pass(span = "PT0S", { id } = scope) {
      for (const endMs = addDuration(clock.nowMs(), span); ; ) {
        const [next] = await dueRows.list(id, Math.max(endMs, clock.nowMs()), 1);
        clock.setTo(Math.max(next?.atMs ?? endMs, clock.nowMs()));
        if (next === undefined) return;
        await service.kernel.dispatcher.take({ format: FORMAT, scope: id, atMs: 0 });
      }
    }
    const watches = (of = scope) => of.all("/watches");
    const instances = async (name) => (await scope.all(`/instances?workflow=${name}`)).reverse();
    const filter = (type, more) => ({
      with: { type: `sharepoint.${type}`, connection: "office", site, list: "Leave", ...more },
    });

    return {
      ...{ weir, scope, office, site, connection, pass, watches, instances, filter },
      add: (values) => office.addItem(site, "Leave", values),
      change: (id, values) => office.changeItem(site, "Leave", id, values),
      remove: (id) => office.deleteItem(site, "Leave", id),
      call: (operation, more) => ({
        call: "sharepoint",
        with: { connection: "office", site, list: "Leave", operation, ...more },
      }),

      /** Publishes a workflow that starts on the filter, and by default yields its event. */
      onChange: (name, one, { tasks = [{ keep: { set: "${ .[0] }" } }], ...options } = {}) =>
        scope.publish(`schedule: ${JSON.stringify({ on: { one } })}\ndo: ${JSON.stringify(tasks)}`, {
          name,
          ...options,
        }),

      async read() {
        for (const { id } of await watches()) await scope.ok("POST", `/watches/${id}/read`);
        await pass();
      },

      /** The events that have started the workflow. */
      events: async (name) =>
        (await Promise.all((await instances(name)).map((each) => scope.get(each)))).map(({ input }) => input[0]),

      rowKeys: async (prefix) =>
        (await account.store.list(scope.id, { after: prefix, before: `${prefix}\u00ff`, limit: 1000 })).map(
          ({ key }) => key,
        ),
    };
  };
}

/** Events in short, such as "created 1", in order of that text. */
export const told = (events) => events.map(({ type, item }) => `${type.split(".")[2]} ${item}`).sort();
