// The real service as `npm start` runs it, driven over REST.

import { fork } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { createInterface } from "node:readline";
import { Pool } from "undici";
import { definition } from "../test/support/definition.js";
import { temporaryFolder } from "../test/support/host.js";
import { cpuMs, residentMb } from "./processes.js";

const KEY = "the benchmark's operator key";
const RAISED = {
  scopeRequestsPerDay: 1e9,
  instanceRequestsPerDay: 1e9,
  scopeCpuMsPerMinute: 1e9,
  instanceCpuMsPerDay: 1e9,
  maxActive: 200,
};

export const APPROVAL =
  "do: [{review: {call: approval, with: {title: '${ \"Item \\($workflow.id)\" }', assignees: [lead@example.com]}}}]";

async function startWeir(settings) {
  const folder = temporaryFolder();
  const env = { PORT: "0", WEIR_DATA_DIR: folder, WEIR_OPERATOR_KEY: KEY, ...settings };
  const execArgv = [
    "--import",
    new URL("./probe.js", import.meta.url).href,
    ...(process.env.BENCH_NODE_FLAGS?.split(" ") ?? []),
  ];
  const host = fork("dist/src/cli/main.js", ["dev"], { env, execArgv, stdio: ["ignore", "pipe", "pipe", "ipc"] });
  let problemCount = 0;
  createInterface(host.stderr).on("line", (line) => {
    problemCount++;
    console.error(line);
  });
  const pool = new Pool(/http\S+/.exec(await once(host.stdout, "data"))[0], { connections: 200 });
  let peakMb = 0;
  const sampling = setInterval(() => {
    peakMb = Math.max(peakMb, residentMb(host.pid));
  }, 1000);

  async function call(method, path, body, headers) {
    const text = typeof body === "string" ? body : JSON.stringify(body);
    const response = await pool.request({
      method,
      path: `/v1${path}`,
      body: text,
      headers: { authorization: `Bearer ${KEY}`, ...headers },
    });
    const answer = await response.body.text();
    if (response.statusCode >= 300) throw new Error(`${method} ${path}: ${answer}`);
    return answer && JSON.parse(answer);
  }
  const counts = async () => host.send("count") && { ...(await once(host, "message"))[0], ...cpuMs(host.pid) };

  return {
    call,
    pid: host.pid,
    problemCount: () => problemCount,
    residentMb: () => residentMb(host.pid),
    peakMb: () => Math.round(peakMb),

    /** Adds the storage calls, rows, bytes written and CPU for each of `count` operations. */
    async counting(count, run) {
      const before = await counts();
      const result = await run();
      const after = await counts();
      const each = (name) => Math.round(((after[name] - before[name]) * 100) / count) / 100;
      return {
        ...result,
        calls: each("calls"),
        rows: each("rows"),
        bytes: each("bytes"),
        weirMs: each("weirMs"),
        azuriteMs: each("azuriteMs"),
      };
    },

    async scope(id, workflows, limits = RAISED) {
      const base = `/scopes/${id}`;
      await call("PUT", base, { limits });
      for (const [name, body] of Object.entries(workflows))
        await call("POST", `${base}/workflows`, definition(body, { name }));
      const scope = {
        call: (method, path, ...rest) => call(method, base + path, ...rest),
        start: (name, body = {}, headers = {}) => scope.call("POST", `/workflows/${name}/instances`, body, headers),
        async finish(instance) {
          if (instance.status === "completed") return instance;
          if (instance.endedAt || instance.suspension) throw new Error(JSON.stringify(instance));
          return scope.finish(await scope.call("GET", `/instances/${instance.id}`, undefined, { prefer: "wait=60" }));
        },
        run: async (name, body) => scope.finish(await scope.start(name, body, { prefer: "wait=60" })),
      };
      return scope;
    },

    async stop() {
      clearInterval(sampling);
      await pool.close();
      host.kill();
      await once(host, "exit");
      rmSync(folder, { recursive: true });
    },
  };
}

export async function withWeir(work, settings) {
  const weir = await startWeir(settings);
  try {
    return { ...(await work(weir)), peakMb: weir.peakMb() };
  } finally {
    await weir.stop();
  }
}
