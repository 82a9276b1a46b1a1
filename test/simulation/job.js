// One process of a run. It is sent a seed at a time, and answers with what the seed did.
import { sabotage } from "./sabotage.js";

// Ctrl-C reaches every process. The run decides when this one ends, so that no seed is left half done.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => undefined);
process.on("disconnect", () => process.exit());

const options = JSON.parse(process.argv[2]);
if (options.sabotage) sabotage(options.sabotage);
const { checkOptions, runSeed } = await import("./seed.js");
checkOptions(options);

let chargedMs = 0;
process.on("message", async (seed) => {
  const result = await runSeed(seed, options);
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  const usedMs = (userCPUTime + systemCPUTime) / 1000;
  process.send({ ...result, cpuMs: usedMs - chargedMs, bytes: maxRSS * 1024 });
  chargedMs = usedMs;
});
process.send("ready");
