// The functions of jq's own that are compiled, by name and number of arguments. A call of any other goes to real jq.

import type { Json } from "../../../../base/json.ts";
import { type JqFunction, onlyResult } from "../streams.ts";
import { COLLECTION_FUNCTIONS } from "./collections.ts";
import { FORMAT_FUNCTIONS } from "./formats.ts";
import { GENERATORS } from "./generators.ts";
import { MAPPING_FUNCTIONS } from "./mapping.ts";
import { NUMBER_FUNCTIONS } from "./numbers.ts";
import { REGEX_FUNCTIONS } from "./regexes.ts";
import { TEXT_FUNCTIONS } from "./texts.ts";

/** Functions that take their arguments as values, and give one result. */
export type ValueFunctions = Record<string, (input: Json, first: Json, second: Json) => Json>;

function ofValues(work: ValueFunctions[string]): JqFunction {
  return (input, emit, first, second) => {
    if (!first) return emit(work(input, null, null));
    if (!second) return first(input, (value) => emit(work(input, value, null)));
    emit(
      work(
        input,
        onlyResult((found) => first(input, found)),
        onlyResult((found) => second(input, found)),
      ),
    );
  };
}

const VALUE_FUNCTIONS = { ...COLLECTION_FUNCTIONS, ...FORMAT_FUNCTIONS, ...NUMBER_FUNCTIONS, ...TEXT_FUNCTIONS };

export const BUILT_INS: Readonly<Record<string, JqFunction>> = {
  ...Object.fromEntries(Object.entries(VALUE_FUNCTIONS).map(([name, work]) => [name, ofValues(work)])),
  ...GENERATORS,
  ...MAPPING_FUNCTIONS,
  ...REGEX_FUNCTIONS,
};
