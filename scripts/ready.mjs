// Installs and builds whatever is missing or older than its source. It runs before any package is there.
import { spawnSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

function changedAtMs(path) {
  if (!existsSync(path)) return 0;
  const stats = statSync(path);
  const below = stats.isDirectory() ? readdirSync(path).map((name) => changedAtMs(join(path, name))) : [];
  return Math.max(stats.mtimeMs, ...below);
}

function run(command) {
  const { status } = spawnSync(command, { shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

if (
  !process.argv.includes("--installed") &&
  changedAtMs("node_modules/.package-lock.json") < changedAtMs("package-lock.json") - 2000
) {
  console.error("Installing packages...");
  run("npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error");
}

const STAMP = "dist/.built";
const SOURCES = [
  "src",
  "functions",
  "scripts/bundle.mjs",
  "host.json",
  "tsconfig.json",
  "package.json",
  "package-lock.json",
];
if (changedAtMs(STAMP) < Math.max(...SOURCES.map(changedAtMs))) {
  rmSync("dist", { recursive: true, force: true });
  run("npx --no-install tsc");
  run("npx --no-install vite build src/console/app --logLevel warn");
  await (await import("./bundle.mjs")).bundleEntryPoints();
  chmodSync("dist/src/cli/main.js", 0o755);
  const { editorSchema } = await import("../dist/src/language/editor-schema.js");
  const { BUILT_INS } = await import("../dist/src/built-ins.js");
  writeFileSync("dist/schema.json", JSON.stringify(editorSchema(BUILT_INS)));
  const { manifestJsonSchema } = await import("../dist/src/cli/apply/manifest.js");
  writeFileSync("dist/manifest.schema.json", JSON.stringify(manifestJsonSchema()));
  writeFileSync(STAMP, "");
}
