// Takes one request of a dialog to its final answer: signs in, and repeats the request when that may help.

import type { OutboundRequest, OutboundResponse, OutboundResult } from "../../engine/exchange.ts";
import { fault } from "../../engine/fault.ts";
import { digestOf, FETCH_TIMEOUT_MS } from "../../engine/http/fetching.ts";
import { failureFault, jsonOf, statusFault } from "../../engine/http/response.ts";
import type { Call } from "./calls.ts";
import type { Found, Lookups } from "./lookups.ts";
import { Transcript } from "./transcript.ts";
import { nextTry, OutcomeUnknown, type Tries, withNewToken } from "./tries.ts";
import { Interruption, type Setting } from "./turn.ts";
import { needsNewToken, verdictOf } from "./verdict.ts";

/** A request's entry in the transcript. */
export type Exchange = Tries & { result?: OutboundResult };

type Token = { ticket: string; roles?: string[] };

export class Exchanges<Facts> {
  readonly #setting: Setting<Facts>;
  readonly #transcript: Transcript;
  readonly #lookups: Lookups;

  constructor(setting: Setting<Facts>, transcript: Transcript, lookups: Lookups) {
    this.#setting = setting;
    this.#transcript = transcript;
    this.#lookups = lookups;
  }

  waitUntil(untilMs = 0): void {
    if (untilMs > this.#setting.nowMs) throw new Interruption({ kind: "wait", untilMs });
  }

  token(origin: string, skipsCache = false): Token {
    const key = this.#tokenKey(origin);
    if (this.#isOutdated(key)) this.#transcript.delete(key);
    const signIn = () => {
      const { connector, connection, operation } = this.#setting;
      const via = { name: connection.name, inheritedFrom: connection.inheritedFrom, operation, signIn: origin };
      const request = { method: "POST", url: connection.tokenUrl, headers: {}, timeoutMs: FETCH_TIMEOUT_MS };
      const response = this.exchange(`${key}/request`, { ...request, connection: via }, { isRepeatable: true });
      if (response.status >= 500 || response.status === 429)
        throw statusFault({ ...request, connection: via }, response, this.#setting.nowMs);
      if (response.status >= 300) {
        const why = connector.explainRefusal(response, connection, this.#setting.nowMs);
        throw fault("authentication", `The connection "${connection.name}" cannot sign in. ${why}`);
      }
      const { lifeMs, ...value } = jsonOf(response) as Token & { lifeMs: number };
      // It leaves the cache early, so that it does not expire on its way to the server.
      return { value, untilMs: this.#setting.nowMs + lifeMs - Math.min(120_000, lifeMs / 2) };
    };
    return this.#lookups.find(key, `token ${origin}`, signIn, { skipsCache }).value;
  }

  /** Gives the final answer to a request. Until there is one, it ends the run with the request or with a wait. */
  exchange(
    key: string,
    request: OutboundRequest & Required<Pick<OutboundRequest, "connection">>,
    { isRepeatable, isLasting, tokenFor }: Pick<Call, "isLasting" | "tokenFor"> & { isRepeatable: boolean },
  ): OutboundResponse {
    const { result, ...tries } = this.#transcript.get<Exchange>(key) ?? {};
    if (result?.kind === "response" && result.status >= 400 && isLasting?.(result)) return result;
    const next = result ? this.#nextTry(result, tries, isRepeatable, tokenFor) : tries;
    if (result && next === undefined) {
      if (!isRepeatable && verdictOf(result) === "unsure")
        throw new OutcomeUnknown(request, result, this.#setting.nowMs);
      if (result.kind === "failure") throw failureFault(request, result);
      return result;
    }
    if (result) this.#transcript.set(key, next);
    this.waitUntil(next?.notBeforeMs);
    const ticket = tokenFor && this.token(tokenFor, next?.refusedTokens !== undefined).ticket;
    throw new Interruption({
      kind: "send",
      request: { ...request, connection: { ...request.connection, ticket } },
      cacheKey: this.#lookups.cacheable?.cacheKey,
      awaited: { key, lookup: this.#lookups.cacheable?.key },
    });
  }

  /** The key includes the connection's revision, so that a new credential never uses the old one's token. */
  #tokenKey(origin: string): string {
    return Transcript.fixedKey(`token ${digestOf([this.#setting.connection.revision, origin]).slice(0, 12)}`);
  }

  #isOutdated(tokenKey: string): boolean {
    return (this.#transcript.get<Found<Token>>(tokenKey)?.untilMs ?? 0) <= this.#setting.nowMs;
  }

  #nextTry(result: OutboundResult, tries: Tries, isRepeatable: boolean, tokenFor?: string): Tries | undefined {
    if (tokenFor && needsNewToken(result)) {
      const key = this.#tokenKey(tokenFor);
      const next = withNewToken(tries, this.#isOutdated(key));
      if (next) this.#transcript.delete(key);
      return next;
    }
    return this.#setting.task && nextTry(result, tries, isRepeatable, this.#setting.nowMs);
  }
}
