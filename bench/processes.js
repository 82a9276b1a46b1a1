// What a host and the processes below it use. Needs Linux.
import { readFileSync } from "node:fs";

const MS_PER_TICK = 10;
const read = (pid, file) => readFileSync(`/proc/${pid}/${file}`, "utf8");

function sum(host, ofAzurite, measure) {
  const children = read(host, `task/${host}/children`).split(" ").filter(Boolean);
  return [host, ...children].reduce((total, pid) => {
    try {
      return total + (read(pid, "cmdline").includes("azurite") === ofAzurite ? measure(pid) : 0);
    } catch (error) {
      // A sandbox can end between two reads.
      if (error.code !== "ENOENT" && error.code !== "ESRCH") throw error;
      return total;
    }
  }, 0);
}

export const residentMbOf = (pid) => Number(/^Pss:\s+(\d+)/m.exec(read(pid, "smaps_rollup"))?.[1] ?? 0) / 1024;

/** The host and its sandboxes. Pages that they share count once. */
export const residentMb = (host) => sum(host, false, residentMbOf);

/** User and system time, with that of children which have ended. */
function spentMs(pid) {
  const ticks = read(pid, "stat").split(") ").at(-1).split(" ").slice(11, 15);
  return ticks.reduce((total, each) => total + each * MS_PER_TICK, 0);
}

export const cpuMs = (host) => ({ weirMs: sum(host, false, spentMs), azuriteMs: sum(host, true, spentMs) });
