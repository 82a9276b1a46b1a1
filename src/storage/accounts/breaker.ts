// Calls to an account that hangs would each hold a slot, a request or a lane of the sweep until their deadline. So once
// an account is known to be down, its calls are refused at once, until it answers a probe again.

import { setTimeout as sleep } from "node:timers/promises";
import { logProblem } from "../../base/log.ts";
import { Busy, CALL_TIMEOUT_MS, Outage, type Store } from "../store.ts";

const PROBE_EVERY_MS = 1000;

export const probe = (store: Store) => store.get("$directory", "health");

/** Only tables are judged, since no work goes on without them. `onDown` is called as each outage is found. */
export function withBreaker(name: string, store: Store, onDown: () => void): Store {
  let [isDown, isProbing, answers] = [false, false, 0];

  /** One partition can fail while the others answer, so a failed call is only a reason to ask. */
  async function probeUntilUp(): Promise<void> {
    isProbing = true;
    for (const [sinceMs, answersBefore] = [performance.now(), answers]; ; ) {
      const why: unknown = await probe(store).then(
        () => undefined,
        (error) => error,
      );
      if (why === undefined || answers > answersBefore) break;
      // An account that says it is busy gets as long as one that is silent.
      const isOnlyBusy = why instanceof Busy && performance.now() - sinceMs < CALL_TIMEOUT_MS - PROBE_EVERY_MS;
      if (!isDown && !isOnlyBusy) {
        logProblem("account-down", { account: name }, String(why));
        isDown = true;
        onDown();
      }
      await sleep(PROBE_EVERY_MS, undefined, { ref: false });
    }
    [isDown, isProbing] = [false, false];
  }

  const unlessDown = <T>(call: () => Promise<T>) =>
    isDown ? Promise.reject(new Outage(`The storage account "${name}" is down.`)) : call();

  const judged = <T>(call: () => Promise<T>) =>
    unlessDown(async () => {
      try {
        const answer = await call();
        answers++;
        return answer;
      } catch (error) {
        if (error instanceof Outage && !isProbing) void probeUntilUp();
        throw error;
      }
    });

  return {
    get: (...args) => judged(() => store.get(...args)),
    list: (...args) => judged(() => store.list(...args)),
    transact: (...args) => judged(() => store.transact(...args)),
    putBlob: (...args) => unlessDown(() => store.putBlob(...args)),
    getBlob: (...args) => unlessDown(() => store.getBlob(...args)),
    deleteBlob: (...args) => unlessDown(() => store.deleteBlob(...args)),
    listBlobs: (...args) => unlessDown(() => store.listBlobs(...args)),
    send: (...args) => unlessDown(() => store.send(...args)),
    queueLengths: () => unlessDown(() => store.queueLengths()),
  };
}
