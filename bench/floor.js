// Weir's storage calls and nothing else: rows of the same number and size, grouped in the same way, on the same Azurite.
import { randomBytes } from "node:crypto";
import { rmSync } from "node:fs";
import { embeddedAzurite } from "../dist/src/cli/host/azurite.js";
import { connectAccount } from "../dist/src/storage/azure/account.js";
import { GroupCommit } from "../dist/src/storage/group-commit.js";
import { temporaryFolder } from "../test/support/host.js";
import { drive } from "./load.js";

const row = (key, bytes) => ({ key, format: 1, body: randomBytes(bytes) });
const put = (key, bytes = 14) => ({ kind: "put", row: row(key, bytes) });
const remove = (key) => ({ kind: "delete", key });

/** A transaction has the ledger's row if one of its commits is debited, and a tally's row if one is counted. */
function groupCommitOn(store) {
  const posting = { denied: new Set(), landed() {}, refused() {} };
  const ledgers = {
    post: async (_scope, debits) => ({ ...posting, write: debits.length > 0 ? put("ledger", 1100) : undefined }),
  };
  const trees = { cover: async () => ({ ...posting, pay: async () => [] }) };
  const tallies = { prepare() {}, post: async () => ({ ...posting, writes: [put("tally|0", 3000)] }) };
  return new GroupCommit(store, ledgers, trees, tallies);
}

function systemOn(commits) {
  const etags = new Map();
  async function commit(key, bytes, more, { debit, isCounted = true } = {}) {
    const etag = etags.get(key);
    const head = { kind: etag ? "replace" : "create", row: row(key, bytes), etag };
    const result = await commits.submit("floor", [head, ...more], debit, isCounted ? [{}] : []);
    if (result.kind !== "landed") throw new Error(`The commit of ${key} was ${result.kind}`);
    etags.set(key, result.etag);
  }
  const inbox = (id) => [`inbox|open|${id}`, `inbox|lead|${id}`];
  const ending = (id) => [remove(`listed|live|${id}`), put(`listed|completed|${id}`, 315), put(`d|later|${id}`)];
  const start = (id, more = []) =>
    commit(`instance|${id}`, 2400, [put(`listed|live|${id}`, 290), ...inbox(id).map((key) => put(key)), ...more]);
  return {
    start,
    decide: (id) =>
      commit(`instance|${id}`, 2250, [
        ...ending(id),
        ...inbox(id).map(remove),
        put(`closed|${id}`, 520),
        put(`worked|lead|${id}`),
      ]),
    async chain(id) {
      const key = `instance|${id}`;
      await commit(key, 2100, [put(`listed|live|${id}`, 290), put(`d|soon|${id}`)], { debit: {} });
      for (let call = 1; call < 10; call++) await commit(key, 2100 + 410 * call, [], { debit: {}, isCounted: false });
      await commit(key, 5200, [...ending(id), remove(`d|soon|${id}`)]);
    },
    async byEvent(id) {
      await commit(`event|${id}`, 300, [put(`recent|${id}`), put(`d|soon|${id}`)]);
      await start(`e${id}`, [put(`subject|${id}`)]);
      await commit(`event|${id}`, 300, [remove(`d|soon|${id}`), put(`d|later|${id}`)], { isCounted: false });
    },
  };
}

export async function withFloor(work) {
  const folder = temporaryFolder();
  const { connection, release } = await embeddedAzurite(folder);
  try {
    const system = systemOn(groupCommitOn(connectAccount({ connection })));
    return await work(system, (round, count) => drive(150, count, (index) => system.byEvent(round + index)));
  } finally {
    await release();
    rmSync(folder, { recursive: true });
  }
}
