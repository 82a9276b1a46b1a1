import { rmSync } from "node:fs";
import { afterAll, beforeAll, inject } from "vitest";
import { embeddedAzurite } from "../../dist/src/cli/host/azurite.js";
import { asFetch } from "../../src/http/exchange.ts";
import { createService } from "../../src/service.ts";
import { readSettings } from "../../src/settings.ts";
import { connectAccount } from "../../src/storage/azure/account.ts";
import { temporaryFolder } from "./host.js";
import { claimAccount } from "./shared-azurite.js";
import { connect } from "./tenant.js";

/** An empty storage account for the file: on the suite's shared Azurite if it has one, or else on an Azurite of its own. */
export function useAzurite() {
  const account = {};
  const shared = inject("azurite");
  let release;
  async function startOwn() {
    const folder = temporaryFolder();
    const azurite = await embeddedAzurite(folder, true);
    release = () => azurite.release().then(() => rmSync(folder, { recursive: true }));
    return azurite.connection;
  }
  beforeAll(async () => {
    account.connection = shared ? claimAccount(shared) : await startOwn();
    account.store = connectAccount(account);
  });
  afterAll(() => release?.());
  return account;
}

/**
 * The service in this process, with every storage call passed through `intercept(name, args, proceed)`. Messages are
 * handed straight back to it, so that workers of different tests do not take each other's.
 */
export function startWorker(store, { intercept = (_name, _args, proceed) => proceed(), settings, outside } = {}) {
  const timers = new Set();
  let isClosed = false;
  const send = async (message, delaySeconds) => {
    // A closed worker passes each message on for others, and would get it back for ever.
    if (isClosed) return;
    timers.add(setTimeout(() => service.work(JSON.parse(message)), delaySeconds * 1000));
  };
  const calls = Object.entries({ ...store, send }).map(([name, call]) => [
    name,
    (...args) => intercept(name, args, () => call(...args)),
  ]);
  const env = {
    AzureWebJobsStorage: "Given=above",
    WEIR_OPERATOR_KEY: "the-operator-key",
    WEIR_MASTER_KEY: "a master key of thirty-two letters",
    WEIR_OUTBOUND_ALLOW: "127.0.0.1",
    WEIR_TEST_CLOCK: "1",
    ...settings,
  };
  const service = createService(readSettings(env), Object.fromEntries(calls), outside);
  return {
    ...connect("http://weir.test", env.WEIR_OPERATOR_KEY, asFetch(service.answer)),
    service,
    async close() {
      isClosed = true;
      await service.close();
      for (const timer of timers) clearTimeout(timer);
    },
  };
}
