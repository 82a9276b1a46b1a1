import { setTimeout as sleep } from "node:timers/promises";
import { instanceKey } from "../commit/committer.ts";
import type { Draft } from "../instance/draft.ts";
import { gatheringMs } from "../instance/inputs.ts";
import type { Instance } from "../instance/record.ts";
import type { Scope } from "../instance/scope.ts";

type Give = (draft: Draft) => void;

interface Waiting {
  give: Give;
  settle(delivered: Promise<Instance>): void;
}

/**
 * Gives an instance all the inputs that are waiting for it in this worker, in one step. They succeed or fail together,
 * so this suits only an input that cannot be refused and that adds no row to the transaction.
 */
export class SharedDeliveries {
  readonly #deliver: (scope: Scope, id: string, give: Give) => Promise<Instance>;
  readonly #lines = new Map<string, Waiting[]>();

  constructor(deliver: (scope: Scope, id: string, give: Give) => Promise<Instance>) {
    this.#deliver = deliver;
  }

  deliver(scope: Scope, id: string, give: Give): Promise<Instance> {
    return new Promise((settle) => {
      const line = this.#lines.get(instanceKey(scope.id, id));
      if (line) line.push({ give, settle });
      else void this.#drain(scope, id, [{ give, settle }]);
    });
  }

  async #drain(scope: Scope, id: string, line: Waiting[]): Promise<void> {
    const key = instanceKey(scope.id, id);
    this.#lines.set(key, line);
    while (line.length > 0) {
      const taken = line.splice(0);
      const delivered = this.#deliver(scope, id, (draft) => {
        const { inbox } = draft.instance;
        for (const { give } of taken) give(draft);
        // Those that came meanwhile may be newer than this snapshot. They join only if there will be a commit, whose
        // ETag shows that it was still the latest.
        if (draft.instance.inbox === inbox) return;
        const late = line.splice(0);
        taken.push(...late);
        for (const { give } of late) give(draft);
      });
      // Each sender gets the failure.
      const pauseMs = await delivered.then(gatheringMs, () => 0);
      for (const { settle } of taken) settle(delivered);
      // A sender that is alone may be waiting to send its next input, so nothing would gather.
      if (pauseMs > 0 && taken.length + line.length > 1) await sleep(pauseMs);
    }
    this.#lines.delete(key);
  }
}
