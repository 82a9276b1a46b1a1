// The messages between the host and a sandbox. Both ends are of one build, so none of this is versioned.

import { hash } from "node:crypto";
import { z } from "zod";
import type { Json, JsonObject } from "../base/json.ts";
import type { gatherStart, Routes, StartFilter, Surroundings } from "../engine/events/routing.ts";
import type { Bookmark, Effect, Opening, WorkflowError } from "../engine/exchange.ts";
import type { Misfit } from "../engine/migration/matching.ts";
import type { Moved } from "../engine/migration/move.ts";
import type { Ending, Situation } from "../engine/run.ts";
import type { RequestLimits } from "../language/advice/advise.ts";
import type { Evaluation } from "../language/evaluator.ts";
import type { Labels } from "../language/labels.ts";
import type { ReadMode } from "../language/model/events.ts";
import type { DefinitionError, Warning } from "../language/read.ts";
import type { Reference } from "../language/references.ts";
import type { Trail } from "../language/trail.ts";
import type { Shape, Traits } from "../language/traits.ts";
import type { Mistake } from "./mistakes.ts";

export const MAX_INLINE_BYTES = 16 * 1024;

export const large = z.object({ hash: z.string(), bytes: z.number() });
export type Large = z.infer<typeof large>;

/** A tenant's value as JSON text, which the host need not parse. A large one is named by its hash and kept apart. */
export const packed = z.union([z.object({ json: z.string() }), large]);
export type Packed = z.infer<typeof packed>;

/** A large value without the starts of its long lists, texts and objects, and the pieces of those. See pieces.ts. */
const outlined = z.object({
  outline: packed,
  starts: z.array(z.object({ path: z.array(z.string()), pieces: z.array(large) })),
  bytes: z.number(),
});
export type Outlined = z.infer<typeof outlined>;

/** A value in the interpreter's memory. */
export type Kept = Packed | Outlined;

/** JSON texts by hash. */
export type Texts = Record<string, string>;

export function hashOf(text: string): string {
  return hash("sha256", text, "base64url");
}

export const bytesOf = (value: Kept) => ("json" in value ? value.json.length : value.bytes);

export function packApart(text: string, texts: Texts): Large {
  const name = hashOf(text);
  texts[name] = text;
  return { hash: name, bytes: Buffer.byteLength(text) };
}

export function packText(json: string, texts: Texts): Packed {
  return Buffer.byteLength(json) <= MAX_INLINE_BYTES ? { json } : packApart(json, texts);
}

/** The interpreter's memory: its frames, whose data are indexes into `values`. */
export const packedMachine = z.object({ frames: z.string(), values: z.array(z.union([...packed.options, outlined])) });
export type PackedMachine = z.infer<typeof packedMachine>;

export interface SliceJob {
  kind: "slice";
  /** The hash of the definition. */
  definition: string;
  state: { machine: PackedMachine } | { input: Packed };
  bookmarks: Bookmark[];
  inputs: Packed[];
  trail?: Trail;
  hasMoreInputs?: boolean;
  situation: Situation;
  budgetMs: number;
}

export interface SliceReport {
  machine: PackedMachine;
  bookmarks: Bookmark[];
  /** The large values that this slice made. */
  texts: Texts;
  history: string;
  effects: Effect[];
  trail: Trail;
  labels: Labels;
  openings: Opening[];
  hidden: string[];
  /** How many events the instance holds that no task has finished with. */
  unconsumed: number;
  consumed: number;
  unloaded: boolean;
  /** Some `metadata.finally` is still to run, so the host cannot cancel the instance by itself. */
  owesFinally: boolean;
  ending?: { kind: "completed"; output: Packed } | Exclude<Ending, { kind: "completed" }>;
}

type StoppedTimeout = Omit<Bookmark, "need"> & { leftMs: number };

/** The parts of an instance that name places in its definition. One that has not begun has no `machine`. */
interface Placed {
  machine?: PackedMachine;
  bookmarks: Bookmark[];
  stoppedTimeouts: StoppedTimeout[];
  trail: Trail;
  error?: WorkflowError;
}

export interface MoveJob extends Placed {
  kind: "move";
  /** The hashes of the two definitions. */
  from: string;
  to: string;
  mapping?: Record<string, string>;
  context?: string;
  /** The bookmarks of the requests that are neither on their way nor answered. */
  unsent: number[];
  situation: Situation;
}

export interface MovedState extends Placed, Pick<SliceReport, "texts" | "unconsumed" | "owesFinally"> {
  moved: Moved;
  /** A fork has new branches, or a request must be built again. Either needs a slice. */
  hasNewWork: boolean;
}

export type MoveReport = MovedState | { misfits: Misfit[] };

export interface ReadJob {
  kind: "read";
  source: string;
  limits?: RequestLimits;
}

export interface RouteJob {
  kind: "route";
  surroundings: Surroundings;
  shapes: Shape[];
  triggers: StartFilter[];
  event: string;
}

export interface GatherJob {
  kind: "gather";
  surroundings: Surroundings;
  on: StartFilter;
  read: ReadMode;
  events: string[];
}

export interface CheckJob {
  kind: "check";
  schema: Json;
  value: Json;
  /** If not, the value may leave out what the schema requires. */
  isComplete: boolean;
}

export interface EvaluateJob {
  kind: "evaluate";
  expression: string;
  input: Json;
  /** By name, without the `$`. */
  variables: JsonObject;
  timeZone?: string;
  isHtml?: boolean;
  situation: Omit<Situation, "secrets">;
}

export type ReadReport =
  | {
      ok: true;
      name: string;
      namespace: string;
      version: string;
      json: string;
      fingerprint: string;
      traits: Traits;
      shapes: Shape[];
      warnings: Warning[];
      references: Reference[];
    }
  | { ok: false; errors: DefinitionError[] };

export type Job = SliceJob | MoveJob | ReadJob | RouteJob | GatherJob | CheckJob | EvaluateJob;
export type ReportOf<J extends Job> = {
  slice: SliceReport;
  move: MoveReport;
  read: ReadReport;
  check: { mistakes: Mistake[] };
  evaluate: Evaluation;
  route: Routes;
  gather: { complete: ReturnType<typeof gatherStart> };
}[J["kind"]];

export interface Order {
  job: Job;
  stepCpuMs: number;
  texts: Texts;
}

export type Reply<Report> =
  | { kind: "done"; report: Report; cpuMs: number }
  /** The sandbox has not cached these texts; send the order again with them. */
  | { kind: "missing"; hashes: string[] }
  | { kind: "out-of-memory" }
  | { kind: "bug"; stack: string };

/** What the watchdog writes to standard output just before it kills the sandbox. */
export const overrun = z.object({ place: z.number(), pointer: z.string(), cpuMs: z.number() });

/** After a message of this length, both ends see to their garbage. */
export const LARGE_MESSAGE = 512 * 1024;

/** A sandbox may answer only the first orders of a batch. `isWornOut` means that it holds too much memory to go on. */
export interface Replies {
  replies: Reply<unknown>[];
  isWornOut: boolean;
}
