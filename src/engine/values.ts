import type { Json } from "../base/json.ts";
import { MAX_VALUE_BYTES, MAX_VALUE_LEVELS, MIB } from "../language/sizes.ts";
import { fault } from "./fault.ts";
import { measure } from "./measuring.ts";

const MAX_HISTORY_VALUE_BYTES = 4096;

export function sizeOf(value: Json): number {
  const { bytes, levels } = measure(value);
  if (levels > MAX_VALUE_LEVELS) {
    throw fault("runtime", `The value is nested more than ${MAX_VALUE_LEVELS} levels deep.`);
  }
  return bytes;
}

export function withinSize(value: Json, what: string): Json {
  if (sizeOf(value) > MAX_VALUE_BYTES) {
    throw fault("runtime", `${what} is larger than ${MAX_VALUE_BYTES / MIB} MiB. Keep only the fields you need.`);
  }
  return value;
}

/** A large value is left out whole: cutting it short could cut a secret, which masking would then miss. */
export function forHistory(name: string, value: Json): Record<string, Json> {
  const bytes = sizeOf(value);
  return bytes <= MAX_HISTORY_VALUE_BYTES ? { [name]: value } : { [`${name}OmittedBytes`]: bytes };
}
