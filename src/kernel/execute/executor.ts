import type { Release } from "../../quota/fair-slots.ts";
import { bytesOf } from "../../sandbox/protocol.ts";
import type { ScopeId } from "../../storage/store.ts";
import type { WakeQueue } from "../../storage/wake-queue.ts";
import type { Committer, Saved } from "../commit/committer.ts";
import { instanceKey } from "../commit/committer.ts";
import { type Room, StorageFull } from "../commit/room.ts";
import type { DueWorker } from "../feature/handlers.ts";
import type { Draft } from "../instance/draft.ts";
import { expireIfDue } from "../instance/lifecycle.ts";
import type { Instance } from "../instance/record.ts";
import type { Scope } from "../instance/scope.ts";
import type { Capacity } from "./capacity.ts";
import type { DriverNeeds, Visit } from "./driver.ts";
import { Driver } from "./driver.ts";
import { SharedDeliveries } from "./shared-deliveries.ts";
import type { Intent } from "./stepper.ts";

/** A step whose caller leaves right after the commit. Calls and effects are left to a worker. */
const IN_PASSING: Intent = { owner: "", answers: [], maySlice: true, stays: false, maxCallMs: 0 };

/** About what a new instance stores besides its input. */
const START_BYTES = 2048;

interface Needs extends DriverNeeds {
  committer: Committer;
  capacity: Capacity;
  room: Room;
  wakeQueue: WakeQueue;
  inlineStarts: boolean;
}

/** The three ways in which an instance comes to run: it is created, it is given an input, or it is due. */
export class Executor {
  /** `deliver`, for inputs of which many come at once, such as the results of children. */
  readonly shared = new SharedDeliveries((...given) => this.deliver(...given));
  readonly #needs: Needs;
  /** The instances that this process is driving, by `instanceKey`. */
  readonly #drivers = new Map<string, Driver>();

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  /**
   * If this worker has room, the first slice runs before the first commit. Otherwise the instance is stored as pending.
   * A caller that will wait `stayMs` drives it on for that long. A taken id is a conflict, and a taken subject blocks.
   */
  create(draft: Draft, stayMs = 0): Promise<Saved> {
    const { instances, committer } = this.#needs;
    const {
      scope,
      instance: { id },
    } = draft;
    const release = this.#drivers.has(instanceKey(scope.id, id)) ? undefined : this.#slotFor(scope);
    return release
      ? this.#withDriver(scope.id, id, { kind: "request", stayMs }, (driver) => driver.start(draft)).finally(release)
      : instances.exclusively(scope.id, id, () => committer.save(undefined, draft));
  }

  /** `create`, for a start that can be refused with `StorageFull`. A taken id is a conflict even then. */
  createIfRoom(draft: Draft, stayMs = 0): Promise<Saved> {
    return this.#ifRoom(draft, () => this.create(draft, stayMs));
  }

  /**
   * `createIfRoom` for the handler of a due row. It answers after the first commit, and the handler's worker drives the
   * instance on. That saves the message and the commit by which another worker would take it up.
   */
  createAndDrive(draft: Draft, worker: DueWorker): Promise<Saved> {
    const { scope, instance } = draft;
    return this.#ifRoom(draft, () => {
      const mayDrive = this.#needs.inlineStarts && !this.#drivers.has(instanceKey(scope.id, instance.id));
      const release = mayDrive && (worker.takeSlot(scope.id) ?? this.#slotFor(scope));
      if (!release) return this.create(draft);
      return new Promise((resolve, reject) => {
        const start = (driver: Driver) =>
          driver.start(draft, (result) => {
            worker.seeThrough(driving);
            resolve(result);
          });
        const driving = this.#withDriver(scope.id, instance.id, { kind: "due" }, start).finally(release);
        driving.catch(reject);
      });
    });
  }

  async #ifRoom(draft: Draft, create: () => Promise<Saved>): Promise<Saved> {
    const { instances, committer, room } = this.#needs;
    const { scope, instance } = draft;
    let release: () => void;
    try {
      release = await room.claim(scope.id, { what: "a new instance", bytes: bytesOf(instance.input) + START_BYTES });
    } catch (error) {
      const current = error instanceof StorageFull ? await instances.load(scope.id, instance.id) : undefined;
      if (current) return { kind: "conflict", current };
      throw error;
    }
    // The meter has the instance from its first commit on, and a caller may stay for long after that.
    const key = instanceKey(scope.id, instance.id);
    committer.commits.once(key, release);
    return create().finally(() => {
      committer.commits.off(key, release);
      release();
    });
  }

  /**
   * Gives an instance an input. If this worker has room, the slice that applies it shares the commit, so the sender's
   * next input finds the instance at its next wait.
   */
  async deliver(scope: Scope, id: string, give: (draft: Draft) => void | Promise<void>): Promise<Instance> {
    const { instances, stepper } = this.#needs;
    const release = this.#slotFor(scope);
    const change = (draft: Draft) => {
      expireIfDue(draft);
      return give(draft);
    };
    try {
      return await instances.update(scope, id, change, release && ((...given) => stepper.step(...given, IN_PASSING)));
    } finally {
      release?.();
    }
  }

  /** Drives an instance that is due, unless this process is driving it already. */
  async drive(scope: ScopeId, id: string): Promise<void> {
    if (!this.poke(scope, id)) await this.#withDriver(scope, id, { kind: "due" }, (driver) => driver.run());
  }

  /** Has this process's driver of the instance look at it again. False if there is none. */
  poke(scope: ScopeId, id: string): boolean {
    const driver = this.#drivers.get(instanceKey(scope, id));
    driver?.poke();
    return driver !== undefined;
  }

  #slotFor(scope: Scope): Release | undefined {
    return this.#needs.inlineStarts ? this.#needs.capacity.tryAcquire(scope) : undefined;
  }

  async #withDriver<T>(scope: ScopeId, id: string, visit: Visit, work: (driver: Driver) => Promise<T>): Promise<T> {
    const { wakeQueue } = this.#needs;
    const driver = new Driver(this.#needs, scope, id, visit);
    this.#drivers.set(instanceKey(scope, id), driver);
    try {
      return await work(driver);
    } finally {
      this.#drivers.delete(instanceKey(scope, id));
      // The dispatcher left a queue message's work to this driver. If the driver did not do it, send a new message.
      if (driver.leavesPokeUnanswered) await wakeQueue.wake(scope);
    }
  }
}
