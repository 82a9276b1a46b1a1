// Runs the examples in the docs. `DOCS=errors,files` limits it to the pages of those names.
//
// A comment on the line before a fenced block marks it, and readers do not see it:
//
// <!-- run -->, before `yaml`
//   `weir test` runs the block, which may leave out `document`, or be only a list of tasks. It must complete. Up to the
//   next heading or mark, the words "the input `JSON`" and "the output is `JSON`" give its input and expected output.
//   Either may end in a colon and a `json` block instead. After `run`, the comment can hold any fields of a test, as
//   YAML: `mocks`, `steps`, `expect` and so on. Its `with` can name the page's `file` blocks, and paths can start
//   with `examples/`.
// <!-- run -->, before `sh`, `console` or `js`
//   A page's commands run in order, in one shell, in a folder that has `examples`. `weir` and `curl` reach a host that
//   all pages share, so leave its clock alone. WEIR_KEY is the operator's, and WEIR_SCOPE is a new scope named after the
//   page. https://*example.com leads to a mock that answers 200; call nothing else. Each command must succeed, unless a
//   `console` block shows its output, which must then match. There `...` stands for anything, and spacing, times,
//   UUIDs and milliseconds may differ.
// <!-- file NAME -->
//   Saves the block in that folder, for the commands after it.
// <!-- setup COMMANDS -->
//   Needs no block. Runs commands that the page does not show.
// <!-- from examples/NAME.yaml -->
//   The block is an excerpt of an example that `weir test` runs. A line `# ...` stands for lines left out.
// <!-- tested test/FILE -->
//   That test reads this page, and runs the block in a way of its own.
//
// With no mark, each whole workflow is validated, and each line `EXPRESSION # RESULT` of a `jq` block is evaluated.
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { fromJson } from "../../src/base/json.ts";
import { folderWith, weirCommand } from "../support/cli.js";
import { inRealJq } from "../support/dates.js";
import { PAGES, readPage } from "../support/docs.js";
import { startHost } from "../support/host.js";
import { startMock } from "../support/mock.js";
import { startSmtp } from "../support/smtp.js";
import { runSteps, stepsOf } from "./shell.js";
import { fileNameOf, isExcerpt, isWholeWorkflow, testFileOf, workflowOf } from "./workflows.js";

/** These describe no capability, or one that only a browser or Azure can show. */
const WITHOUT_EXAMPLE = [
  "readme",
  "architecture",
  "console",
  "deploying",
  "designer",
  "development",
  "performance",
  "promises",
  "settings",
  "standard",
];

/** A page's first example starts within so many lines of its top. */
const FIRST_SCREEN_LINES = 30;
const TIME_ZONES = { "docs/dates.md": "America/New_York" };

/** Such as "errors", or "guide-first-run" for a page in docs/guide. */
const nameOf = ({ path }) =>
  path
    .replace(/^docs\/|\.md$/g, "")
    .replaceAll("/", "-")
    .toLowerCase();
const pages = PAGES.map(readPage).filter((page) => process.env.DOCS?.split(",").includes(nameOf(page)) ?? true);
const blocks = pages.flatMap((page) => page.blocks);
const places = (some) => some.map(({ at }) => at);
const isWorkflowToRun = ({ mark, language }) => mark === "run" && language === "yaml";

test("each capability's page opens with an example that a test runs", () => {
  const lacking = pages.filter((page) => {
    const first = page.blocks.find(({ language }) => language !== undefined);
    const hidden =
      page.text
        .split("\n", first?.line)
        .join("\n")
        .match(/<!--.*?-->/gs) ?? [];
    const line = first?.line - hidden.join("\n").split("\n").length;
    const isRun = page.blocks.some(({ mark }) => mark === "run");
    return !(line <= FIRST_SCREEN_LINES && (first.mark === "file" ? isRun : first.mark || first.language === "jq"));
  });
  expect(lacking.map(nameOf).filter((name) => !WITHOUT_EXAMPLE.includes(name))).toEqual([]);
});

