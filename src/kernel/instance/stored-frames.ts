// The interpreter's state as the host sees it. Nothing that a tenant wrote is evaluated here.
import { fromJson, type Json, toJson } from "../../base/json.ts";
import { type Frame, type Machine, ROOT_FRAME } from "../../engine/machine.ts";
import { type Kept, type PackedMachine, packText } from "../../sandbox/protocol.ts";
import { assign } from "./assign.ts";
import type { Draft } from "./draft.ts";

/** One value: a key in the data of a frame or, without a frame, of the machine. */
export interface Cell {
  frame?: number;
  key: string;
}

export const CONTEXT: Cell = { key: "context" };

export class StoredFrames {
  /** Its data are indexes into the packed values. */
  readonly machine: Machine;
  readonly #values: readonly Kept[];
  readonly #byId: Map<number, Frame>;

  constructor({ frames, values }: PackedMachine) {
    this.machine = fromJson(frames);
    this.#values = values;
    this.#byId = new Map(this.machine.frames.map((frame) => [frame.id, frame]));
  }

  /** The frame, then its ancestors up to the workflow. */
  *lineage(id: number | undefined): Generator<Frame> {
    for (let frame = this.#byId.get(id ?? -1); frame; frame = this.#byId.get(frame.parent ?? -1)) yield frame;
  }

  dataOf({ frame }: Cell): Record<string, Json> {
    const holder = frame === undefined ? this.machine : this.#byId.get(frame);
    if (holder === undefined) throw new Error(`Frame ${frame} is missing`);
    return holder.data;
  }

  valueAt(cell: Cell): Kept | undefined {
    return this.#values[Number(this.dataOf(cell)[cell.key])];
  }
}

/** Frames can share a value, so the old one stays in the list. The next slice drops it if nothing uses it. */
export function replaceValue(draft: Draft, cell: Cell, value: Json): void {
  const { machine } = draft.instance;
  if (machine === undefined) throw new Error("The instance has no state");
  const stored = new StoredFrames(machine);
  draft.texts = { ...draft.texts };
  const packed = packText(toJson(value), draft.texts);
  stored.dataOf(cell)[cell.key] = machine.values.length;
  assign(draft, { machine: { frames: toJson(stored.machine), values: [...machine.values, packed] } });
  if (cell.frame === ROOT_FRAME && cell.key === "raw") assign(draft, { input: packed });
}
