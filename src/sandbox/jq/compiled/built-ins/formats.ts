// Functions that turn a value into text, or text into a value.

import { isUtf8 } from "node:buffer";
import { fromJson, isDeeperThan, type Json, toJson } from "../../../../base/json.ts";
import { MAX_VALUE_LEVELS } from "../../../../language/sizes.ts";
import { askJq, fail } from "../ask-jq.ts";
import { canPrintNumbers, deeper, paidFor, spend } from "../attempt.ts";
import { entriesOf, isIterable, readNumber, textOf } from "../values.ts";
import type { ValueFunctions } from "./all.ts";

/** Outside this range, jq prints a number that it has read in one way, and one that it has computed in another. */
function printNumber(value: number | bigint): string {
  const isPlain = typeof value === "bigint" || value === 0 || (Math.abs(value) >= 1e-4 && Math.abs(value) < 1e15);
  return isPlain && canPrintNumbers() ? String(value) : askJq();
}

function print(value: Json, level = 0): string {
  const inner = deeper(level);
  if (typeof value === "string") return toJson(textOf(value)).replaceAll("\x7f", "\\u007f");
  if (typeof value === "number" || typeof value === "bigint") return printNumber(value);
  if (typeof value === "boolean" || value === null) return String(value);
  if (Array.isArray(value)) return `[${value.map((item) => print(item, inner)).join(",")}]`;
  return `{${entriesOf(value).map(([key, item]) => `${print(key)}:${print(item, inner)}`)}}`;
}

export const toText = (value: Json) => (typeof value === "string" ? value : print(value));

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** Real jq reads more than JSON, such as `nan`, so what JavaScript refuses is no certain error. */
function parse(text: string): Json {
  spend(text.length / 4);
  if (/\\ud[89a-f]/i.test(text)) askJq();
  try {
    const value = fromJson(text);
    for (const [token] of text.matchAll(STRING_OR_NUMBER)) if (!token.startsWith('"')) readNumber(token);
    return isDeeperThan(value, MAX_VALUE_LEVELS) ? askJq() : value;
  } catch (thrown) {
    throw thrown instanceof SyntaxError ? askJq() : thrown;
  }
}

/** jq writes a NUL as `\0` in each of these formats. */
function escaped(text: string, signs: RegExp, escapes: Record<string, string>): string {
  return paidFor(text.includes("\0") ? askJq() : text.replace(signs, (sign) => escapes[sign] ?? sign));
}

const HTML = { "&": "&amp;", "<": "&lt;", ">": "&gt;", "'": "&apos;", '"': "&quot;" };
const TSV = { "\t": "\\t", "\r": "\\r", "\n": "\\n", "\\": "\\\\" };

function row(input: Json, between: string, quoted: (text: string) => string): string {
  const cell = (value: Json) =>
    typeof value === "string" ? quoted(textOf(value)) : isIterable(value) ? fail() : value === null ? "" : print(value);
  return Array.isArray(input) ? paidFor(input).map(cell).join(between) : fail();
}

function fromBase64(text: string): string {
  const bytes = Buffer.from(text, "base64");
  const isExact = bytes.toString("base64").replaceAll("=", "") === text.replace(/={1,2}$/, "");
  return isExact && isUtf8(bytes) ? bytes.toString() : askJq();
}

const percent = (sign: string) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`;

export const FORMAT_FUNCTIONS: ValueFunctions = {
  "tostring/0": toText,
  "tojson/0": (input) => print(input),
  "fromjson/0": (input) => parse(textOf(input)),
  "@text/0": toText,
  "@json/0": (input) => print(input),
  "@html/0": (input) => escaped(textOf(toText(input)), /[&<>'"]/g, HTML),
  "@uri/0": (input) => paidFor(encodeURIComponent(textOf(toText(input))).replace(/[!'()*]/g, percent)),
  "@csv/0": (input) => row(input, ",", (text) => `"${escaped(text, /"/g, { '"': '""' })}"`),
  "@tsv/0": (input) => row(input, "\t", (text) => escaped(text, /[\t\r\n\\]/g, TSV)),
  "@base64/0": (input) => paidFor(Buffer.from(textOf(toText(input))).toString("base64")),
  "@base64d/0": (input) => fromBase64(textOf(toText(input))),
};
