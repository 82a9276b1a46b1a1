// Inputs that are accepted and not yet given to the interpreter. A large one is stored once, like any large value.

import { toJson } from "../../base/json.ts";
import type { Input } from "../../engine/exchange.ts";
import { MIB } from "../../language/sizes.ts";
import type { Packed } from "../../sandbox/protocol.ts";
import { bytesOf, packText } from "../../sandbox/protocol.ts";
import { assign } from "./assign.ts";
import type { Draft } from "./draft.ts";
import type { Instance } from "./record.ts";

const MAX_SLICE_INPUT_BYTES = 8 * MIB;
const MIN_GATHERING_BOOKMARKS = 100;
const GATHERING_MS_PER_BOOKMARK = 0.1;
const MAX_GATHERING_MS = 200;

export function addInput(draft: Draft, input: Input): void {
  draft.texts = { ...draft.texts };
  const value = packText(toJson(input), draft.texts);
  const bookmark = input.kind === "event" || input.kind === "retry" ? undefined : input.bookmark;
  assign(draft, { inbox: [...draft.instance.inbox, { kind: input.kind, bookmark, value }] });
}

/** The inputs that `add` adds go before those that were already waiting. */
export function addInputsFirst(draft: Draft, add: () => void): void {
  const waiting = draft.instance.inbox;
  add();
  const added = draft.instance.inbox.slice(waiting.length);
  if (added.length > 0) assign(draft, { inbox: [...added, ...waiting] });
}

/**
 * How long answers should gather before the instance's next step. A step costs more for each open branch, so a wide
 * instance takes more answers in each.
 */
export const gatheringMs = ({ bookmarks: { length } }: Instance) =>
  length < MIN_GATHERING_BOOKMARKS ? 0 : Math.min(length * GATHERING_MS_PER_BOOKMARK, MAX_GATHERING_MS);

export const hasInputFor = ({ inbox }: Instance, id: number) => inbox.some(({ bookmark }) => bookmark === id);

/** The oldest inputs that fit one slice. A `retry` must see all that came before it, so then it is all of them. */
export function nextInputs({ inbox }: Instance): Packed[] {
  let bytes = 0;
  const isWhole = inbox.some(({ kind }) => kind === "retry");
  const beyond = inbox.findIndex(({ value }, index) => {
    bytes += bytesOf(value);
    return !isWhole && index > 0 && bytes > MAX_SLICE_INPUT_BYTES;
  });
  return inbox.slice(0, beyond < 0 ? undefined : beyond).map(({ value }) => value);
}
