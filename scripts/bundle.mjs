// Bundles the entry point of each of Weir's processes. Node spends most of a start on finding and linking modules, so a
// few large files start two to three times sooner than a thousand small ones.
import { rmSync, writeFileSync } from "node:fs";
import { posix, relative, sep } from "node:path";
import { build } from "rolldown";

/** These cannot be bundled. Some find their WebAssembly beside themselves, and some are required on first use. */
export const UNBUNDLED = [
  ...["jq-wasm", "@jitl/quickjs-wasmfile-release-sync", "libarchive-wasm"],
  ...["windows-iana", "@xmldom/xmldom", "xpath"],
];

export function bundle({ input, dir, external = [], plugins }) {
  return build({
    platform: "node",
    input,
    external: ["@azure/functions-core", ...UNBUNDLED, ...external],
    plugins,
    transform: { target: "node20.19" },
    output: { dir, keepNames: true, comments: { legal: true } },
    checks: { eval: false },
  });
}

const FOLDER = "dist/bundle";
const ENTRIES = {
  weir: "src/cli/main",
  functions: "functions/index",
  sandbox: "src/sandbox-main",
  importer: "src/import-main",
};

/** A module finds other files from its own address, so it keeps the address that it has in dist. */
const keepAddresses = {
  name: "keep-addresses",
  transform: {
    filter: { id: /\.ts$/, code: "import.meta.url" },
    handler(code, id) {
      const compiled = relative(".", id).replaceAll(sep, "/").replace(/\.ts$/, ".js");
      return code.replaceAll("import.meta.url", `new URL("../${compiled}", import.meta.url).href`);
    },
  },
};

/** Points the compiled entry points in dist at bundles. The other compiled files stay, for the client and the tests. */
export async function bundleEntryPoints() {
  rmSync(FOLDER, { recursive: true, force: true });
  await bundle({
    input: Object.fromEntries(Object.entries(ENTRIES).map(([name, path]) => [name, `${path}.ts`])),
    dir: FOLDER,
    // These are large, and most processes never load them.
    external: ["applicationinsights", "@azure/identity", "selfsigned"],
    plugins: [keepAddresses],
  });
  for (const [name, path] of Object.entries(ENTRIES)) {
    const target = posix.relative(posix.dirname(`dist/${path}`), `${FOLDER}/${name}.js`);
    writeFileSync(`dist/${path}.js`, `#!/usr/bin/env node\nexport * from "${target}";\n`);
  }
}
