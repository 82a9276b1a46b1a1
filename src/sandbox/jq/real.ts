// jq 1.8 itself, as WebAssembly.
import type { Jq } from "jq-wasm";
import { LRUCache } from "lru-cache";
import { TooManyDigits } from "../../base/integers.ts";
import { fromJson, type Json, toJson } from "../../base/json.ts";
import type { Bindings, Evaluation } from "../../language/evaluator.ts";
import { unlessForJq } from "./compiled/ask-jq.ts";
import { HostCalls } from "./host-calls.ts";
import { NAMED_FUNCTIONS } from "./named-functions.ts";
import { parseJq } from "./syntax/parser.ts";
import { readsOf } from "./syntax/reads.ts";

/** jq ran out of memory or stack. What it had buffered would leak into its next result, so it is never used again. */
export class Trapped extends Error {}

const MAX_MESSAGE = 1000;

/** This build of jq has no name for UTC, and so fails on `%Z`. */
const STRFTIME =
  "def __strftime(f): strftime(f); def strftime($format): __strftime($format" +
  ' | if type == "string" then split("%%") | map(split("%Z") | join("UTC")) | join("%%") end);';

function variablesIn(source: string): string[] {
  return [...new Set(source.match(/(?<=\$)[A-Za-z_]\w*/g))];
}

/**
 * Wraps a tenant's expression. It comes last and outside any brackets, so nothing in it can escape from the wrapper.
 */
function program(source: string, names: readonly string[], nowMs: number, first: string): string {
  const pattern = ["$__input", ...names.map((name) => `$${name}`)].join(", ");
  const mended = source.includes("strftime") ? STRFTIME : "";
  return `${mended}def now: ${nowMs / 1000}; def env: {}; {} as $ENV | . as [${pattern}] | ${first} | ${source}`;
}

/** JSON can hold half of a surrogate pair, which jq refuses to read. */
function withoutLoneSurrogates(json: string): string {
  return json.replace(/\\(?:\\|ud[89a-f]\w\w)/g, (found) => (found.length === 2 ? found : "\ufffd"));
}

function messageOf(stderr: string): string {
  const [, compile] = /^jq: error: (.*?)(?: at <top-level>.*)?$/m.exec(stderr) ?? [];
  const [, runtime] = /^jq: error \(at [^)]*\)(?: \(not a string\))?: ([\s\S]*)/m.exec(stderr) ?? [];
  return (runtime ?? compile ?? (stderr || "The expression halted.")).slice(0, MAX_MESSAGE);
}

/** The input and then each variable. */
type Given = (source: string, input: Json, variables: ReadonlyMap<string, Json>) => Json[];

export const everything: Given = (_source, input, variables) => [input, ...variables.values()];

/** jq gets its values as text. A loop that gave it the whole list on every pass would take quadratic time. */
export const onlyWhatIsRead: Given = (source, input, variables) => {
  // The wrapper's own variable is the input too.
  const tree = source.includes("$__input") ? undefined : parseJq(source);
  const reads = tree && unlessForJq(() => readsOf(tree, (name) => variables.get(name)));
  if (reads === undefined) return everything(source, input, variables);
  return [reads.input.of(input), ...Array.from(variables, ([name, value]) => reads.variables.at(name).of(value))];
};

export class RealJq {
  readonly #given: Given;
  #jq?: Jq;
  readonly #host = new HostCalls(NAMED_FUNCTIONS);
  /** The programs that compiled. Compiling is most of the cost of publishing, and versions share most expressions. */
  readonly #sound = new LRUCache<string, true>({ maxSize: 1_000_000, sizeCalculation: (_true, text) => text.length });

  private constructor(given: Given) {
    this.#given = given;
  }

  static async load(given = onlyWhatIsRead): Promise<RealJq> {
    const real = new RealJq(given);
    real.#jq = await real.#host.loadJq();
    return real;
  }

  evaluate(source: string, input: Json, { variable, ...surroundings }: Bindings): Evaluation {
    const bound = new Map<string, Json>();
    for (const name of variablesIn(source)) {
      const value = variable(name);
      if (value !== undefined) bound.set(name, value);
    }
    const names = [...bound.keys()];
    const values = withoutLoneSurrogates(toJson(this.#given(source, input, bound)));
    const text = this.#host.definitionsFor(source) + program(source, names, surroundings.nowMs, "$__input");
    this.#host.bindings = surroundings;
    const { stdout, stderr, exitCode } = this.#run(values, text);
    if (exitCode !== 0) return { ok: false, message: messageOf(stderr) };
    try {
      const results: Json[] = fromJson(`[${stdout.replaceAll("\n", ",")}]`);
      return { ok: true, value: results.length > 1 ? results : (results[0] ?? null) };
    } catch (error) {
      if (!(error instanceof TooManyDigits)) throw error;
      return { ok: false, message: error.message };
    }
  }

  problem(source: string, variables: readonly string[]): string | undefined {
    if (source.trim() === "") return "it is empty";
    // jq would read no further than a NUL.
    if (source.includes("\0")) return "it holds a NUL character";
    const names = variablesIn(source).filter((name) => variables.includes(name));
    const text = this.#host.definitionsFor(source) + program(source, names, 0, "empty");
    if (this.#sound.get(text)) return undefined;
    const { stderr, exitCode } = this.#run("[]", text);
    if (exitCode !== 0) return messageOf(stderr);
    this.#sound.set(text, true);
    return undefined;
  }

  #run(input: string, text: string) {
    const jq = this.#jq;
    if (jq === undefined) throw new Trapped("jq has trapped before");
    try {
      return jq.raw(input, text, ["-c"]);
    } catch (cause) {
      this.#jq = undefined;
      throw new Trapped("jq ran out of memory", { cause });
    }
  }
}
