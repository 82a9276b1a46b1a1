// Finds out which parts of an expression's result its author wrote, and which came from data.
//
// The expression runs again with a mark after each piece of its string literals, and the marks that reach the result
// show where those pieces went. A mark can change what the expression does, as in `.dept == "R&D"`. So a run counts only
// if it gives the first run's result once its marks are taken out, and a literal that spoils this is left unmarked.
// Whatever has no mark is data, so every doubt ends in too much escaping and never in too little.
import { randomBytes } from "node:crypto";
import { type Json, toJson } from "../../base/json.ts";
import { type Token, tokensOf } from "./literals.ts";

export interface Piece {
  text: string;
  isMarkup: boolean;
}

/** Gives undefined if the expression fails. */
type Evaluate = (source: string) => Json | undefined;

/** Marks are written in private-use characters, which `ascii_upcase` or a search for a word leaves alone. */
const PRIVATE_USE = 0xe000;
const shifted = (text: string, by: number) =>
  text.replaceAll(/./gs, (unit) => String.fromCharCode(unit.charCodeAt(0) + by));
const hidden = (text: string) => shifted(Buffer.from(text).toString("base64"), PRIVATE_USE);
const shown = (copy: string) => Buffer.from(shifted(copy, -PRIVATE_USE), "base64").toString();

/** It is random and never leaves this file, so data cannot hold it. */
const newFence = () => `\uf8ff${shifted(randomBytes(9).toString("base64"), PRIVATE_USE)}`;

/** A mark is a copy of the text before it, between two fences. Text that `sub` has put data into no longer fits its copy. */
const marked = (text: string, fence: string) => text + fence + hidden(text) + fence;

const withoutMarks = (text: string, fence: string) =>
  text
    .split(fence)
    .filter((_part, index) => index % 2 === 0)
    .join("");

/** jq's own copies its result for each item, which the marks would make slow. */
const JOIN = `def join($between): [.[] | if . == null then "" else tostring end] | [.[0], (.[1:][] | $between, .)] | add // "";`;

/** `raw_html` marks all of its input. `@html` puts an empty mark before each entity that it writes. */
const definitionsWith = (fence: string, literalFence: string) => `
  def __without($fence): split($fence) | [.[range(0; length; 2)]] | add // "";
  def __plain: __without("${fence}") | __without("${literalFence}");
  def __copy: @base64 | explode | map(. + ${PRIVATE_USE}) | implode;
  def raw_html: if type == "string" and . != "" then __plain | . + "${fence}" + __copy + "${fence}" end;
  def __html: tostring | __plain | @html | split("&") | join("${fence}${fence}&");`;

const ENTITIES: Record<string, string> = {
  "&lt;": "<",
  "&gt;": ">",
  "&amp;": "&",
  "&apos;": "'",
  "&#39;": "'",
  "&quot;": '"',
};

/** What `@html` escaped is turned back into plain data, to be escaped once, as its place requires. */
function piecesOf(result: string, fence: string): Piece[] {
  const parts = result.split(fence);
  const pieces: Piece[] = [];
  const copies = new Map(
    [...new Set(parts.filter((_part, index) => index % 2 === 1))].map((each) => [each, shown(each)]),
  );
  for (let index = 0; index < parts.length; index += 2) {
    const given = parts[index] ?? "";
    const text = parts[index - 1] === "" ? given.replace(/^&#?\w+;/, (entity) => ENTITIES[entity] ?? entity) : given;
    const copy = copies.get(parts[index + 1] ?? "") ?? "";
    const end = text.slice(Math.max(0, text.length - copy.length));
    const markup = end.toLowerCase() === copy.toLowerCase() ? end : "";
    pieces.push(
      { text: text.slice(0, text.length - markup.length), isMarkup: false },
      { text: markup, isMarkup: true },
    );
  }
  return pieces.filter(({ text }) => text !== "");
}

export class Origins {
  readonly #tokens: Token[];
  readonly #evaluate: Evaluate;
  readonly #fence = newFence();
  readonly #literalFence = newFence();
  #definitions = "def raw_html: .; def __html: @html;";
  /** The result with only the marks of `raw_html` and `@html`. A literal's mark must not change those either. */
  #expected: string;
  #best: string;
  #marked = new Set<number>();

  constructor(source: string, result: string, evaluate: Evaluate) {
    this.#tokens = tokensOf(source);
    this.#evaluate = evaluate;
    this.#expected = result;
    if (!/raw_html|@html/.test(source)) this.#definitions = "";
    else this.#markFunctions(result);
    this.#best = this.#expected;
  }

  /** Follows the literals that hold text of this kind as well, and gives the result in pieces. */
  follow(kind: RegExp): Piece[] {
    const fitting = this.#tokens.flatMap((each) => (each.kind === "text" && kind.test(each.text) ? each.literal : []));
    this.#markLiterals([...new Set(fitting)].filter((literal) => !this.#marked.has(literal)));
    return piecesOf(this.#best.replaceAll(this.#literalFence, this.#fence), this.#fence);
  }

  #markFunctions(result: string): void {
    const definitions = definitionsWith(this.#fence, this.#literalFence);
    const found = this.#run(definitions, this.#marked);
    if (found === undefined || withoutMarks(found, this.#fence) !== result) return;
    [this.#definitions, this.#expected] = [definitions, found];
  }

  /** Halves the list until it has found the literals that cannot take a mark. */
  #markLiterals(literals: number[]): void {
    if (literals.length === 0) return;
    const tried = new Set([...this.#marked, ...literals]);
    const found = this.#run(this.#definitions, tried);
    if (found !== undefined && withoutMarks(found, this.#literalFence) === this.#expected) {
      [this.#marked, this.#best] = [tried, found];
    } else if (literals.length > 1) {
      this.#markLiterals(literals.slice(0, literals.length >> 1));
      this.#markLiterals(literals.slice(literals.length >> 1));
    }
  }

  #run(definitions: string, literals: ReadonlySet<number>): string | undefined {
    const source = this.#tokens.map((token) => {
      if (token.kind === "html") return "__html";
      if (token.kind === "code" || !literals.has(token.literal)) return token.source;
      // In small pieces, so that replacing a word in a literal costs only that piece its mark.
      const text = token.text.replaceAll(/[<>&"'=]+|[^<>&"'=]+/g, (piece) => marked(piece, this.#literalFence));
      return toJson(text).slice(1, -1);
    });
    const text = definitions + source.join("");
    const result = this.#evaluate((/\bjoin\b/.test(text) ? JOIN : "") + text);
    return typeof result === "string" ? result : undefined;
  }
}
