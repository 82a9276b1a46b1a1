// Writes the function app to FOLDER/app and FOLDER/weir.zip, by default in build/.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { zipSync } from "fflate";
import { bundle, UNBUNDLED } from "./bundle.mjs";

const [folder = "build"] = process.argv.slice(2);
const app = join(folder, "app");

rmSync(app, { recursive: true, force: true });
await bundle({
  input: {
    index: "functions/index.ts",
    child: "src/sandbox-main.ts",
    importer: "src/import-main.ts",
    watchdog: "src/sandbox/watchdog.ts",
  },
  dir: app,
  plugins: [
    {
      name: "no-test-clock",
      load: (id) => (id.endsWith("test-clock.ts") ? "export const testClockRoutes = () => [];" : null),
    },
  ],
});
// The last is imported by QuickJS's own package.
for (const name of [...UNBUNDLED, "@jitl/quickjs-ffi-types"])
  cpSync(join("node_modules", name), join(app, "node_modules", name), { recursive: true, dereference: true });
cpSync("dist/console", join(app, "console"), { recursive: true });
cpSync("host.json", join(app, "host.json"));
const { name, version } = JSON.parse(readFileSync("package.json", "utf8"));
const imports = { "#sandbox-child": "./child.js", "#import-child": "./importer.js", "#console/*": "./console/*" };
writeFileSync(
  join(app, "package.json"),
  JSON.stringify({ name, version, type: "module", main: "index.js", imports }, null, 2),
);

const files = readdirSync(app, { recursive: true, withFileTypes: true }).flatMap((entry) =>
  entry.isFile() ? join(entry.parentPath, entry.name) : [],
);
const zip = zipSync(
  Object.fromEntries(files.map((file) => [relative(app, file).replaceAll("\\", "/"), readFileSync(file)])),
);
writeFileSync(join(folder, "weir.zip"), zip);
console.log(`${join(folder, "weir.zip")}: ${(zip.length / 1e6).toFixed(1)} MB`);
