// Runs a page's commands in one shell, in the order of the page, and compares what they print with what it shows.
import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { execute, MAIN } from "../support/cli.js";
import { temporaryFolder } from "../support/host.js";

const NEXT = "<<<next step>>>";
const LOCAL_URL = "http://127.0.0.1:7071";

const hereDocument = (text) => `<<'END_OF_BLOCK'\n${text}END_OF_BLOCK`;

/** A command goes on over lines that end in a backslash or a pipe. The lines up to the next `$` are its output. */
function transcriptSteps({ text, at }) {
  return text
    .split(/^\$ /m)
    .slice(1)
    .map((part) => {
      const [, command, shown] = /^((?:.*[\\|]\n)*.*)\n([\s\S]*)$/.exec(part);
      return { at, command, shown: shown.trim() === "" ? undefined : shown };
    });
}

export function stepsOf(block) {
  const { mark, language, argument, text, at } = block;
  if (mark === "setup") return [{ at, command: text }];
  if (mark === "file")
    return [{ at, command: `mkdir -p "$(dirname ${argument})"; cat >${argument} ${hereDocument(text)}` }];
  if (mark !== "run") return [];
  if (language === "sh") return [{ at, command: text }];
  if (language === "js") return [{ at, command: `node --input-type=module ${hereDocument(text)}` }];
  return language === "console" ? transcriptSteps(block) : [];
}

const squeezed = (text) => text.replace(/\s+/g, " ").trim();

/** What differs from run to run. Any value of such a kind stands for any other. */
const VARYING = [
  /\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?Z?|\d\d:\d\d:\d\d(\.\d+)?/g,
  /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g,
  /\d+ ms/g,
];
const steady = (text) => VARYING.reduce((result, pattern) => result.replace(pattern, "#"), squeezed(text));

export function fits(printed, shown) {
  const parts = steady(shown)
    .split(/ ?\.\.\. ?/)
    .map((part) => part.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return new RegExp(`^${parts.join(".*")}$`).test(steady(printed));
}

/** Gives what went wrong, if anything did. */
export async function runSteps(steps, { weir, scope, outsideUrl }) {
  const cwd = temporaryFolder();
  for (const folder of [".bin", "node_modules"]) mkdirSync(join(cwd, folder));
  symlinkSync(MAIN, join(cwd, ".bin/weir"));
  symlinkSync(resolve("."), join(cwd, "node_modules/weir"));
  symlinkSync(resolve("examples"), join(cwd, "examples"));
  const toLoopback = (text) =>
    text.replace(/https:\/\/([\w.-]*example\.com)/g, `${outsideUrl}/$1`).replaceAll(LOCAL_URL, weir.url);
  const toPage = (text) => text.replaceAll(`${outsideUrl}/`, "https://").replaceAll(weir.url, LOCAL_URL);
  // A command whose output is shown may fail, since that output says so. Any other must succeed.
  const script = steps.map(({ command, shown }) => `set ${shown ? "+" : "-"}e\n${command}\necho "${NEXT}"\n`);
  const env = { PATH: `${cwd}/.bin:${process.env.PATH}`, WEIR_URL: weir.url, WEIR_KEY: weir.key, WEIR_SCOPE: scope };
  const { out } = await execute("bash", ["-c", `exec 2>&1; set -o pipefail\n${toLoopback(script.join(""))}`], {
    cwd,
    env,
  });
  rmSync(cwd, { recursive: true });

  const outputs = toPage(out).split(`${NEXT}\n`);
  return steps.slice(0, outputs.length).flatMap(({ at, command, shown }, index) => {
    const printed = outputs[index];
    if (index === outputs.length - 1) return `${at}: this failed:\n${command}\n${printed}`;
    return shown === undefined || fits(printed, shown) ? [] : `${at}: ${command}\nprinted:\n${printed}`;
  });
}
