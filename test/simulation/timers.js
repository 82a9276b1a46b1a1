// The timers that are waiting, earliest first. Of two for the same moment, the one that was set first comes first.

const isBefore = (one, other) => one.atMs < other.atMs || (one.atMs === other.atMs && one.order < other.order);

/** It has the methods of Node's `Timeout` that the product uses. */
class Timer {
  constructor(atMs, order, machine, callback) {
    this.atMs = atMs;
    this.order = order;
    this.machine = machine;
    this.callback = callback;
  }

  cancel() {
    this.callback = undefined;
  }

  unref() {
    return this;
  }
}

/** A binary heap. A cancelled timer stays in it until its turn comes. */
export class Timers {
  #heap = [];
  #count = 0;

  add(atMs, machine, callback) {
    const [heap, timer] = [this.#heap, new Timer(atMs, this.#count++, machine, callback)];
    let at = heap.length;
    for (; at > 0 && isBefore(timer, heap[(at - 1) >> 1]); at = (at - 1) >> 1) heap[at] = heap[(at - 1) >> 1];
    heap[at] = timer;
    return timer;
  }

  get first() {
    while (this.#heap.length > 0 && this.#heap[0].callback === undefined) this.#dropFirst();
    return this.#heap[0];
  }

  takeFirst() {
    const { first } = this;
    if (first) this.#dropFirst();
    return first;
  }

  #dropFirst() {
    const heap = this.#heap;
    const last = heap.pop();
    if (heap.length === 0) return;
    let at = 0;
    for (let child = 1; child < heap.length; at = child, child = 2 * at + 1) {
      if (child + 1 < heap.length && isBefore(heap[child + 1], heap[child])) child++;
      if (!isBefore(heap[child], last)) break;
      heap[at] = heap[child];
    }
    heap[at] = last;
  }
}
