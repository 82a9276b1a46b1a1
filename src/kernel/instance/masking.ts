// Hides secrets wherever a tenant's data is shown.

import { isNumber } from "../../base/integers.ts";
import { isObject, toJson } from "../../base/json.ts";
import { MIB } from "../../language/sizes.ts";
import { MIN_SEARCHED, Search, type Span } from "./search.ts";

export const MASK = "***";

const MAX_TOKENS = 100;
/** Spelling more than this in every encoding would hold up the host, so past it all text is hidden. */
const MAX_HIDDEN_CHARACTERS = MIB;

const lengthOf = (texts: readonly string[]) => texts.reduce((sum, { length }) => sum + length, 0);

/** Gives the same list if nothing is new. A list that grows too long keeps its start, where the secrets are, and its end. */
export function withHidden(hidden: string[], more: readonly string[]): string[] {
  const all = [...new Set([...hidden, ...more])];
  if (all.length === hidden.length) return hidden;
  const first = lengthOf(all) > MAX_HIDDEN_CHARACTERS ? MAX_TOKENS : 9 * MAX_TOKENS;
  return all.length > first + MAX_TOKENS ? [...all.slice(0, first), ...all.slice(-MAX_TOKENS)] : all;
}

/** Base64 spells a text in three ways, by its offset in what was encoded. The ends depend on its neighbours. */
function base64Forms(bytes: Buffer): string[] {
  const forms = [0, 1, 2].map((offset) => {
    const encoded = Buffer.concat([Buffer.alloc(offset), bytes]).toString("base64");
    return encoded.slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3));
  });
  return [...forms, ...forms.map((form) => form.replaceAll("+", "-").replaceAll("/", "_"))];
}

function formsOf(text: string): string[] {
  const bytes = Buffer.from(text);
  const percent = encodeURIComponent(bytes.toString());
  const entities: Record<string, string> = { "<": "&lt;", ">": "&gt;", "&": "&amp;", "'": "&apos;", '"': "&quot;" };
  return [
    text,
    toJson(text).slice(1, -1),
    toJson(toJson(text)).slice(3, -3),
    percent,
    percent.replace(/[!'()*]/g, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`),
    encodeURI(bytes.toString()),
    new URLSearchParams({ v: text }).toString().slice(2),
    text.replace(/[<>&'"]/g, (character) => entities[character] ?? character),
    bytes.toString("hex"),
    ...base64Forms(bytes),
  ];
}

/** Whether the value stands in any of the texts, in any encoding that is masked. */
export function occursIn(value: string, texts: readonly string[]): boolean {
  return formsOf(value).some((form) => texts.some((text) => text.includes(form)));
}

export type Mask = <Value>(value: Value) => Value;

const searches = new WeakMap<readonly string[], Search>();

/** A text of under four characters is hidden only where it is the whole value, since it stands by chance in many others. */
function hiddenSpans(hidden: readonly string[]): (text: string) => Span[] {
  const all = (text: string) => [{ from: 0, to: text.length }];
  if (lengthOf(hidden) > MAX_HIDDEN_CHARACTERS) return all;
  const search =
    searches.get(hidden) ??
    new Search([...new Set(hidden.filter(({ length }) => length >= MIN_SEARCHED).flatMap(formsOf))]);
  searches.set(hidden, search);
  const [whole, find] = [new Set(hidden), search.finder()];
  return (text) => (whole.has(text) ? all(text) : find(text));
}

function textMask(hidden: readonly string[]): (text: string) => string {
  const spansIn = hiddenSpans(hidden);
  return (text) => {
    let [result, copied] = ["", 0];
    for (const { from, to } of spansIn(text)) [result, copied] = [result + text.slice(copied, from) + MASK, to];
    return result + text.slice(copied);
  };
}

/** A stretch of a text that is either masked or shown as it is. */
export interface Piece {
  real: string;
  shown: string;
}

export function piecesFor({ hidden }: { hidden: readonly string[] }): (text: string) => Piece[] {
  const spansIn = hiddenSpans(hidden);
  const plain = (real: string) => ({ real, shown: real });
  return (text) => {
    const spans = spansIn(text);
    const pieces = spans.flatMap(({ from, to }, nth) => [
      plain(text.slice(spans[nth - 1]?.to, from)),
      { real: text.slice(from, to), shown: MASK },
    ]);
    return [...pieces, plain(text.slice(spans.at(-1)?.to))];
  };
}

export function maskFor({ hidden }: { hidden: readonly string[] }): Mask {
  if (hidden.length === 0) return (value) => value;
  const inText = textMask(hidden);
  function inValue(value: unknown): unknown {
    if (typeof value === "string") return inText(value);
    if (isNumber(value)) return String(value).length >= MIN_SEARCHED && inText(String(value)) === MASK ? MASK : value;
    if (Array.isArray(value)) return value.map(inValue);
    return isObject(value)
      ? Object.fromEntries(Object.entries(value).map(([key, part]) => [inText(key), inValue(part)]))
      : value;
  }

  return inValue as Mask;
}

/** Masks the named fields alone, so that a secret that happens to equal a field's name or a status breaks no view. */
export function maskFields<Value extends object>(mask: Mask, value: Value, names: readonly string[]): Value {
  return Object.fromEntries(
    Object.entries(value).map(([name, part]) => [name, names.includes(name) ? mask(part) : part]),
  ) as Value;
}

export function maskError<Problem extends object>(mask: Mask, error: Problem): Problem {
  const masked = maskFields(mask, error, ["type", "title", "detail", "instance", "callers"]);
  if (!("response" in error && isObject(error.response))) return masked;
  const { headers } = error.response;
  // A cookie can be a session, which nobody has declared as a secret.
  const shown = isObject(headers) && "set-cookie" in headers ? { ...headers, "set-cookie": MASK } : headers;
  const response = maskFields(mask, { ...error.response, headers: shown }, ["headers", "body", "bodyProblem"]);
  return { ...masked, response };
}
