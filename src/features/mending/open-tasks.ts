// Which tasks an operator sees in an instance's frames, and where their values are.
import type { Json, JsonObject } from "../../base/json.ts";
import { type Frame, ROOT_FRAME } from "../../engine/machine.ts";
import { hasPartlyRun } from "../../engine/mending.ts";
import type { Instances } from "../../kernel/commit/instances.ts";
import type { Instance } from "../../kernel/instance/record.ts";
import { type Cell, StoredFrames } from "../../kernel/instance/stored-frames.ts";
import { FINALLY, type Program } from "../../language/program.ts";
import type { Kept } from "../../sandbox/protocol.ts";

export interface OpenTask {
  name: string;
  pointer: string;
  frame: Frame;
  /** It failed in the `finally` of the frame's task, and has no frame of its own until a `retry`. */
  unfinished?: { slot: number; raw: Json };
}

export class OpenTasks {
  readonly frames: StoredFrames;
  readonly program: Program;
  readonly #unpack: (value: Kept) => Promise<Json>;
  readonly #unpacked = new Map<Kept, Promise<Json>>();

  constructor(instances: Instances, instance: Instance, program: Program) {
    if (instance.machine === undefined) throw new Error("The instance has no state");
    this.frames = new StoredFrames(instance.machine);
    this.program = program;
    this.#unpack = (value) => instances.unpack(instance, value);
  }

  /** A value that many frames share is read once. */
  async read(cell: Cell): Promise<Json | undefined> {
    const value = this.frames.valueAt(cell);
    if (value && !this.#unpacked.has(value)) this.#unpacked.set(value, this.#unpack(value));
    return value && this.#unpacked.get(value);
  }

  /** The task at which a `retry` goes on. For a fault in the workflow's own input, output or timeout, the workflow. */
  async failed(): Promise<OpenTask> {
    const lineage = [...this.frames.lineage(this.frames.machine.failed?.frame ?? ROOT_FRAME)];
    const frame = lineage.find(({ pointer }) => pointer === "" || this.program.tasks.has(pointer));
    if (frame === undefined) throw new Error("The failed frame is missing");
    const unfinished = (await this.read({ frame: frame.id, key: "unfinished" })) as OpenTask["unfinished"];
    const inFinally = unfinished && this.program.lists.get(frame.pointer + FINALLY)?.[unfinished.slot];
    if (inFinally) return { name: inFinally.name, pointer: inFinally.pointer, frame, unfinished };
    const { name } = this.program.tasks.get(frame.pointer) ?? this.program.workflow.document;
    return { name, pointer: frame.pointer, frame };
  }

  /** First the tasks with none open inside them, then those around them, from the inside out. */
  all(): OpenTask[] {
    const tasks = this.frames.machine.frames.flatMap((frame) => {
      const node = this.program.tasks.get(frame.pointer);
      return node ? { name: node.name, pointer: node.pointer, frame } : [];
    });
    const outer = new Set(tasks.flatMap(({ frame }) => [...this.frames.lineage(frame.parent)]));
    const around = tasks.filter(({ frame }) => outer.has(frame)).sort((a, b) => b.frame.depth - a.frame.depth);
    return [...tasks.filter(({ frame }) => !outer.has(frame)), ...around];
  }

  hasPartlyRun({ frame }: OpenTask): boolean {
    const hasChildren = this.frames.machine.frames.some(({ parent }) => parent === frame.id);
    return hasPartlyRun(frame, this.program.tasks.get(frame.pointer)?.kind, hasChildren);
  }

  /** Before `input.from`. */
  async inputOf({ frame, unfinished }: OpenTask): Promise<Json> {
    return unfinished ? unfinished.raw : ((await this.read({ frame: frame.id, key: "raw" })) ?? null);
  }
}

/** What to store where, so that the task has this input. */
export function withInput({ frame, unfinished }: OpenTask, raw: Json): [Cell, Json] {
  return unfinished
    ? [{ frame: frame.id, key: "unfinished" }, { ...unfinished, raw } satisfies JsonObject]
    : [{ frame: frame.id, key: "raw" }, raw];
}
