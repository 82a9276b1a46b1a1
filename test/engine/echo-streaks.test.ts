// The judgement of echo loops on its own, over many streams of events.
import assert from "node:assert/strict";
import fc from "fast-check";
import { expect, test } from "vitest";
import { judge } from "../../src/features/echo-loops/streak.ts";

const MOST_EVENTS = 400;

/**
 * Each run makes one update, and the server announces it `echoes` times, each after `echoMs()`. Runs take `runMs` one
 * after the other, and so do the judgements, which take `judgeMs`.
 */
function play(arrivals, echoMs, { echoes = echoMs ? 1 : 0, runMs = 20, judgeMs = 0 } = {}) {
  const [events, updates, verdicts] = [[...arrivals], [], []];
  const state = { streak: undefined, held: 0, nowMs: 0 };
  function run(atMs) {
    const update = { atMs: Math.max(atMs, updates.at(-1)?.atMs ?? 0) + runMs, run: `r${updates.length}` };
    updates.push(update);
    for (let count = 0; count < echoes; count++) events.push(update.atMs + echoMs());
    events.sort((a, b) => a - b);
  }
  const nextJudgementMs = () => Math.max(state.nowMs, events[0]) + judgeMs;
  while (events.length + state.held > 0 && verdicts.length < MOST_EVENTS) {
    const untilMs = Math.max(state.streak?.pause?.untilMs, state.nowMs);
    if (events.length === 0 || nextJudgementMs() >= untilMs) for (; state.held > 0; state.held--) run(untilMs);
    if (events.length === 0) break;
    state.nowMs = nextJudgementMs();
    const seen = { acceptedAtMs: events.shift(), nowMs: state.nowMs };
    const last = updates.findLast((each) => each.atMs < seen.acceptedAtMs);
    const { streak, verdict } = last ? judge(state.streak, last, seen) : { verdict: "run" };
    // An event can be delivered twice, also by a worker that takes over much later.
    for (const laterMs of last ? [0, 120_000] : [])
      assert.deepEqual(judge(streak, last, { ...seen, nowMs: seen.nowMs + laterMs }).streak, streak);
    state.streak = streak;
    verdicts.push(verdict);
    if (verdict === "run") run(state.nowMs);
    if (verdict === "delay") state.held++;
  }
  return verdicts;
}

test.each([
  [300, 8],
  [15_000, 8],
  [60_000, 22],
  [300_000, 22],
])("an echo that takes %i ms is stopped after %i runs, the last two of them delayed", (lagMs, runs) => {
  expect(play([0], () => lagMs)).toEqual([...Array(runs - 2).fill("run"), "delay", "delay", "stop"]);
});

test("a loop ends however much its echoes vary, and however many changes set it off", () => {
  const lags = fc.infiniteStream(fc.noBias(fc.integer({ min: 50, max: 60_000 })));
  const edits = fc.array(fc.integer({ min: 0, max: 60_000 }), { minLength: 1, maxLength: 3 });
  const ends = (times, each) =>
    play(
      times.toSorted((a, b) => a - b),
      () => each.next().value,
    ).length < MOST_EVENTS;
  fc.assert(fc.property(edits, lags, ends), { seed: 1, numRuns: 100 });
});

const span = (min, max) => fc.noBias(fc.integer({ min, max }));
const busyHost = fc.record({ runMs: span(1, 3000), judgeMs: span(0, 1000) });

test("a loop that doubles ends on a busy host too, where runs queue and events are judged late", () => {
  const ends = (lagMs, host) => play([0], () => lagMs, { ...host, echoes: 2 }).length < MOST_EVENTS;
  fc.assert(fc.property(span(50, 2000), busyHost, ends), { seed: 1, numRuns: 300 });
});

test.each([
  ["an idle", fc.constant({})],
  ["a busy", busyHost],
])("on %s host, a steady stream is never stopped, at any pace and wherever it ends", (_name, hosts) => {
  const isLeftAlone = (gapMs, length, host) => {
    const arrivals = Array.from({ length }, (_each, at) => at * gapMs);
    return !play(arrivals, undefined, host).includes("stop");
  };
  const gaps = fc.oneof(fc.integer({ min: 1, max: 400_000 }), span(1, 5000));
  fc.assert(fc.property(gaps, fc.integer({ min: 1, max: 150 }), hosts, isLeftAlone), { seed: 1, numRuns: 300 });
});

test("a steady series of bursts is never stopped", () => {
  const isLeftAlone = (everyMs, size) => {
    const arrivals = Array.from({ length: 300 }, (_each, at) => Math.floor(at / size) * everyMs + (at % size) * 30);
    return !play(arrivals).includes("stop");
  };
  fc.assert(fc.property(fc.integer({ min: 600, max: 20_000 }), fc.integer({ min: 2, max: 20 }), isLeftAlone), {
    seed: 1,
  });
});
