// Collects the outputs of children that run at once, and gives them in slot order.
import type { Json } from "../../base/json.ts";
import type { Frame } from "../machine.ts";

// Outputs are kept in the order in which they come, each after its slot: `[slot, output, slot, output]`. A list that
// only grows at its end is cheap to store. Adding to a list copies it, so they first collect in a short one.
const [EARLIER, LATEST] = ["gathered earlier", "gathered latest"];
const MAX_LATEST = 64;

/** Formats 1 to 5 kept outputs by slot, in chunks with the keys `gathered0`, `gathered1` and so on. */
const CHUNK_SLOTS = 256;
const GATHERED = "gathered";

function listAt({ data }: Frame, key: string): Json[] {
  const list = data[key];
  return Array.isArray(list) ? list : [];
}

export function gather(frame: Frame, slot: number, output: Json): void {
  const latest = [...listAt(frame, LATEST), slot, output];
  const isFull = latest.length >= 2 * MAX_LATEST;
  if (isFull) frame.data[EARLIER] = listAt(frame, EARLIER).concat(latest);
  frame.data[LATEST] = isFull ? [] : latest;
  frame.done = (frame.done ?? 0) + 1;
}

/** A slot that has no output yet holds null, or is past the end. */
export function gatheredBySlot(frame: Frame): Json[] {
  const outputs: Json[] = [];
  const put = (slot: number, output: Json) => {
    while (outputs.length < slot) outputs.push(null);
    outputs[slot] = output;
  };
  for (const key of Object.keys(frame.data).filter((each) => /^gathered\d+$/.test(each)))
    for (const [at, output] of listAt(frame, key).entries())
      put(Number(key.slice(GATHERED.length)) * CHUNK_SLOTS + at, output);
  for (const list of [listAt(frame, EARLIER), listAt(frame, LATEST)])
    for (let at = 0; at < list.length; at += 2) put(Number(list[at]), list[at + 1] ?? null);
  return outputs;
}

export function forgetGathered(frame: Frame): void {
  for (const key of Object.keys(frame.data)) if (key.startsWith(GATHERED)) delete frame.data[key];
  frame.done = undefined;
}

export function gathered(frame: Frame): Json[] {
  const outputs = gatheredBySlot(frame);
  return Array.from({ length: frame.done ?? 0 }, (_, slot) => outputs[slot] ?? null);
}
