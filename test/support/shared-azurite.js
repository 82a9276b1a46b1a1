// One Azurite for a whole run, with an account for each test file. A fresh Azurite takes a second of CPU to start, and
// answers slowly until Node has compiled its code. vitest.config.js names this file as a suite's `globalSetup`.
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { embeddedAzurite } from "../../dist/src/cli/host/azurite.js";
import { temporaryFolder } from "./host.js";

/** Azurite reads its accounts only from its environment, so there are more than a run needs. */
const ACCOUNTS = Array.from({ length: 2000 }, (_, index) => `test${index}`);
const KEY = Buffer.from("weir-test").toString("base64");

export async function setup(project) {
  const folder = temporaryFolder();
  process.env.AZURITE_ACCOUNTS = ACCOUNTS.map((name) => `${name}:${KEY}`).join(";");
  const { connection, release } = await embeddedAzurite(folder, true);
  delete process.env.AZURITE_ACCOUNTS;
  project.provide("azurite", { connection, folder });
  return async () => {
    await release();
    rmSync(folder, { recursive: true });
  };
}

/** The connection string of an empty account. Only one process can make the account's folder, so only one gets it. */
export function claimAccount({ connection, folder }) {
  for (const name of ACCOUNTS) {
    try {
      mkdirSync(join(folder, name));
      return connection.replaceAll("devstoreaccount1", name).replace(/AccountKey=[^;]+/, `AccountKey=${KEY}`);
    } catch (error) {
      if (error.code !== "EEXIST") throw error;
    }
  }
  throw new Error("Every account of the shared Azurite has been used. Start Vitest again.");
}
