// Finds the string literals and the uses of `@html` in a jq expression that compiles, so that they can be rewritten.
import { fromJson, toJson } from "../../base/json.ts";

export type Token =
  | { kind: "code"; source: string }
  /** The text between a string's quotes and interpolations. All of one string's have the same `literal`. */
  | { kind: "text"; source: string; text: string; literal: number }
  /** The filter `@html`. */
  | { kind: "html" };

const CODE = /#(?:\\\r?\n|\\.|[^\n])*|@html\b(\s*")?|[^"()#@]+|./sy;
const TEXT = /(?:[^"\\]+|\\[^(])*/y;

/** jq allows a line break in a string, which JSON does not. */
const textOf = (source: string) =>
  fromJson<string>(`"${source.replaceAll(/\p{Cc}/gu, (control) => toJson(control).slice(1, -1))}"`);

/** `@html "a\(x)"` is read as `"a\((x) | @html)"`, which means the same. */
export function tokensOf(source: string): Token[] {
  const tokens: Token[] = [];
  const code = (text: string) => tokens.push({ kind: "code", source: text });
  let [at, literals] = [0, 0];

  function take(pattern: RegExp): RegExpExecArray | [""] {
    pattern.lastIndex = at;
    const found = pattern.exec(source) ?? ([""] as [""]);
    at += found[0].length;
    return found;
  }

  function readString(isFormatted: boolean): void {
    const literal = literals++;
    code('"');
    for (;;) {
      const [text] = take(TEXT);
      tokens.push({ kind: "text", source: text, text: textOf(text), literal });
      if (take(/"|\\\(/y)[0] !== "\\(") break;
      code("\\((");
      readCode();
      code(")");
      if (isFormatted) tokens.push({ kind: "code", source: " | " }, { kind: "html" });
      code(")");
    }
    code('"');
  }

  /** Reads to the end, or past the bracket that closes an interpolation. */
  function readCode(): void {
    for (let depth = 0; at < source.length; ) {
      const [found, quote] = take(CODE);
      if (found === ")" && depth-- === 0) return;
      if (found === "(") depth++;
      if (found === '"' || quote) readString(quote !== undefined);
      else if (found === "@html") tokens.push({ kind: "html" });
      else code(found);
    }
  }

  readCode();
  return tokens;
}
