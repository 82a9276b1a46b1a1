// Imported before the product, so that all its clocks, timers and randomness follow from the seed.
import crypto from "node:crypto";
import { syncBuiltinESMExports } from "node:module";
import timerPromises from "node:timers/promises";
import zlib from "node:zlib";
import { Timers } from "./timers.js";

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

const START_MS = Date.UTC(2030, 0);
/** Node fires a timer at once if its delay is longer than this. */
const MAX_DELAY_MS = 2 ** 31 - 1;
/** A turn of Node's event loop costs more than most timers' work, so each turn fires this many. */
const TIMERS_PER_TURN = 64;

const realImmediate = setImmediate;

let trueMs = START_MS;
let timers = new Timers();
let state = 0;

/** Mulberry32. */
export function random() {
  state = (state + 0x6d2b79f5) | 0;
  let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
  mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
  return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
}

export const below = (count) => Math.floor(random() * count);
export const pick = (choices) => choices[below(choices.length)];
export const sleep = (spanMs) => new Promise((resolve) => scheduleOn(machine, resolve, spanMs));

/** The true time. `Date.now()` is the time by the clock of whichever machine asks. */
export const nowMs = () => trueMs;
/** Until then nothing happens. */
export const nextTimerMs = () => timers.first?.atMs ?? Number.POSITIVE_INFINITY;

/** Where the scenarios run. A worker's machine has the same fields, and may also be `isDown`. */
const OUTSIDE = { clockErrorMs: 0, threadLoad: 0 };
let machine = OUTSIDE;

/**
 * The machine whose code is running. Only one timer fires at a time, and all that it sets off ends before the next, so
 * it is enough that each timer remembers who set it. AsyncLocalStorage would do the same, but slows every promise.
 */
export const currentMachine = () => machine;

/** Calls back on another machine. All that passes between machines must go through here. */
export function scheduleOn(target, callback, delayMs = 0) {
  return timers.add(trueMs + (delayMs > MAX_DELAY_MS ? 1 : Math.max(0, Math.trunc(delayMs) || 0)), target, callback);
}

export const scheduleOutside = (callback, delayMs) => scheduleOn(OUTSIDE, callback, delayMs);

function delay(spanMs, value, { signal } = {}) {
  return new Promise((resolve, reject) => {
    const abort = () => {
      timer.cancel();
      reject(Object.assign(new Error("Aborted", { cause: signal.reason }), { name: "AbortError", code: "ABORT_ERR" }));
    };
    const ring = () => {
      signal?.removeEventListener("abort", abort);
      resolve(value);
    };
    const timer = scheduleOn(machine, ring, spanMs);
    if (signal?.aborted) abort();
    else signal?.addEventListener("abort", abort, { once: true });
  });
}

function repeat(callback, everyMs) {
  const handle = { cancel: () => timer.cancel(), unref: () => handle };
  const ring = () => {
    timer = scheduleOn(machine, ring, everyMs);
    callback();
  };
  let timer = scheduleOn(machine, ring, everyMs);
  return handle;
}

const cancel = (timer) => timer?.cancel();
Object.assign(globalThis, {
  setTimeout: (callback, delayMs, ...args) => scheduleOn(machine, () => callback(...args), delayMs),
  setImmediate: (callback, ...args) => scheduleOn(machine, () => callback(...args)),
  setInterval: repeat,
  clearTimeout: cancel,
  clearImmediate: cancel,
  clearInterval: cancel,
});
Object.assign(timerPromises, { setTimeout: delay, setImmediate: (...given) => delay(0, ...given) });

Date.now = () => trueMs + machine.clockErrorMs;
performance.now = () => trueMs - START_MS;
performance.eventLoopUtilization = () => {
  const { threadLoad } = machine;
  return { active: 1000 * threadLoad, idle: 1000 * (1 - threadLoad), utilization: threadLoad };
};
Math.random = random;
const HEX = Array.from({ length: 256 }, (_each, byte) => byte.toString(16).padStart(2, "0"));
const hex = () => HEX[below(256)] + HEX[below(256)];
crypto.randomUUID = () => `${hex()}${hex()}-${hex()}-4${hex().slice(1)}-8${hex().slice(1)}-${hex()}${hex()}${hex()}`;
crypto.randomBytes = (length) => Buffer.from(Array.from({ length }, () => below(256)));
AbortSignal.timeout = (spanMs) => {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), spanMs);
  return controller.signal;
};
// These would run on another thread, and end at a moment that no seed decides.
zlib.deflateRaw = (bytes, ...rest) => rest.pop()(null, zlib.deflateRawSync(bytes, ...rest));
zlib.inflateRaw = (bytes, ...rest) => rest.pop()(null, zlib.inflateRawSync(bytes, ...rest));
syncBuiltinESMExports();

function fireNextTimer() {
  const timer = timers.takeFirst();
  if (timer === undefined) throw new Error("Nothing is left to happen");
  ({ atMs: trueMs, machine } = timer);
  if (!machine.isDown) timer.callback();
}

/** Runs the scenario from the same moment each time, firing each timer once all else has come to rest. */
export function simulate(seed, scenario) {
  [state, trueMs, timers, machine] = [seed, START_MS, new Timers(), OUTSIDE];
  return new Promise((resolve, reject) => {
    let finish;
    const endWith = (settle) => (outcome) => {
      finish ??= () => settle(outcome);
    };
    // Node runs all pending promise callbacks between one immediate and the next.
    const step = () => {
      try {
        if (!finish) fireNextTimer();
      } catch (error) {
        endWith(reject)(error);
      }
    };
    const turn = () => {
      if (finish) return finish();
      for (let count = 0; count < TIMERS_PER_TURN; count++) realImmediate(step);
      realImmediate(turn);
    };
    scenario().then(endWith(resolve), endWith(reject));
    turn();
  });
}
