import { type ChildProcess, fork } from "node:child_process";
import { createRequire } from "node:module";
import { constants, getPriority, setPriority } from "node:os";
import { text } from "node:stream/consumers";
import { limitGarbage } from "../base/garbage.ts";
import { fromJson, toJson } from "../base/json.ts";
import { logProblem } from "../base/log.ts";
import { MIB } from "../language/sizes.ts";
import { LARGE_MESSAGE, type Order, overrun, type Replies, type Reply } from "./protocol.ts";
import { SLOW_JOB_FD } from "./watchdog.ts";

const HEAP_MB = 384;

export type Death =
  | { kind: "overrun"; place: number; pointer: string; cpuMs: number }
  | { kind: "out-of-memory" }
  /** Ended from outside, through no fault of the job. */
  | { kind: "lost"; detail: string };

/** Orders that were in a batch when its sandbox died. */
const suspects = new WeakSet<object>();

/** One child process. It sees no settings, and its death harms only the job it was running. */
export class Sandbox<Sent extends object = Order> {
  isAlive = true;
  isLowered = false;
  readonly #child: ChildProcess;
  /** Resolves once it has started, or has died. */
  readonly ready: Promise<unknown>;
  #death?: Death;
  #settle: (message: unknown) => void = () => undefined;
  #onSlow: () => void = () => undefined;

  constructor(entry = "#sandbox-child") {
    this.#child = fork(createRequire(import.meta.url).resolve(entry), {
      // Without a fixed threshold, glibc keeps the memory of large buffers that have been freed.
      env: { TZ: "UTC", MALLOC_MMAP_THRESHOLD_: String(MIB), MALLOC_ARENA_MAX: "2" },
      execArgv: [`--max-old-space-size=${HEAP_MB}`, "--max-semi-space-size=4"],
      // Messages are JSON text, since Node's own JSON cannot carry a bigint. This mode copies text without escaping it.
      serialization: "advanced",
      stdio: ["ignore", "pipe", "pipe", "ipc", "pipe"],
    });
    this.ready = this.#next();
    const output = Promise.all([this.#child.stdout, this.#child.stderr].map((stream) => (stream ? text(stream) : "")));
    this.#child.stdio[SLOW_JOB_FD]?.on("data", () => this.#onSlow());
    this.#child.on("message", (message: string) => {
      this.#settle(fromJson(message));
      if (message.length > LARGE_MESSAGE) setImmediate(limitGarbage);
    });
    this.#child.on("error", (error) => this.#die({ kind: "lost", detail: error.message }));
    this.#child.on("exit", async (code, signal) => {
      this.isAlive = false;
      const [stdout = "", stderr = ""] = await output;
      if (stdout.startsWith("{")) this.#die({ kind: "overrun", ...overrun.parse(fromJson(stdout)) });
      else if (/out of memory|invalid size/i.test(stderr)) this.#die({ kind: "out-of-memory" });
      else this.#die({ kind: "lost", detail: `exit ${signal ?? code} ${stderr.slice(-500)}` });
    });
  }

  /** Gives the replies by their order's index. An order with no reply must be sent again. */
  async ask(orders: Sent[], onSlow: () => void): Promise<Map<number, Reply<unknown> | Death>> {
    await this.ready;
    this.#onSlow = onSlow;
    const next = this.#death ?? this.#next();
    // A sandbox that runs out of memory cannot say which order caused it, so that batch is sent again one at a time.
    const sent = orders.some((order) => suspects.has(order)) ? orders.slice(0, 1) : orders;
    if (this.#death === undefined) this.#send(toJson(sent));
    const answer = (await next) as Replies | Death;
    this.#onSlow = () => undefined;
    if ("replies" in answer) {
      if (answer.isWornOut) this.stop();
      return new Map(answer.replies.entries());
    }
    if (answer.kind === "overrun") return new Map([[answer.place, answer]]);
    for (const order of sent) suspects.add(order);
    return new Map(sent.length === 1 ? [[0, answer]] : []);
  }

  /** Lets the worker's other processes have the CPU first. */
  lower(): void {
    const { pid } = this.#child;
    if (this.isLowered || !this.isAlive || pid === undefined) return;
    this.isLowered = true;
    const { PRIORITY_BELOW_NORMAL, PRIORITY_LOW } = constants.priority;
    try {
      setPriority(pid, Math.min(getPriority() + PRIORITY_BELOW_NORMAL, PRIORITY_LOW));
    } catch (error) {
      logProblem("priority-not-lowered", {}, String(error));
    }
  }

  stop(): void {
    this.isAlive = false;
    this.#child.kill("SIGKILL");
  }

  #send(message: string): void {
    this.#child.send(message);
    if (message.length > LARGE_MESSAGE) setImmediate(limitGarbage);
  }

  #next(): Promise<unknown> {
    return new Promise((resolve) => {
      this.#settle = resolve;
    });
  }

  #die(death: Death): void {
    this.isAlive = false;
    this.#death ??= death;
    this.#settle(this.#death);
  }
}
