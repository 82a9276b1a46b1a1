// Reads jq's tokens one at a time. The parser asks for a string's text itself, since code can stand inside it.

import { fromJson } from "../../../base/json.ts";
import { askJq } from "../compiled/ask-jq.ts";

/** A backslash can continue a comment on the next line, so a comment that has one is not read. */
const SPACE = /(?:[ \t\r\n]+|#[^\n\\]*(?=\n|$))*/y;
const TOKEN = /(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?|[.$]?[A-Za-z_]\w*|@\w+|\?\/\/|\/\/=?|[-|+*/%=!<>]=|\.\.|.|$/sy;
const TEXT = /[^"\\]*(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})[^"\\]*)*/y;
const TEXT_END = /"|\\\(/y;

export const NAME = /^[A-Za-z_]/;
export const FIELD = /^\.[A-Za-z_]/;
export const VARIABLE = /^\$(?!__loc__$)[A-Za-z_]/;

export class Tokens {
  /** The token that has not been taken yet. It is empty at the end. */
  next = "";
  readonly #source: string;
  #at = 0;

  constructor(source: string) {
    this.#source = source;
    this.advance();
  }

  /** Gives the next token, and moves past it. */
  advance(): string {
    const token = this.next;
    this.#match(SPACE);
    this.next = this.#match(TOKEN);
    return token;
  }

  /** Takes the next token if it is the wanted one. */
  take(wanted: string | RegExp): string | undefined {
    return (typeof wanted === "string" ? this.next === wanted : wanted.test(this.next)) ? this.advance() : undefined;
  }

  need(wanted: string | RegExp): string {
    return this.take(wanted) ?? askJq();
  }

  /** Reads on from the `"` or `)` that is the next token, up to and including the string's end or its next `\(`. */
  textAfter(opener: '"' | ")"): { text: string; isLast: boolean } {
    if (this.next !== opener) askJq();
    const escaped = this.#match(TEXT).replace(
      /\p{Cc}/gu,
      (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
    const text: string = fromJson(`"${escaped}"`);
    const isLast = this.#match(TEXT_END) === '"';
    if (/\p{Cs}/u.test(text)) askJq();
    this.advance();
    return { text, isLast };
  }

  #match(pattern: RegExp): string {
    pattern.lastIndex = this.#at;
    const text = pattern.exec(this.#source)?.[0] ?? askJq();
    this.#at += text.length;
    return text;
  }
}
