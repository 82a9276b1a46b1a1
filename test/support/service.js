import { afterAll, beforeAll, beforeEach, expect, inject } from "vitest";
import { startHost } from "./host.js";
import { startMock } from "./mock.js";
import { claimAccount } from "./shared-azurite.js";

/** One host for the file, and a fresh mock server for each test. The host must log no bug. */
export function useService(settings = () => ({})) {
  const weir = {};
  const mock = {};
  beforeAll(async () => {
    const [given, shared] = [await settings(), inject("azurite")];
    const needsEmbedded = !shared || given.WEIR_DATA_DIR || given.WEIR_ACCOUNTS;
    Object.assign(
      weir,
      await startHost(needsEmbedded ? given : { AzureWebJobsStorage: claimAccount(shared), ...given }),
    );
  });
  beforeEach(async () => {
    Object.assign(mock, await startMock());
    return mock.close;
  });
  afterAll(async () => {
    await weir.stop();
    expect(weir.printed.log).not.toMatch(/-failed"|Error:/);
  });
  return { weir, mock };
}
