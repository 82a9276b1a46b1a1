import { createHash } from "node:crypto";
import { type Json, type JsonObject, toJson } from "../base/json.ts";
import type { Evaluator } from "../language/evaluator.ts";
import type { Labels } from "../language/labels.ts";
import type { Program, TaskNode } from "../language/program.ts";
import { MAX_GENERATIONS } from "../language/sizes.ts";
import { wayInto } from "../language/ways.ts";
import type { BuiltIn, Toolkit } from "./built-in.ts";
import type { Bookmark, Effect, Need, Opening, WorkflowError } from "./exchange.ts";
import { fault } from "./fault.ts";
import { History } from "./history.ts";
import type { Frame, Machine, Stage } from "./machine.ts";

const MAX_FRAMES = 10_000;
const MAX_FRAME_DEPTH = 400;

/** All that a slice knows of the world outside the instance's own state. */
export interface Situation {
  nowMs: number;
  /** How long the instance has been suspended or faulted, in all. */
  pausedMs: number;
  scope: string;
  instance: { id: string; subject?: string; createdAtMs: number; generation?: number };
  /** Random, and fixed for the instance: the source of all its keys and jitter. */
  seed: string;
  labels?: Labels;
  variables: JsonObject;
  secrets?: JsonObject;
  /** What features on the host tell their built-ins, such as whether a server they need is configured. */
  facts?: JsonObject;
  /** The instance is being cancelled. With `mayGoOn`, a `retry` may take it on afterwards. */
  cancel?: { mayGoOn?: boolean };
  /** It is a test run, whose caller answers in the place of everything outside. */
  isTrial?: true;
}

export type Ending =
  | { kind: "completed"; output: Json }
  | { kind: "faulted"; error: WorkflowError; retryAtMs?: number }
  | { kind: "cancelled"; error?: WorkflowError };

/** The frame tree of one instance while a slice works on it. */
export class Run {
  readonly program: Program;
  readonly evaluator: Evaluator;
  readonly builtIns: readonly BuiltIn[];
  readonly situation: Situation;
  readonly machine: Omit<Machine, "frames" | "ready">;
  readonly bookmarks: Map<number, Bookmark>;
  readonly history: History;
  readonly effects: Effect[] = [];
  readonly openings: Opening[] = [];
  effectCharacters = 0;
  /** Tokens that this slice obtained, which views must mask like secrets. */
  readonly hidden = new Set<string>();
  labels: Labels;
  tasksStarted = 0;
  ending?: Ending;

  readonly #frames = new Map<number, Frame>();
  readonly #children = new Map<number, Set<Frame>>();
  readonly #ready: Set<number>;
  readonly #root: TaskNode<"do">;

  constructor(program: Program, toolkit: Toolkit, situation: Situation, stored: Machine, bookmarks: Bookmark[]) {
    const { frames, ready, ...machine } = stored;
    this.program = program;
    this.evaluator = toolkit.evaluator;
    this.builtIns = toolkit.builtIns;
    this.situation = situation;
    this.machine = machine;
    this.labels = situation.labels ?? {};
    this.bookmarks = new Map(bookmarks.map((bookmark) => [bookmark.id, bookmark]));
    this.#ready = new Set(ready);
    this.history = new History(program, situation.nowMs);
    for (const frame of frames) this.#attach(frame);
    // The workflow has the pipeline of any task, so it runs as the outermost `do`.
    const { document, input, output, timeout, do: tasks } = program.workflow;
    this.#root = { kind: "do", pointer: "", name: document.name, task: { input, output, timeout, do: tasks } };
  }

