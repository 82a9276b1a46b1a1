// A summary of where an instance has been. Its size depends on the workflow, not on how long the instance runs.
import { z } from "zod";
import type { Program, TaskNode } from "./program.ts";
import { casesOf, destinationOf, directiveOf, listBehind, onlyRetries, WAYS_IN, WAYS_OUT } from "./ways.ts";

const LETTERS = { started: "s", completed: "c", skipped: "k", faulted: "f", cancelled: "x" } as const;
export type TaskState = keyof typeof LETTERS;
export const TASK_STATES = Object.keys(LETTERS) as TaskState[];

export const OUTCOMES = ["completed", "skipped", "faulted", "cancelled"] as const;

/** Stored trails have one bit for each, so the order must never change. */
const MARKS = [...OUTCOMES, ...WAYS_IN, ...WAYS_OUT] as const;
type Mark = (typeof MARKS)[number];
const bitOf = (mark: Mark) => 1 << MARKS.indexOf(mark);

export const trail = z.object({
  /** One of `LETTERS` for each task, in the order of `Program.places`. Without `marks`, a capital has completed before. */
  states: z.string(),
  /** For each task, the bits of all that has happened to it on any pass. Formats 1 to 3 have none. */
  marks: z.array(z.number()).optional(),
  /** Each case that a `switch` has left by, as its place and the case's name, such as `3>large`. */
  cases: z.array(z.string()).optional(),
  /** What formats 1 to 3 noted instead: the place and the `then`, which several cases may share. */
  turns: z.array(z.string()),
  /** The instance has been moved to a version with another first task. */
  beganElsewhere: z.boolean().optional(),
});
export type Trail = z.infer<typeof trail>;

/** A trail, opened for reading and writing by task. */
export class Path {
  readonly #program: Program;
  readonly #letters: string[];
  readonly #marks: number[];
  readonly #cases: Set<string>;
  readonly #turns: Set<string>;
  readonly beganElsewhere: boolean | undefined;

  constructor(program: Program, stored: Trail = { states: "", turns: [] }) {
    this.#program = program;
    this.#letters = [...stored.states.toLowerCase()];
    this.#marks = [...(stored.marks ?? [])];
    this.#cases = new Set(stored.cases);
    this.#turns = new Set(stored.turns);
    this.beganElsewhere = stored.beganElsewhere;
    if (stored.marks === undefined && stored.states !== "")
      for (const node of program.tasks.values()) this.#infer(node, stored.states[this.#placeOf(node)] ?? " ");
  }

