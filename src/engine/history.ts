import { type JsonObject, toJson } from "../base/json.ts";
import { isoTime } from "../base/time.ts";
import type { Program, TaskNode } from "../language/program.ts";
import { Path, TASK_STATES, type Trail } from "../language/trail.ts";

const STATE_AFTER = new Map(TASK_STATES.map((state) => [`task.${state}`, state]));

/** Writes the history entries of one moment, and keeps the instance's trail in step with them. */
export class History {
  /** The new entries, one JSON line each. */
  text = "";
  path: Path;
  readonly #program: Program;
  readonly #now: string;

  constructor(program: Program, nowMs: number) {
    this.#program = program;
    this.#now = isoTime(nowMs);
    this.path = new Path(program);
  }

  record(type: string, node: TaskNode, details?: JsonObject): void {
    const state = STATE_AFTER.get(type);
    if (state) this.path.setState(node, state);
    this.text += `${toJson({ at: this.#now, type, task: node.name, pointer: node.pointer, ...details })}\n`;
  }

  get trail(): Trail {
    return this.path.trail;
  }

  set trail(stored: Trail) {
    this.path = new Path(this.#program, stored);
  }
}