  toMachine(): Machine {
    return { frames: this.frames, ready: [...this.#ready], ...this.machine };
  }

  get frames(): Frame[] {
    return [...this.#frames.values()];
  }

  frame(id: number): Frame {
    const frame = this.#frames.get(id);
    if (frame === undefined) throw new Error(`Frame ${id} is missing`);
    return frame;
  }

  parentOf(frame: Frame): Frame | undefined {
    return frame.parent === undefined ? undefined : this.frame(frame.parent);
  }

  /** The frame, then its ancestors up to the workflow. */
  *lineage(frame: Frame): Generator<Frame> {
    for (let next: Frame | undefined = frame; next; next = this.parentOf(next)) yield next;
  }

  childrenOf(frame: Frame): Frame[] {
    return [...(this.#children.get(frame.id) ?? [])];
  }

  /** Undefined for a list. */
  taskOf(frame: Frame): TaskNode | undefined {
    return frame.pointer === "" ? this.#root : this.program.tasks.get(frame.pointer);
  }

  /** The frame's own task or, for a list, the task that holds it. */
  nearestTask(frame: Frame): TaskNode {
    const parent = this.parentOf(frame);
    return this.taskOf(frame) ?? (parent ? this.nearestTask(parent) : this.#root);
  }

  /** The index in each loop around the frame's task, outermost first. It tells apart passes that run at once. */
  passOf(frame: Frame): { pass?: number[] } {
    const pass: number[] = [];
    let isAroundTask = false;
    for (const each of this.lineage(frame)) {
      const loop = this.parentOf(each);
      const kind = loop && this.taskOf(loop)?.kind;
      const body = kind === "for" ? "/do" : kind === "listen" && "/foreach/do";
      if (isAroundTask && body && each.pointer === loop?.pointer + body) pass.unshift(each.slot);
      isAroundTask ||= this.taskOf(each) !== undefined;
    }
    return pass.length > 0 ? { pass } : {};
  }

  list(pointer: string): readonly TaskNode[] {
    const tasks = this.program.lists.get(pointer);
    if (tasks === undefined) throw new Error(`The workflow has no task list at ${pointer}`);
    return tasks;
  }

  /** Faults if there is no room for more frames. Call it before spawning any, so that nothing is left half started. */
  requireRoom(parent: Frame, frames: number): void {
    if (this.#frames.size + frames > MAX_FRAMES) {
      throw fault("runtime", `More than ${MAX_FRAMES} tasks and lists would be open at once. Run fewer in parallel.`);
    }
    if (parent.depth >= MAX_FRAME_DEPTH) {
      throw fault("runtime", "Functions call each other too deeply. Use a loop in place of recursion.");
    }
  }

  /** Faults if the instance is too deep in a chain of instances that start one another. This keeps chains finite. */
  requireGeneration(): void {
    if ((this.situation.instance.generation ?? 0) >= MAX_GENERATIONS) {
      throw fault(
        "runtime",
        `This instance is at depth ${MAX_GENERATIONS} of a chain in which each started the next. Use a loop or a schedule.`,
      );
    }
  }

  /** Asks the host to do something once this slice is committed. */
  cause(effect: Effect): void {
    this.effects.push(effect);
    this.effectCharacters += toJson(effect).length;
  }

  spawn(parent: Frame, pointer: string, raw: Json, slot = 0): Frame {
    const frame: Frame = {
      id: this.machine.nextId++,
      parent: parent.id,
      pointer,
      slot,
      depth: parent.depth + 1,
      stage: "enter",
      startedAtMs: this.situation.nowMs,
      data: { raw },
    };
    this.#attach(frame);
    this.#ready.add(frame.id);
    const owner = this.taskOf(parent);
    const way = owner && wayInto(owner, pointer);
    if (way) this.history.path.mark(owner, way);
    return frame;
  }

  schedule(frame: Frame, stage: Stage): void {
    frame.stage = stage;
    this.#ready.add(frame.id);
  }

  unschedule(frame: Frame): void {
    this.#ready.delete(frame.id);
  }

  /** The frame has done its work; its output pipeline is the next step. */
  finish(frame: Frame, output: Json): void {
    frame.data.result = output;
    this.schedule(frame, "leave");
  }

  get hasReady(): boolean {
    return this.#ready.size > 0;
  }

  takeReady(): Frame | undefined {
    const [id] = this.#ready;
    if (id === undefined) return undefined;
    this.#ready.delete(id);
    return this.frame(id);
  }

  /**
   * Makes the frame wait for something, and gives the bookmark's id. A frame can have one timeout and one other need.
   */
  park(frame: Frame, need: Need): number {
    const { name, pointer } = this.nearestTask(frame);
    const id = this.machine.nextId++;
    const role = need.kind === "timeout" ? "timeout" : "bookmark";
    this.unpark(frame, role);
    frame[role] = id;
    this.bookmarks.set(id, { id, frame: frame.id, task: name, pointer, ...this.passOf(frame), need });
    return id;
  }

  unpark(frame: Frame, role: "bookmark" | "timeout"): void {
    const id = frame[role];
    if (id === undefined) return;
    this.bookmarks.delete(id);
    frame[role] = undefined;
  }

  remove(frame: Frame): void {
    this.unpark(frame, "bookmark");
    this.unpark(frame, "timeout");
    this.#frames.delete(frame.id);
    this.#ready.delete(frame.id);
    this.#children.delete(frame.id);
    if (frame.parent !== undefined) this.#children.get(frame.parent)?.delete(frame);
  }

  /** Puts a task that has no frames inside it back to before its start. Its calls keep their idempotency keys. */
  restart(frame: Frame): void {
    const { id, parent, pointer, slot, depth, openKeys, data } = frame;
    this.remove(frame);
    const start = { stage: "enter", startedAtMs: this.situation.nowMs, data: { raw: data.raw ?? null } } as const;
    this.#attach({ id, parent, pointer, slot, depth, openKeys, ...start });
    this.#ready.add(id);
  }

  record(type: string, frame: Frame, details?: JsonObject): void {
    // A trial's steps are told apart by their frames, even if a task runs several times at once.
    const frames = this.situation.isTrial && [...this.lineage(frame)].map(({ id }) => id);
    this.history.record(type, this.nearestTask(frame), {
      ...this.passOf(frame),
      ...details,
      ...(frames && { frames }),
    });
  }

  /** 32 random bytes. They follow from the instance's seed, so a slice that is run again draws the same ones. */
  draw(): Buffer {
    return createHash("sha256")
      .update(`${this.situation.seed}:${this.machine.nextId++}`)
      .digest();
  }

  drawUuid(): string {
    return this.draw()
      .toString("hex")
      .replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
  }

  #attach(frame: Frame): void {
    this.#frames.set(frame.id, frame);
    if (frame.parent === undefined) return;
    const siblings = this.#children.get(frame.parent) ?? new Set();
    this.#children.set(frame.parent, siblings.add(frame));
  }
}
