// What is measured on Weir. Each group has a fresh host and store.
import { setTimeout as sleep } from "node:timers/promises";
import { compare, compareBeside, drive, until } from "./load.js";
import { APPROVAL, withWeir } from "./weir.js";

const tenth = (value) => Math.round(value * 10) / 10;
const get = (url) => `{call: http, with: {method: get, endpoint: '${url}'}}`;
const timed = async (work) => (await drive(1, 1, work)).medianMs;

async function approvals(weir, target) {
  const chain = `do: [${Array.from({ length: 10 }, (_, index) => `{c${index}: ${get(target)}}`)}]`;
  const scope = await weir.scope("bench", {
    review: APPROVAL,
    chain,
    added: `schedule: {on: {one: {with: {type: item.added}}}}\n${APPROVAL}`,
  });
  const opened = new Map();
  const noPending = () =>
    until(async () => (await scope.call("GET", "/instances?status=pending&limit=1")).items.length === 0, "the starts");
  const system = {
    start: async (id) => opened.set(id, (await scope.start("review", { id })).waitingFor[0].approval),
    decide: (id) =>
      scope.call("POST", `/approvals/${opened.get(id)}/decisions`, { outcome: "approve", by: "lead@example.com" }),
    chain: (id) => scope.run("chain", { id }),
  };
  const send = (id) =>
    scope.call("POST", "/events", { specversion: "1.0", id, source: "/bench", type: "item.added", subject: id });
  const byEvent = (round, count) =>
    weir.counting(count, () => drive(150, count, (index) => send(round + index), noPending));
  return { scope, system, byEvent };
}

export const throughput = (count, target) =>
  withWeir(async (weir) => {
    const { scope, system, byEvent } = await approvals(weir, target);
    const results = await compare(system, count, (name, total, run) =>
      weir.counting(name.startsWith("E") ? total * 10 : total, run),
    );
    for (const status of ["pending", "running", "waiting"])
      if ((await scope.call("GET", `/instances?status=${status}`)).items.length > 0)
        throw new Error("A decision did not complete its instance");
    await byEvent("w", count / 5);
    return { ...results, C: await byEvent("m", count) };
  });

export const besideWaiting = (count, target, waiting) =>
  withWeir(async (weir) => {
    const { system, byEvent } = await approvals(weir, target);
    return compareBeside(count, waiting, {
      start: system.start,
      byEvent,
      measured: (run) => weir.counting(count, run),
      async between(fill) {
        const beforeMb = weir.residentMb();
        await fill();
        const { calls } = await weir.counting(1, () => sleep(60_000));
        return { "calls in an idle minute": calls, "MB grown": Math.round(weir.residentMb() - beforeMb) };
      },
    });
  });

export const growth = (_count, target) =>
  withWeir(async (weir) => {
    const loop = (items, task, more = "") => `do: [{loop: {for: {in: '${items}'}, do: [{each: ${task}}]${more}}}]`;
    const counting = "{set: {n: '${ .n + 1 }'}}";
    const scope = await weir.scope("bench", {
      pure: loop("[range(.size)]", counting),
      nested: loop("[range(97)]", `{for: {in: '[range(150)]'}, do: [{add: ${counting}}]}`),
      calls: loop("[range(.size)]", get(target)),
      list: loop(".items", get(target)),
      branches: loop("[range(.size)]", "{wait: PT0.01S}", ", input: {from: '{size}'}, metadata: {parallel: 1000}"),
    });
    const took = (name, size) => timed(() => scope.run(name, { input: { size } }));
    for (const name of ["pure", "calls", "branches"]) await took(name, name === "pure" ? 20_000 : 300);
    const [tenThousand, hundredThousand] = [await took("pure", 10_000), await took("pure", 100_000)];
    const long = await scope.run("calls", { input: { size: 5100 } });
    const stepMs = async (from) => {
      const { items } = await scope.call("GET", `/instances/${long.id}/history?after=${from * 3}&limit=301`);
      return tenth((Date.parse(items.at(-1).at) - Date.parse(items[0].at)) / 100);
    };
    const overList = (bytes) =>
      timed(() => scope.run("list", { input: { items: Array.from({ length: 200 }, () => "x".repeat(bytes)) } }));
    return {
      "F, tasks a second": Math.round(1e8 / hundredThousand),
      "97 x 150, ms": await took("nested"),
      "100,000 against 10,000 passes": tenth(hundredThousand / tenThousand),
      "1,000 against 100 branches": tenth((await took("branches", 1000)) / (await took("branches", 100))),
      "ms a step, from 5 and from 5,000": [await stepMs(5), await stepMs(4999)],
      "200 calls over 1 MB against over 2 KB": tenth((await overList(5000)) / (await overList(10))),
    };
  });
