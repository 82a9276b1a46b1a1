// What a host and the processes below it use. Needs Linux.
import { readFileSync } from "node:fs";

const MS_PER_TICK = 10;
const read = (pid, file) => readFileSync(`/proc/${pid}/${file}`, "utf8");

const total = (values) => values.reduce((a, b) => a + b, 0);

function each(host, ofAzurite, measure) {
  const children = read(host, `task/${host}/children`).split(" ").filter(Boolean);
  return [host, ...children].flatMap((pid) => {
    try {
      return read(pid, "cmdline").includes("azurite") === ofAzurite ? measure(pid) : [];
    } catch (error) {
      // A sandbox can end between two reads.
      if (error.code !== "ENOENT" && error.code !== "ESRCH") throw error;
      return [];
    }
  });
}

const sum = (...given) => total(each(...given));

/** The host, and then each of its sandboxes. Pages that they share count once. */
export const residentMbEach = (host) =>
  each(host, false, (pid) => Number(/^Pss:\s+(\d+)/m.exec(read(pid, "smaps_rollup"))?.[1] ?? 0) / 1024);

export const residentMb = (host) => total(residentMbEach(host));

/** User and system time, with that of children which have ended. */
function spentMs(pid) {
  const ticks = read(pid, "stat").split(") ").at(-1).split(" ").slice(11, 15);
  return ticks.reduce((total, each) => total + each * MS_PER_TICK, 0);
}

export const cpuMs = (host) => ({ weirMs: sum(host, false, spentMs), azuriteMs: sum(host, true, spentMs) });
