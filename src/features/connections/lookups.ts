// A lookup is a part of a dialog whose result the scope may cache, such as a token or the id of a list.

import { fromJson, type JsonObject, toJson } from "../../base/json.ts";
import type { OutboundResponse } from "../../engine/exchange.ts";
import { digestOf } from "../../engine/http/fetching.ts";
import { Transcript } from "./transcript.ts";
import type { Setting } from "./turn.ts";

const SKIPS_CACHE = Transcript.fixedKey("skips cache");

export interface Found<Value> {
  value: Value;
  untilMs: number;
  isCached?: true;
}

export class Lookups {
  /** The innermost lookup, if the cache may answer in place of its first request. */
  cacheable?: { key: string; cacheKey: string };
  readonly #setting: Pick<Setting<unknown>, "connection" | "remember">;
  readonly #transcript: Transcript;
  #depth = 0;

  constructor(setting: Pick<Setting<unknown>, "connection" | "remember">, transcript: Transcript) {
    this.#setting = setting;
    this.#transcript = transcript;
  }

  /** From now on the dialog gets its tokens and lookups from the service. */
  static skipCache(transcript: Transcript): void {
    transcript.set(SKIPS_CACHE, true);
  }

  get isUnderWay(): boolean {
    return this.#depth > 0;
  }

  /** Gives what the transcript has under the key, or else runs `work` and offers its result to the cache. */
  find<Value>(key: string, name: string, work: () => Found<Value>, { skipsCache = false } = {}): Found<Value> {
    const kept = this.#transcript.get<Found<Value>>(key);
    if (kept) return kept;
    const cacheKey = digestOf([this.#setting.connection.revision, name]);
    const outer = this.cacheable;
    const mayUseCache = !skipsCache && !this.#transcript.get(SKIPS_CACHE) && !this.#transcript.hasAny(`${key}/`);
    this.cacheable = mayUseCache ? { key, cacheKey } : undefined;
    this.#depth++;
    try {
      const found = this.#transcript.within(`${key}/`, work);
      this.#setting.remember(cacheKey, found.untilMs, forCache(found));
      return this.#transcript.set(key, found);
    } finally {
      this.cacheable = outer;
      this.#depth--;
    }
  }
}

/** The scope's cache holds responses, so a lookup is stored as one. */
function forCache(found: Found<unknown>): OutboundResponse {
  return { kind: "response", status: 200, headers: {}, body: Buffer.from(toJson(found)).toString("base64") };
}

export function fromCache({ body }: OutboundResponse): JsonObject {
  return { ...fromJson<JsonObject>(Buffer.from(body, "base64").toString()), isCached: true };
}
