// One scope as a scenario sees it: a REST client, and a view of what is stored.
import assert from "node:assert/strict";
import { definition } from "../support/definition.js";
import { contentOf, FollowedInstance, kindOf, wholeSnapshot } from "./stored.js";
import { DAY_MS, HOUR_MS, MINUTE_MS, nowMs, sleep } from "./virtual-time.js";

const IDLE_FOR_MS = 30 * MINUTE_MS;

export class Scope {
  /** Every instance that was ever stored, by id. */
  instances = new Map();
  /** Every request that has reached the API. */
  requests = [];
  /** Set as its deletion is asked for. From then on its rows vanish in any order, and no invariant reads them. */
  isDoomed = false;
  /** The limits that it was created with. */
  limits;
  /** Resolves once it is stored. */
  created;
  /** Whether other scenarios may put their scopes below it. */
  isShared;
  /** A step runs more than one slice only if the host answers a task within it, as it does `call: file`. */
  slicesPerStep = 1;
  /** Its workflows call a server of the scenario's own, so `requests` does not have their calls. */
  hasOwnServer = false;
  #world;

  constructor(world, id) {
    this.#world = world;
    this.id = id;
  }

  /** Sends the request once. After a 503 it may or may not have had its effect. */
  callOnce(method, path, body, headers) {
    return this.#world.cluster.ask({ method, path: `/scopes/${this.id}${path}`, body, headers });
  }

  /** As a careful client would, it repeats what got no answer. */
  async call(...request) {
    for (; ; await sleep(500)) {
      const answer = await this.callOnce(...request);
      if (answer.status !== 503) return answer;
    }
  }

  /** Gives the body of an answer that must be a 2xx. */
  async must(method, path, ...rest) {
    const { status, body } = await this.call(method, path, ...rest);
    assert.ok(status < 300, `${method} ${this.id}${path} got ${status}: ${JSON.stringify(body)}`);
    return body;
  }

  /** `more` holds other top-level fields of the definition, and its `metadata`. */
  publish(name, tasks, { metadata, ...more } = {}) {
    const fields = Object.entries({ ...more, do: tasks }).map(([field, value]) => `${field}: ${JSON.stringify(value)}`);
    return this.must("POST", "/workflows", definition(fields.join("\n"), { name, metadata }));
  }

  async start(workflow, id, more) {
    await this.must("POST", `/workflows/${workflow}/instances`, { id, ...more });
    assert.ok(this.instances.has(id), `The start of ${this.id}/${id} was acknowledged, and is not stored`);
    return this.instances.get(id);
  }

  /** Waits for a condition, and fails if it does not come within so long after the faults have stopped. */
  until(what, condition, withinMs = HOUR_MS) {
    return this.#world.until(this, what, condition, withinMs);
  }

  /** Waits until nothing more is about to happen, after which a count can be taken as final. */
  async untilIdle() {
    const isOpen = (request) => request.isOpen && !request.worker.isDown;
    const isIdle = () => this.firstDueMs > nowMs() + IDLE_FOR_MS && !this.requests.some(isOpen);
    await sleep(Math.max(0, this.#world.cluster.calmFromMs - nowMs()));
    // A worker may still hold something that it is about to write, such as a late answer.
    do {
      await this.until("its work to end", isIdle, DAY_MS);
      await sleep(MINUTE_MS);
    } while (!isIdle());
  }

  row(key) {
    return this.#world.store.partitions.get(this.id)?.get(key);
  }

  rows(prefix = "") {
    return this.#world.store.partitions.get(this.id)?.between(prefix, `${prefix}\uffff`) ?? [];
  }

  get blobNames() {
    return [...this.#world.store.blobs.keys()].filter((name) => name.startsWith(`${this.id}/`));
  }

  get firstDueMs() {
    const [first] = this.rows("d|");
    return first ? Date.parse(first.key.split("|")[1]) : Number.POSITIVE_INFINITY;
  }

  /** What the scope has used is the sum over these. */
  get ledgers() {
    const whole = this.row("ledger");
    const parts = [...this.rows("ledger|")].map((row) => this.read(row).ledger);
    return whole ? [this.read(whole), ...parts] : parts;
  }

  read(row) {
    return contentOf(this.#world.store, row);
  }

  /** Takes in one transaction, and tells what it did to each instance. */
  follow(changes) {
    // An id can be barred by a tombstone without ever having been an instance.
    const isInstance = ({ key, after }) =>
      this.instances.has(key.slice("instance|".length)) || (after && this.read(after).status !== "gone");
    return changes
      .filter((change) => kindOf(change.key) === "instance" && isInstance(change))
      .map(({ key, after }) => {
        const id = key.slice("instance|".length);
        if (!this.instances.has(id)) this.instances.set(id, new FollowedInstance(id));
        const instance = this.instances.get(id);
        const pages = changes.filter((each) => each.after && each.key.startsWith(`history|${id}|`));
        const before = instance.snapshot;
        const entries = instance.advance(
          after && wholeSnapshot(this.#world.store, after),
          pages.map((page) => this.read(page.after)),
        );
        return { instance, before, entries };
      });
  }
}

export const cloudEvent = (type, id, more) => ({ specversion: "1.0", source: "/s", type, id, ...more });
