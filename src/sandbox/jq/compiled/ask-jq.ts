// The two ways in which compiled jq stops: it leaves the expression to real jq, or it raises one of jq's errors.

import type { Json } from "../../../base/json.ts";

const ASK_JQ = Symbol("ask jq");

/** For wherever real jq might answer differently. It then runs the whole expression from its start. */
export function askJq(): never {
  throw ASK_JQ;
}

/** An error that real jq is certain to raise too, so `try` may catch it. Only real jq knows its own messages. */
export class Failure {
  /** What `error` was given. */
  readonly value: Json | undefined;

  constructor(value: Json | undefined) {
    this.value = value;
  }
}

export function fail(value?: Json): never {
  throw new Failure(value);
}

/** Gives undefined if `work` asks for real jq, raises an error or runs out of stack. */
export function unlessForJq<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (thrown) {
    const isTooDeep = thrown instanceof RangeError && thrown.message.includes("call stack");
    if (thrown !== ASK_JQ && !(thrown instanceof Failure) && !isTooDeep) throw thrown;
    return undefined;
  }
}
