// `npm run corpus -- FOLDER` measures the importers against real flows. docs/development.md describes it.

import { existsSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { startHost, temporaryFolder } from "../support/host.js";
import { checkCompiled } from "./compiled.js";
import { filesOf, importEach, publishEach } from "./importing.js";
import { failuresOf, placeRuns } from "./testing.js";

const LEAST = { completeShare: 0.9, expressionShare: 0.95, flowsRun: 15, designerFilesRun: 3 };
const USAGE = `Usage: npm run corpus -- FOLDER, which holds manifest.tsv, wdl/, packages/ and xaml/
  --only NAME   only the files with this in their path; may be repeated
  --quick       only import and validate, with no host and no tests
  --starters    with --only, also run the starter tests; and show why they fail
  --out FOLDER  keep the imported workflows there`;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    only: { type: "string", multiple: true },
    quick: { type: "boolean" },
    starters: { type: "boolean" },
    out: { type: "string" },
  },
});
const [folder = ""] = positionals;
const isChosen = ({ file }) => options.only?.some((part) => file.includes(part)) ?? true;
const files = existsSync(join(folder, "manifest.tsv")) ? filesOf(folder).filter(isChosen) : [];
if (files.length === 0) {
  console.error(USAGE);
  process.exit(2);
}

const figures = [];
/** With --only, a figure of the whole corpus does not apply, and everything must pass. */
function measure(what, passed, all, least) {
  const isShort = passed < (options.only ? least && all : least);
  const share = all > 0 ? ` (${((100 * passed) / all).toFixed(1)}%)` : "";
  figures.push(`${isShort ? "FAIL" : "pass"}  ${passed} of ${all}${share} ${what}`);
  if (isShort) process.exitCode = 1;
}

function measureImports(results) {
  for (const { file, isInScope, todo, faults } of results) {
    const reasons = new Set([...(isInScope || options.only ? todo.map(({ reason }) => reason) : []), ...faults]);
    if (reasons.size > 0)
      console.log([`${faults.length > 0 ? "FAULT" : "todo "} ${file}`, ...reasons].join("\n        "));
  }
  const verb = options.quick || options.only ? "are valid" : "publish";
  const sound = results.filter(({ faults }) => faults.length === 0);
  measure(`files import without a crash, and ${verb}`, sound.length, results.length, results.length);
  for (const [kind, part] of [
    ["definitions", "wdl/"],
    ["packages", "packages/"],
    ["Designer files", "xaml/"],
  ]) {
    const inScope = results.filter(({ file, isInScope }) => isInScope && file.startsWith(part));
    const complete = inScope.filter(({ todo, faults }) => todo.length + faults.length === 0);
    const least = part === "packages/" ? 0 : LEAST.completeShare * inScope.length;
    if (inScope.length > 0)
      measure(`${kind} in scope are complete, and ${verb}`, complete.length, inScope.length, least);
  }
}

async function measureRuns(results) {
  const runs = placeRuns(results);
  const failures = await failuresOf(runs.map(({ test }) => test));
  for (const failure of failures) if (failure) console.log(failure);
  for (const [kind, isXaml, least] of [
    ["flows", false, LEAST.flowsRun],
    ["Designer files", true, LEAST.designerFilesRun],
  ]) {
    const own = failures.filter((_failure, index) => runs[index].file.startsWith("xaml/") === isXaml);
    measure(
      `${kind} with a test in test/corpus/runs pass it`,
      own.filter((each) => !each).length,
      own.length,
      Math.max(least, own.length),
    );
  }
}

async function measureStarters(results) {
  const complete = results.flatMap(({ flows }) => flows).filter((flow) => flow.complete);
  const failures = await failuresOf(complete.map(({ file }) => file.replace(/\.yaml$/, ".test.yaml")));
  if (options.starters) for (const failure of failures) if (failure) console.log(failure);
  measure(
    "starter tests of complete workflows pass as written",
    failures.filter((each) => !each).length,
    failures.length,
    0,
  );
}

async function measureExpressions(host) {
  const { checkExpressions } = await import("./expressions.js");
  const { passed, all, misses } = await checkExpressions(folder, await host.scope());
  for (const miss of misses) console.log(`miss  ${miss}`);
  measure("documented expressions give their result", passed, all, LEAST.expressionShare * all);
}

async function measureCompiled(results) {
  const files = results.flatMap(({ flows }) => flows.map(({ file }) => file));
  const { all, compiled, runs, answered, compared, differences } = await checkCompiled(files);
  for (const source of differences) console.log(`differs  ${source}`);
  measure("imported expressions compile to the fast path", compiled, all, 0);
  measure("of their error-free runs on made-up data end there, without real jq", answered, runs, 0);
  measure("different expressions give what real jq gives", compared - differences.length, compared, compared);
}

const out = resolve(options.out ?? temporaryFolder());
try {
  const results = await importEach(folder, files, out);
  if (!options.quick && !options.only) {
    const host = await startHost();
    await publishEach(results, host)
      .then(() => measureExpressions(host))
      .finally(() => host.stop());
  }
  measureImports(results);
  if (!options.quick) {
    await measureCompiled(results);
    await measureRuns(results);
    if (!options.only || options.starters) await measureStarters(results);
  }
  console.log(`\n${figures.join("\n")}`);
} finally {
  if (!options.out) rmSync(out, { recursive: true, force: true });
}