test("each mark is one that this test acts on", () => {
  const isSound = (block) =>
    ({
      run: () => isWorkflowToRun(block) || stepsOf(block).length > 0,
      file: () => block.argument !== "",
      setup: () => true,
      from: () => isExcerpt(block) && existsSync(block.argument.replace(/(\.test)?\.yaml$/, ".test.yaml")),
      tested: () => readFileSync(block.argument, "utf8").includes(block.path),
    })[block.mark]?.();
  expect(places(blocks.filter((block) => block.mark && !isSound(block)))).toEqual([]);
});

test("each link leads to a file, and to a heading in it", () => {
  const anchors = new Map(PAGES.map((path) => [path, readPage(path).anchors]));
  const broken = pages.flatMap(({ path, links }) =>
    links
      .filter((link) => !/^\w+:/.test(link))
      .filter((link) => {
        const [file, anchor] = decodeURI(link).split("#");
        const target = file ? join(dirname(path), file) : path;
        return !existsSync(target) || (anchor !== undefined && !anchors.get(target)?.includes(anchor));
      })
      .map((link) => `${path}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test("each jq example gives what it says", () => {
  for (const { path, text, at } of blocks.filter(({ language }) => language === "jq")) {
    const examples = [...text.matchAll(/(.*?)\s+# (.*?)\n/gs)];
    expect([at, examples.map(([whole]) => whole).join("")]).toEqual([at, text]);
    for (const [, source, result] of examples)
      expect([at, source, inRealJq(source, null, TIME_ZONES[path])]).toEqual([at, source, fromJson(result)]);
  }
});

const whole = blocks.filter(isWholeWorkflow);
test.runIf(whole.length > 0)("each whole workflow is valid", async () => {
  const files = Object.fromEntries(whole.map((block) => [`${fileNameOf(block)}.yaml`, block.text]));
  const { out } = await weirCommand(["validate", "--json", ...Object.keys(files)], { cwd: folderWith(files) });
  const results = JSON.parse(out);
  expect([results.length, results.filter(({ errors }) => errors.length > 0)]).toEqual([whole.length, []]);
});

const toRun = blocks.filter(isWorkflowToRun);
test.runIf(toRun.length > 0)("each marked workflow gives what its page says", { timeout: 180_000 }, async () => {
  const files = toRun.flatMap((block) => [
    [`${fileNameOf(block)}.yaml`, workflowOf(block)],
    [`${fileNameOf(block)}.test.yaml`, testFileOf(block)],
    ...blocks
      .filter(({ path, mark, argument }) => path === block.path && mark === "file" && block.argument.includes(argument))
      .map(({ argument, text }) => [argument, text]),
  ]);
  const cwd = folderWith(Object.fromEntries(files));
  symlinkSync(resolve("examples"), join(cwd, "examples"));
  const { out, log } = await weirCommand(["test", ...toRun.map((block) => `${fileNameOf(block)}.test.yaml`)], { cwd });
  expect(out.replace(/^pass .*\n/gm, "").trim(), log).toBe(`${toRun.length} passed, 0 failed`);
});

const withCommands = pages.filter((page) =>
  page.blocks.some((block) => block.mark === "run" && !isWorkflowToRun(block)),
);
describe.runIf(withCommands.length > 0)("the commands work", () => {
  const [weir, outside] = [{}, {}];
  beforeAll(async () => {
    const smtp = await startSmtp();
    Object.assign(outside, await startMock());
    Object.assign(weir, await startHost({ WEIR_SMTP_URL: smtp.url }));
    return async () => {
      await weir.stop();
      await Promise.all([outside.close(), smtp.close()]);
      expect(weir.printed.log).not.toMatch(/-failed"|Error:/);
    };
  });

  for (const page of withCommands)
    test.concurrent(page.path, { timeout: 180_000 }, async () => {
      const { id: scope } = await weir.scope(undefined, nameOf(page));
      const problems = await runSteps(page.blocks.flatMap(stepsOf), { weir, scope, outsideUrl: outside.url });
      expect(problems.join("\n")).toBe("");
    });
});
