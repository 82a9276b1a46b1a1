// Functions of text.

import type { Json } from "../../../../base/json.ts";
import { askJq, fail } from "../ask-jq.ts";
import { COST, paidFor, spend } from "../attempt.ts";
import { split } from "../operators.ts";
import { collect } from "../streams.ts";
import { charactersOf, eachIn, isIterable, listOf, textOf } from "../values.ts";
import type { ValueFunctions } from "./all.ts";
import { toText } from "./formats.ts";

function join(input: Json, separator: Json): string {
  const between = typeof separator === "string" ? textOf(separator) : askJq();
  const piece = (item: Json) => (item === null ? "" : isIterable(item) ? fail() : textOf(toText(item)));
  const pieces = collect<string>((emit) => eachIn(input, (item) => emit(piece(item))));
  spend(pieces.length * between.length * COST.character);
  return pieces.join(between);
}

/** JavaScript takes U+FEFF for a space and U+0085 for none, and jq has it the other way round. */
const trimmable = (input: Json) => (/[\u0085\ufeff]/.test(textOf(input)) ? askJq() : String(input));

function withoutStart(input: Json, start: Json): string {
  const [text, part] = [textOf(input), textOf(start)];
  return text.startsWith(part) ? text.slice(part.length) : text;
}

function withoutEnd(input: Json, end: Json): string {
  const [text, part] = [textOf(input), textOf(end)];
  return text.endsWith(part) ? text.slice(0, text.length - part.length) : text;
}

function character(code: Json): string {
  const isValid = typeof code === "number" && Number.isInteger(code) && code >= 0 && code <= 0x10ffff;
  return isValid && (code < 0xd800 || code > 0xdfff) ? String.fromCodePoint(code) : askJq();
}

export const TEXT_FUNCTIONS: ValueFunctions = {
  "split/1": split,
  "join/1": join,
  "startswith/1": (input, start) => textOf(input).startsWith(textOf(start)),
  "endswith/1": (input, end) => textOf(input).endsWith(textOf(end)),
  "ltrimstr/1": withoutStart,
  "rtrimstr/1": withoutEnd,
  "trimstr/1": (input, part) => withoutEnd(withoutStart(input, part), part),
  "trim/0": (input) => trimmable(input).trim(),
  "ltrim/0": (input) => trimmable(input).trimStart(),
  "rtrim/0": (input) => trimmable(input).trimEnd(),
  "ascii_downcase/0": (input) => textOf(input).replace(/[A-Z]+/g, (letters) => letters.toLowerCase()),
  "ascii_upcase/0": (input) => textOf(input).replace(/[a-z]+/g, (letters) => letters.toUpperCase()),
  "explode/0": (input) => charactersOf(textOf(input)).map((each) => each.codePointAt(0) ?? 0),
  "implode/0": (input) => paidFor(listOf(input).map(character).join("")),
  "utf8bytelength/0": (input) => Buffer.byteLength(textOf(input)),
};