  get trail(): Trail {
    return {
      states: Array.from(this.#letters, (letter = " ") => letter).join(""),
      marks: Array.from(this.#marks, (bits = 0) => bits),
      cases: [...this.#cases],
      turns: [...this.#turns],
      ...(this.beganElsewhere && { beganElsewhere: true }),
    };
  }

  stateOf(node: TaskNode): TaskState | undefined {
    const letter = this.#letters[this.#placeOf(node)];
    return TASK_STATES.find((state) => LETTERS[state] === letter);
  }

  /** A pass that skips the task does not hide what the others did. */
  setState(node: TaskNode, state: TaskState): void {
    if (state !== "started") this.mark(node, state);
    const place = this.#placeOf(node);
    if (place >= 0 && (state !== "skipped" || this.stateOf(node) === undefined)) this.#letters[place] = LETTERS[state];
  }

  /** The pass had faulted, and an operator has skipped it. It no longer counts as the last one that ran. */
  withdrawPass(node: TaskNode): void {
    this.#letters[this.#placeOf(node)] = LETTERS[this.has(node, "completed") ? "completed" : "skipped"];
  }

  has(node: TaskNode, mark: Mark): boolean {
    return ((this.#marks[this.#placeOf(node)] ?? 0) & bitOf(mark)) !== 0;
  }

  mark(node: TaskNode, mark: Mark): void {
    const place = this.#placeOf(node);
    if (place >= 0) this.#marks[place] = (this.#marks[place] ?? 0) | bitOf(mark);
  }

  hasCase(node: TaskNode, name: string): boolean {
    return this.#cases.has(this.#keyOf(node, name));
  }

  markCase(node: TaskNode, name: string): void {
    this.#cases.add(this.#keyOf(node, name));
  }

  /** The `then`s that a `switch` followed under an earlier format, where it is not known by which case. */
  unclearTurnsOf(node: TaskNode): string[] {
    const directives = new Set(casesOf(node).map(({ then }) => then));
    return [...directives].filter((then) => this.#turns.has(this.#keyOf(node, then)));
  }

  /** Takes over what another version's task did. A way counts only if it leads to the same task in both versions. */
  adopt(node: TaskNode, old: Path, was: TaskNode, newPointerOf: (pointer: string) => string | undefined): void {
    const [from, to] = [old.#program, this.#program];
    const isSame = (before: string, after: string) =>
      after === (from.tasks.has(before) ? newPointerOf(before) : before);
    const leadsAlike = (before: string, after: string) =>
      isSame(destinationOf(from, was, before), destinationOf(to, node, after));
    const firstIn = ({ lists }: Program, list: string) => lists.get(list)?.[0]?.pointer ?? "";
    const state = old.stateOf(was);
    if (state === undefined) return;
    this.#letters[this.#placeOf(node)] = LETTERS[state];
    const kept = [
      ...OUTCOMES,
      ...WAYS_OUT.filter((way) => leadsAlike(directiveOf(was, way), directiveOf(node, way))),
      ...WAYS_IN.filter(
        (way) =>
          (way === "body" && node.kind === "fork") ||
          isSame(firstIn(from, listBehind(was, way)), firstIn(to, listBehind(node, way))),
      ),
    ];
    for (const mark of kept) if (old.has(was, mark)) this.mark(node, mark);
    const [before, turns] = [new Map(casesOf(was).map(({ name, then }) => [name, then])), old.unclearTurnsOf(was)];
    for (const { name, then } of casesOf(node)) {
      if (old.hasCase(was, name) && leadsAlike(before.get(name) ?? "", then)) this.markCase(node, name);
      if (turns.some((turn) => leadsAlike(turn, then))) this.#turns.add(this.#keyOf(node, then));
    }
  }

  /** Works out the marks that the letters of an earlier format prove. */
  #infer(node: TaskNode, letter: string): void {
    const state = this.stateOf(node);
    if (state === undefined) return;
    const statesIn = (list: string) => (this.#program.lists.get(list) ?? []).map((each) => this.stateOf(each));
    this.setState(node, state);
    if (state === "skipped") this.mark(node, "unmet");
    for (const way of ["body", "catch", "finally"] as const)
      if (statesIn(listBehind(node, way)).some(Boolean)) this.mark(node, way);
    if (node.kind === "switch") this.#inferCases(node);
    if (letter === letter.toLowerCase()) return;
    this.setState(node, state === "skipped" ? "completed" : state);
    this.mark(node, "completed");
    if (node.kind === "switch") return;
    const isCaught =
      node.kind === "try" && !onlyRetries(node) && statesIn(listBehind(node, "body")).includes("faulted");
    if (isCaught || this.has(node, "catch")) this.mark(node, "caught");
    if (!isCaught) this.mark(node, "own");
  }

  #inferCases(node: TaskNode): void {
    const cases = casesOf(node);
    const own = cases.some(({ when }) => when === undefined)
      ? []
      : [{ name: undefined, then: directiveOf(node, "own") }];
    const ways = [...cases, ...own];
    for (const { name, then } of ways) {
      const isOnlyWay = ways.filter((each) => each.then === then).length === 1;
      if (!isOnlyWay || !this.#turns.delete(this.#keyOf(node, then))) continue;
      if (name === undefined) this.mark(node, "own");
      else this.markCase(node, name);
    }
  }

  /** The workflow itself runs as a task, but has no place. */
  #placeOf({ pointer }: TaskNode): number {
    return this.#program.places.get(pointer) ?? -1;
  }

  #keyOf(node: TaskNode, name: string): string {
    return `${this.#placeOf(node)}>${name}`;
  }
}

/** The trail in another version. `newPointerOf` gives a task's pointer there, or undefined if the task is gone. */
export function moveTrail(
  stored: Trail,
  from: Program,
  to: Program,
  newPointerOf: (pointer: string) => string | undefined,
): Trail {
  const old = new Path(from, stored);
  const [first] = from.lists.get("/do") ?? [];
  const hasBegun = first !== undefined && old.stateOf(first) !== undefined;
  const beganElsewhere =
    old.beganElsewhere || (hasBegun && newPointerOf(first.pointer) !== to.lists.get("/do")?.[0]?.pointer);
  const moved = new Path(to, { states: "", turns: [], beganElsewhere });
  for (const was of from.tasks.values()) {
    const node = to.tasks.get(newPointerOf(was.pointer) ?? "");
    if (node) moved.adopt(node, old, was, newPointerOf);
  }
  return moved.trail;
}
