import { setTimeout as sleep } from "node:timers/promises";
import { logProblem } from "../../base/log.ts";
import type { Bookmark } from "../../engine/exchange.ts";
import type { Clock } from "../../storage/clock.ts";
import { Outage } from "../../storage/store.ts";
import type { AdmissionHooks, Answering, OpenRequest, Pass } from "../feature/admission.ts";
import type { Answer } from "../instance/answers.ts";
import { heldBack, unclaimed } from "../instance/claims.ts";
import type { Draft } from "../instance/draft.ts";
import { extendTimeouts, liftHolds, settleHolds } from "../instance/holds.ts";

const isRequest = (bookmark: Bookmark): bookmark is OpenRequest => bookmark.need.kind === "request";
const leavesAtMs = (passes: readonly Pass[]) => Math.max(0, ...passes.map(({ fromMs = 0 }) => fromMs));
const hasLapsed = (passes: readonly Pass[], nowMs: number) =>
  passes.some((pass) => (pass.untilMs ?? nowMs) < nowMs || pass.isWithdrawn?.(nowMs));

interface Needs {
  features: readonly AdmissionHooks[];
  clock: Clock;
}

/** The passes that one driver has been given. They outlast a draft that is thrown away, and each is settled once. */
export class Passes {
  readonly #needs: Needs;
  readonly #scope: string;
  /** By bookmark, the requests that every feature has let through. */
  readonly #inHand = new Map<number, Pass[]>();
  readonly #settling = new Set<Promise<void>>();

  constructor(needs: Needs, scope: string) {
    this.#needs = needs;
    this.#scope = scope;
  }

  /** Gives those of the wanted requests that may be claimed. Features hold the others in the draft. */
  async admit(draft: Draft, wanted: readonly Bookmark[]): Promise<Bookmark[]> {
    const { features, clock } = this.#needs;
    const { instance, nowMs } = draft;
    const seen = new Set([...wanted.map(({ id }) => id), ...(instance.holds ?? []).map(({ bookmark }) => bookmark)]);
    const later = unclaimed(instance, Date.now()).filter(({ id }) => !seen.has(id));
    if (wanted.length === 0 && later.length === 0) return [];

    for (const { id } of wanted) if (hasLapsed(this.#inHand.get(id) ?? [], clock.nowMs())) this.#giveBack(id);
    let now = wanted.filter(({ id }) => !this.#inHand.has(id)).filter(isRequest);
    const given = new Map(now.map(({ id }) => [id, [] as Pass[]]));
    try {
      for (const feature of features) {
        if (feature.admit === undefined) continue;
        const passes = await feature.admit(draft, { now, later: later.filter(isRequest) });
        for (const [id, pass] of passes) given.get(id)?.push(pass);
        const held = heldBack(instance, nowMs);
        now = now.filter(({ id }) => !held.has(id));
      }
      for (const { id } of now) {
        this.#inHand.set(id, given.get(id) ?? []);
        given.delete(id);
      }
    } finally {
      this.#settle([...given.values()].flat());
    }

    const admitted = wanted.filter(({ id }) => this.#inHand.has(id));
    liftHolds(draft, ({ bookmark }) => admitted.some(({ id }) => id === bookmark));
    settleHolds(draft);
    for (const request of admitted) {
      const waitMs = leavesAtMs(this.#inHand.get(request.id) ?? []) - nowMs;
      if (waitMs > 0) extendTimeouts(draft, new Map([[request.id, waitMs]]));
    }
    return admitted;
  }

  /** Sends a claimed request within the time that its passes allow, or not at all. `send` must not reject. */
  async send(id: number, dropped: AbortSignal, send: () => Answering): Promise<Pick<Answer, "result" | "isUnsent">> {
    const { clock } = this.#needs;
    const passes = this.#inHand.get(id);
    if (passes === undefined) return { isUnsent: true };
    this.#inHand.delete(id);
    const fromMs = leavesAtMs(passes);
    while (clock.nowMs() < fromMs && !dropped.aborted) await sleep(fromMs - clock.nowMs());
    const answer = dropped.aborted || hasLapsed(passes, clock.nowMs()) ? undefined : send();
    this.#settle(passes, answer);
    return answer ? { result: await answer } : { isUnsent: true };
  }

  /** Call it once the claims of a commit are being sent. */
  giveBackUnused(): void {
    for (const id of this.#inHand.keys()) this.#giveBack(id);
  }

  async close(): Promise<void> {
    this.giveBackUnused();
    await Promise.all(this.#settling);
  }

  #giveBack(id: number): void {
    this.#settle(this.#inHand.get(id) ?? []);
    this.#inHand.delete(id);
  }

  /** A feature must outlive a crash that skips this, so a failure here is only logged. */
  #settle(passes: readonly Pass[], answer?: Answering): void {
    for (const pass of passes) {
      const settling = pass
        .settle(answer)
        .catch((error: unknown) => {
          if (error instanceof Outage) logProblem("pass-delayed", { scope: this.#scope }, error.message);
          else logProblem("pass-failed", { scope: this.#scope }, error);
        })
        .finally(() => this.#settling.delete(settling));
      this.#settling.add(settling);
    }
  }
}
