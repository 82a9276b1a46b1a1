import { LRUCache } from "lru-cache";
import type { Bindings, Evaluator } from "../language/evaluator.ts";
import { RealJq } from "./jq/real.ts";
import { type Compiled, compileSubset } from "./jq/subset.ts";
import { schemaProblem, schemaViolation } from "./schemas.ts";
import { loadScripts } from "./script.ts";

const MAX_CACHED_CHARACTERS = 1_000_000;

/** The second try draws the random values that the first one drew, so that it makes no difference how far that got. */
function twoTries(bindings: Bindings): [first: Bindings, again: Bindings] {
  const { draw } = bindings;
  if (draw === undefined) return [bindings, bindings];
  const drawn: Buffer[] = [];
  const replaying = (next = 0) => ({ ...bindings, draw: () => (drawn[next++] ??= draw()) });
  return [replaying(), replaying()];
}

export async function loadEvaluator(): Promise<Evaluator> {
  const [real, scripts] = await Promise.all([RealJq.load(), loadScripts()]);
  const filters = new LRUCache<string, Compiled | false>({
    max: 5000,
    maxSize: MAX_CACHED_CHARACTERS,
    sizeCalculation: (_filter, source) => source.length + 1,
    memoMethod: (source) => compileSubset(source) ?? false,
  });
  return {
    jq(source, input, bindings) {
      const filter = filters.memo(source);
      const [first, again] = twoTries(bindings);
      const value = filter ? filter(input, first) : undefined;
      return value === undefined ? real.evaluate(source, input, again) : { ok: true, value };
    },
    jqProblem: (source, variables) => real.problem(source, variables),
    schemaProblem,
    schemaViolation,
    ...scripts,
  };
}
