import { setTimeout as sleep } from "node:timers/promises";
import { Outage } from "../../src/storage/store.ts";
import { storedRows } from "./rows.js";

/** Starts one instance for each set of arguments to `call: approval`, and gives the approvals' ids. */
export async function askMany(scope, many, name = "many") {
  const names = Object.keys(many[0]).map((each) => [each, `\${ .${each} }`]);
  await scope.publish([{ review: { call: "approval", with: { title: "Pay?", ...Object.fromEntries(names) } } }], {
    name,
  });
  const started = await Promise.all(many.map((input) => scope.start({ input }, name)));
  return Promise.all(started.map(async (each) => (await scope.until(each, "waiting")).waitingFor[0].approval));
}

/** Fails the first try of each change to rows of one kind, as if the worker had died just before it. */
export function losingWrites() {
  const tried = new Set();
  let prefix;
  const faults = {
    lost: 0,
    loseEveryOther(kind) {
      prefix = kind && `${kind}|`;
    },
    intercept(name, args, proceed) {
      const writes = name === "transact" && prefix ? args[1] : [];
      const write = writes.find(({ kind, row, key }) => kind !== "create" && (row?.key ?? key).startsWith(prefix));
      if (write === undefined || tried.has(write.etag ?? write.key)) return proceed();
      tried.add(write.etag ?? write.key);
      faults.lost++;
      return Promise.reject(new Outage("The write was lost."));
    },
  };
  return faults;
}

/** Waits until the scope has no work due within a minute, and moves the clock past the pause after a failure. */
export async function untilQuiet(weir, store, scope) {
  const { keys } = storedRows(store, scope.id);
  for (let calm = 0; calm < 3; await sleep(100)) {
    const { now } = await weir.advance("PT2S");
    const soon = `d|${new Date(Date.parse(now) + 60_000).toISOString()}`;
    calm = (await keys("d|")).some((key) => key < soon) ? 0 : calm + 1;
  }
}
