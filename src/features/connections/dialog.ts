// An operation's exchange with an outside service. The operation is a plain function that calls `send` as if it were
// synchronous. At a request that has no answer yet, `send` throws, and the function runs again from its start once the
// answer is in the transcript. So each request is debited, guarded and stored like any other, and a crash loses nothing.

import type { Json, JsonObject } from "../../base/json.ts";
import type { OutboundResponse, OutboundResult } from "../../engine/exchange.ts";
import type { Fault } from "../../engine/fault.ts";
import { digestOf } from "../../engine/http/fetching.ts";
import { statusFault } from "../../engine/http/response.ts";
import { type Call, requestFor } from "./calls.ts";
import type { KnownConnection } from "./connector.ts";
import { type Exchange, Exchanges } from "./exchanges.ts";
import { fromCache, Lookups } from "./lookups.ts";
import { Transcript } from "./transcript.ts";
import { type Awaited, Interruption, type Setting, type Turn } from "./turn.ts";

const USED_CACHE = Transcript.fixedKey("used cache");
const HAS_WRITTEN = Transcript.fixedKey("has written");

export class Dialog<Facts = JsonObject> {
  readonly #setting: Setting<Facts>;
  readonly #transcript: Transcript;
  readonly #lookups: Lookups;
  readonly #exchanges: Exchanges<Facts>;

  private constructor(setting: Setting<Facts>, entries: Record<string, Json>) {
    this.#setting = setting;
    this.#transcript = new Transcript(entries);
    this.#lookups = new Lookups(setting, this.#transcript);
    this.#exchanges = new Exchanges(setting, this.#transcript, this.#lookups);
  }

  /** Runs the operation as far as the transcript takes it. */
  static play<Facts, Value>(
    setting: Setting<Facts>,
    entries: Record<string, Json>,
    work: (dialog: Dialog<Facts>) => Value,
  ): Turn<Value> {
    try {
      return { kind: "done", value: work(new Dialog(setting, entries)) };
    } catch (thrown) {
      if (!(thrown instanceof Interruption)) throw thrown;
      if (thrown.turn.kind !== "restart") return thrown.turn;
      Dialog.startAfresh(entries);
      return Dialog.play(setting, entries, work);
    }
  }

  static take(entries: Record<string, Json>, { key, lookup }: Awaited, result: OutboundResult, isCached = false): void {
    const transcript = new Transcript(entries);
    if (isCached && lookup !== undefined && result.kind === "response") transcript.set(lookup, fromCache(result));
    else transcript.set(key, { ...transcript.get<Exchange>(key), result });
  }

  /** Forgets all answers, and makes the dialog get its tokens and lookups from the service and not from the cache. */
  static startAfresh(entries: Record<string, Json>): void {
    const transcript = new Transcript(entries);
    transcript.clear();
    Lookups.skipCache(transcript);
  }

  get connection(): KnownConnection<Facts> {
    return this.#setting.connection;
  }

  /** For a service that takes an id by which it knows a repeat. It is the same for each try of the task. */
  get attempt(): string | undefined {
    return this.#setting.task?.attempt;
  }

  /** Each run sees a later time. A request must be the same in every run, so put the time into one only through `once`. */
  get nowMs(): number {
    return this.#setting.nowMs;
  }

  /**
   * Gives a response whose status is 2xx or among `accepts`, and throws a `Fault` for anything else. Before that it
   * deals with a refused token, throttling and passing failures.
   */
  send(call: Call): OutboundResponse {
    const { connection, operation, task } = this.#setting;
    const key = this.#transcript.keyFor(`${call.method} ${call.url}`);
    const isRepeatable = call.isRepeatable ?? call.method !== "POST";
    const via = {
      name: connection.name,
      inheritedFrom: connection.inheritedFrom,
      operation,
      attempt: task && !isRepeatable ? `${task.instance}|${digestOf([task.attempt, key]).slice(0, 22)}` : undefined,
      change: task && call.changes ? { of: call.changes, workflow: task.workflow, instance: task.instance } : undefined,
    };
    const request = { ...requestFor(call), connection: via };
    const response = this.#exchanges.exchange(key, request, { ...call, isRepeatable });
    if (response.status >= 300 && !call.accepts?.includes(response.status))
      throw statusFault(request, response, this.nowMs);
    // A lookup is safe to make again, whatever its method.
    if (call.method !== "GET" && response.status < 300 && !this.#lookups.isUnderWay)
      this.#transcript.set(HAS_WRITTEN, true);
    return response;
  }

  wait(spanMs: number): void {
    const key = this.#transcript.keyFor("wait");
    this.#exchanges.waitUntil(this.#transcript.get<number>(key) ?? this.#transcript.set(key, this.nowMs + spanMs));
  }

  /** Keeps what `work` gives in place of its answers, so that later runs neither store nor parse those again. */
  once<Value extends Json>(name: string, work: () => Value): Value {
    const key = this.#transcript.keyFor(`once ${name}`);
    const kept = this.#transcript.get<Value>(key);
    return kept === undefined ? this.#transcript.set(key, this.#transcript.within(`${key}/`, work)) : kept;
  }

  /** Like `once`, for a lookup that all users of the connection share. `name` must say all that it depends on. */
  shared<Value extends Json>(name: string, keepForMs: number, work: () => Value): Value {
    const key = Transcript.fixedKey(digestOf(name).slice(0, 12));
    const found = this.#lookups.find(key, name, () => ({ value: work(), untilMs: this.nowMs + keepForMs }));
    if (found.isCached) this.#transcript.set(USED_CACHE, true);
    return found.value;
  }

  /**
   * Throws a fault that an outdated lookup could have caused. If the dialog used the cache and has changed nothing
   * outside yet, the operation starts again without the cache instead.
   */
  doubt(thrown: Fault): never {
    const mayHelp = this.#transcript.get(USED_CACHE) && !this.#transcript.get(HAS_WRITTEN);
    throw mayHelp ? new Interruption({ kind: "restart" }) : thrown;
  }

  /** The permissions that the connection's token for this origin lists. */
  rolesAt(origin: string): string[] {
    return this.#exchanges.token(origin).roles ?? [];
  }

  /** A token need not be readable, and `rolesAt` then says nothing about what it allows. */
  showsRolesAt(origin: string): boolean {
    return this.#exchanges.token(origin).roles !== undefined;
  }
}
