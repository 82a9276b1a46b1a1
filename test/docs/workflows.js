// Turns a page's YAML into files for `weir validate` and `weir test`.
import { readFileSync } from "node:fs";
import { isMap, parseDocument } from "yaml";

const DOCUMENT = "document: { dsl: 1.0.0, namespace: docs, name: example, version: 1.0.0 }\n";

export const isWholeWorkflow = ({ language, text }) =>
  language === "yaml" && /^document:/m.test(text) && /^do:/m.test(text);

export const fileNameOf = ({ at }) => at.replace(/\W+/g, "-");

/** Adds what a page leaves out for brevity: `document`, and the `do` around a list of tasks. */
export function workflowOf({ text }) {
  if (/^document:/m.test(text)) return text;
  return DOCUMENT + (isMap(parseDocument(text).contents) ? text : `do:\n${text}`);
}

/** Large integers keep their digits. */
const read = (text) => parseDocument(text, { intAsBigInt: true });

/** The JSON that follows these words, in the sentence or in a block. */
function stated(words, text) {
  const [, inBlock, inline] =
    new RegExp(`${words}(?::\\s+\`\`\`json\\n(.*?)\`\`\`|\\s+\`(.*?)\`)`, "is").exec(text) ?? [];
  return (inBlock ?? inline) === undefined ? undefined : read(inBlock ?? inline).contents;
}

export function testFileOf(block) {
  const test = read(block.argument || "{}");
  const [input, output] = [stated("the\\s+input", block.after), stated("the\\s+output\\s+is", block.after)];
  if (input) test.set("input", input);
  if (output) test.setIn(["expect", "output"], output);
  if (!test.hasIn(["expect", "status"])) test.setIn(["expect", "status"], "completed");
  test.set("name", block.at);
  const others = test.get("with");
  test.delete("with");
  const file = read("{}");
  if (others) file.set("with", others);
  file.set("tests", [test.contents]);
  return file.toString();
}

/** Indentation aside, the block must be in the file as it stands. A line `# ...` stands for lines left out. */
export function isExcerpt({ text, argument }) {
  const flat = (source) => `\n${source.trim().replace(/^ +/gm, "")}\n`;
  const whole = flat(readFileSync(argument, "utf8"));
  let from = 0;
  return text.split(/^ *# \.\.\.\n/m).every((part) => {
    if (part.trim() === "") return true;
    const index = whole.indexOf(flat(part), from);
    from = index + flat(part).length - 1;
    return index >= 0;
  });
}
