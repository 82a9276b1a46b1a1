import { keyOf, type TaskNode } from "../../language/program.ts";
import { builtInOf } from "../pipeline.ts";
import type { Run } from "../run.ts";

/** Such as `wait` or `call: approval`. All functions of the workflow's own are one kind. */
export function kindName(run: Run, node: TaskNode): string {
  if (node.kind === "built-in") return `call: ${builtInOf(run, node).name}`;
  if (node.kind === "function") return "call of a function";
  const key = keyOf(node);
  return key === node.kind ? key : `${key}: ${node.kind}`;
}

export const isSameKind = (run: Run, a: TaskNode, b: TaskNode) => kindName(run, a) === kindName(run, b);
