// What is measured on Weir. Each group has a fresh host and store.
import { setTimeout as sleep } from "node:timers/promises";
import { compare, compareBeside, drive, until } from "./load.js";
import { APPROVAL, withWeir } from "./weir.js";

const get = (url) => `{call: http, with: {method: get, endpoint: '${url}'}}`;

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
    const { scope, system } = await approvals(weir, target);
    const results = await compare(system, count, (name, total, run) =>
      weir.counting(name.startsWith("E") ? total * 10 : total, run),
    );
    for (const status of ["pending", "running", "waiting"])
      if ((await scope.call("GET", `/instances?status=${status}`)).items.length > 0)
        throw new Error("A decision did not complete its instance");
    return results;
  });

export const startsByEvent = (count, target) =>
  withWeir(async (weir) => {
    const { byEvent } = await approvals(weir, target);
    await byEvent("w", count / 5);
    return { C: await byEvent("m", count) };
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
