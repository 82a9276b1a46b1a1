// Counts the imported expressions that the compiled jq takes, and compares each with real jq on data of its shape.

import { readFileSync } from "node:fs";
import { toJson } from "../../dist/src/base/json.js";
import { BUILT_INS } from "../../dist/src/built-ins.js";
import { readDefinition } from "../../dist/src/language/read.js";
import { loadEvaluator } from "../../dist/src/sandbox/evaluator.js";
import { everything, RealJq } from "../../dist/src/sandbox/jq/real.js";
import { compileSubset } from "../../dist/src/sandbox/jq/subset.js";
import { parseJq } from "../../dist/src/sandbox/jq/syntax/parser.js";

const LEAVES = [
  "Zoë O'Neil <zoe@example.com>",
  "2027-03-01T10:00:00Z",
  "https://example.sharepoint.com/sites/HR/_api/web",
  3,
  true,
  null,
  [{ id: 1, name: "Approved" }, { id: 2.5 }],
  { status: "Failed", code: 503 },
];

/** Adds the fields that the node reads to the shapes of the input and variables. Gives the shape of its result. */
function noteShape(node, input, variables) {
  const shapeOf = (child, from = input) => noteShape(child, from, variables);
  const inside = (shape, key) => shape.get(key) ?? shape.set(key, new Map()).get(key);
  const keyOf = (key) => (shapeOf(key) && key.kind === "literal" ? key.value : 0);
  if (node.kind === "identity") return input;
  if (node.kind === "variable") return inside(variables, node.name.slice(1));
  if (node.kind === "index") return inside(shapeOf(node.target), keyOf(node.key));
  if (node.kind === "iterate") return inside(shapeOf(node.target), 0);
  if (node.kind === "pipe") return shapeOf(node.right, shapeOf(node.left));
  if (/^(required_field|field|has)\/1$/.test(node.name)) return inside(input, keyOf(node.args[0]));
  if (node.kind === "bind") variables.set(node.pattern[0].name.slice(1), shapeOf(node.source));
  for (const child of Object.values(node).flat(2)) if (child?.kind && child !== node.source) shapeOf(child);
  return new Map();
}

function filled(shape, leaf) {
  if (shape.size === 0) return leaf;
  if (shape.size === 1 && shape.has(0)) return [filled(shape.get(0), leaf), filled(shape.get(0), leaf)];
  return Object.fromEntries([...shape].map(([key, inner]) => [key, filled(inner, leaf)]));
}

function samplesFor(source) {
  const [input, variables, tree] = [new Map(), new Map(), parseJq(source)];
  if (tree) noteShape(tree, input, variables);
  return LEAVES.map((leaf) => {
    // A loop's position is a number, whatever the other data is.
    const variable = (name) => (name.endsWith("index") ? 0 : filled(variables.get(name) ?? new Map(), leaf));
    return [filled(input, leaf), { variable, nowMs: 1.8e12, draw: () => Buffer.alloc(32, 7) }];
  });
}

/** An expression counts once for each workflow that has it. A run counts only if real jq raises no error in it. */
export async function checkCompiled(files) {
  const [evaluator, real] = await Promise.all([loadEvaluator(), RealJq.load(everything)]);
  const sources = files.flatMap((file) => {
    const found = new Set();
    const jqProblem = (source) => void found.add(source);
    readDefinition(readFileSync(file, "utf8"), { evaluator: { ...evaluator, jqProblem }, builtIns: BUILT_INS });
    return [...found];
  });
  const result = { all: sources.length, compiled: sources.filter(compileSubset).length, runs: 0, answered: 0 };
  const differences = [];
  for (const source of new Set(sources)) {
    const filter = compileSubset(source);
    for (const sample of samplesFor(source)) {
      const expected = real.evaluate(source, ...sample);
      if (toJson(evaluator.jq(source, ...sample)) !== toJson(expected)) differences.push(source);
      if (expected.ok) result.runs++;
      if (filter?.(...sample) !== undefined) result.answered++;
    }
  }
  return { ...result, compared: new Set(sources).size, differences: [...new Set(differences)] };
}
