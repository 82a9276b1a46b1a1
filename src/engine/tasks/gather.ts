// Collects the outputs of children that run at once, in slot order.
import type { Json } from "../../base/json.ts";
import type { Frame } from "../machine.ts";

/** Outputs are kept in chunks, so that a commit rewrites only the chunk that changed. */
const CHUNK_SLOTS = 256;

const GATHERED = "gathered";
const chunkKey = (slot: number) => `${GATHERED}${Math.floor(slot / CHUNK_SLOTS)}`;

function chunkOf(frame: Frame, slot: number): Json[] {
  const chunk = frame.data[chunkKey(slot)];
  return Array.isArray(chunk) ? chunk : [];
}

export function gather(frame: Frame, slot: number, output: Json): void {
  const chunk = [...chunkOf(frame, slot)];
  while (chunk.length < slot % CHUNK_SLOTS) chunk.push(null);
  chunk[slot % CHUNK_SLOTS] = output;
  frame.data[chunkKey(slot)] = chunk;
  frame.done = (frame.done ?? 0) + 1;
}

export const gatheredAt = (frame: Frame, slot: number): Json => chunkOf(frame, slot)[slot % CHUNK_SLOTS] ?? null;

export function forgetGathered(frame: Frame): void {
  for (const key of Object.keys(frame.data)) if (key.startsWith(GATHERED)) delete frame.data[key];
  frame.done = undefined;
}

export function gathered(frame: Frame): Json[] {
  return Array.from({ length: frame.done ?? 0 }, (_, slot) => gatheredAt(frame, slot));
}
