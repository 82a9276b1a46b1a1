import { logProblem } from "../../base/log.ts";
import { startSpan } from "../../base/telemetry.ts";
import type { OutboundRequest, OutboundResult } from "../../engine/exchange.ts";
import type { Sending } from "../../outbound/http.ts";
import { OwnWaits } from "../../outbound/own-waits.ts";
import type { FairSlots } from "../../quota/fair-slots.ts";
import type { Clock } from "../../storage/clock.ts";
import type { ScopeId } from "../../storage/store.ts";
import type { Answer, RequestLabel } from "../instance/answers.ts";
import { isSameAttempt, labelOf } from "../instance/answers.ts";
import type { Claim, Instance } from "../instance/record.ts";
import { ResponseMemory } from "./large-responses.ts";
import type { Passes } from "./passes.ts";

interface Call {
  claim: Claim;
  label: RequestLabel;
  abort: AbortController;
  waits: OwnWaits;
  /** How much of the waits has been added to the task's own timeout, and how much the step under way would add. */
  excused: { committedMs: number; offeredMs: number };
  answer?: Answer;
}

export interface CallSender {
  /** Gives no result if the call failed through a fault of the service's own. The call is then made again. */
  send(
    scope: ScopeId,
    request: OutboundRequest,
    sending: Sending & { signal: AbortSignal },
  ): Promise<OutboundResult | undefined>;
}

export interface CallNeeds {
  sender: CallSender;
  clock: Clock;
  passes: Passes;
  /** Shared by all drivers, so that few large responses are in memory at once. */
  largeResponses: FairSlots;
}

const idOf = ({ bookmark, epoch }: Claim) => `${bookmark}.${epoch}`;

/** The requests that one driver has sent, from the claim until the answer is committed. */
export class Calls {
  readonly #needs: CallNeeds;
  readonly #scope: ScopeId;
  readonly #owner: string;
  readonly #onAnswer: () => void;
  readonly #calls = new Map<string, Call>();

  constructor(needs: CallNeeds, scope: ScopeId, owner: string, onAnswer: () => void) {
    this.#needs = needs;
    this.#scope = scope;
    this.#owner = owner;
    this.#onAnswer = onAnswer;
  }

  get count(): number {
    return this.#calls.size;
  }

  /** How many have no answer yet. */
  get openCount(): number {
    let open = 0;
    for (const { answer } of this.#calls.values()) if (answer === undefined) open++;
    return open;
  }

  get answers(): Answer[] {
    return [...this.#calls.values()].flatMap(({ answer }) => answer ?? []).sort((a, b) => a.atMs - b.atMs);
  }

  /** By bookmark, how much later the tasks' own timeouts should be, because Weir has made their calls wait. */
  offerExtensions(): Map<number, number> {
    const extensions = new Map<number, number>();
    for (const { claim, waits, excused } of this.#calls.values()) {
      excused.offeredMs = Math.max(waits.excusedMs - excused.committedMs, 0);
      if (excused.offeredMs > 0) extensions.set(claim.bookmark, excused.offeredMs);
    }
    return extensions;
  }

  /**
   * Brings the calls in line with a committed instance: sends what it shows as ours and unsent, and breaks off what is
   * no longer ours. Going by the stored claims also covers a commit that landed although it reported failure.
   */
  follow(instance: Instance | undefined): void {
    const own = new Map(
      instance?.claims.filter(({ owner }) => owner === this.#owner).map((claim) => [idOf(claim), claim]),
    );
    for (const [id, { claim, abort, answer, excused }] of this.#calls) {
      excused.committedMs += excused.offeredMs;
      excused.offeredMs = 0;
      const isOwedToHistory = answer?.result && instance?.abandoned?.some((each) => isSameAttempt(each, claim));
      if (own.has(id) || isOwedToHistory) continue;
      // With no reason given, each finished call would pay for an exception and its stack.
      abort.abort("dropped");
      this.#calls.delete(id);
    }
    for (const [id, claim] of own) if (instance && !this.#calls.has(id)) this.#send(instance, claim);
  }

  /** Gives up the unanswered calls, so that another worker need not wait for their claims to run out. */
  abandon(): void {
    for (const call of this.#calls.values()) {
      call.answer ??= { claim: call.claim, label: call.label, atMs: this.#needs.clock.nowMs() };
      call.abort.abort();
    }
  }

  #send(instance: Instance, claim: Claim): void {
    const { sender, clock, passes } = this.#needs;
    const need = instance.bookmarks.find(({ id }) => id === claim.bookmark)?.need;
    if (need?.kind !== "request") return;
    const label = labelOf(instance, claim.bookmark);
    const span = startSpan("call", this.#scope, instance, { "weir.task": label.pointer });
    const waits = new OwnWaits();
    const call: Call = { claim, label, abort: new AbortController(), waits, excused: { committedMs: 0, offeredMs: 0 } };
    this.#calls.set(idOf(claim), call);
    const { signal } = call.abort;
    const memory = new ResponseMemory(this.#needs.largeResponses, this.#scope, signal);
    const beforeLarge = (bytes: number) => waits.during(memory.reserve(bytes));
    const send = () => sender.send(this.#scope, need.request, { signal, waits, beforeLarge });
    const failed = (error: unknown) =>
      void logProblem("call-failed", { scope: this.#scope, instance: instance.id }, error);
    void passes
      .send(claim.bookmark, signal, () => send().catch(failed))
      .then(({ result, isUnsent }) => {
        span
          .setAttribute("weir.outcome", result?.kind === "response" ? result.status : (result?.cause ?? "none"))
          .end();
        memory.keepOnly(result?.kind === "response" ? Buffer.byteLength(result.body, "base64") : 0);
        call.answer ??= { claim, label, result, isUnsent, atMs: clock.nowMs() };
        this.#onAnswer();
      });
  }
}
