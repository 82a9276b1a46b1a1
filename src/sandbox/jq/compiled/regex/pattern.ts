// Reads the common part of Oniguruma's Perl syntax. For anything else, such as a backreference, it asks for real jq.

import { askJq } from "../ask-jq.ts";
import type { Bounds, CharacterTest, Matcher } from "./matchers.ts";
import * as matchers from "./matchers.ts";

interface Piece {
  match: Matcher;
  canBeEmpty: boolean;
  /** It is nothing but a repeat. Oniguruma merges a repeat of such a piece with it, by rules of its own. */
  isRepeat?: boolean;
}

const ONCE: Bounds = { least: 1, most: 1, isLazy: false };
const CONTROLS: Record<string, string> = { n: "\n", r: "\r", t: "\t", f: "\f" };
const CLASSES: Record<string, CharacterTest> = { d: matchers.isDigit, s: matchers.isSpace, w: matchers.isWord };

const isAtEnd = (text: string, at: number) => at === text.length || (at === text.length - 1 && text[at] === "\n");

const POSITIONS: Record<string, (text: string, at: number) => boolean> = {
  "^": (_text, at) => at === 0,
  "\\A": (_text, at) => at === 0,
  $: isAtEnd,
  "\\Z": isAtEnd,
  "\\z": (text, at) => at === text.length,
  "\\b": matchers.isBoundary,
  "\\B": (text, at) => !matchers.isBoundary(text, at),
};

const otherCase = (code: number) => (matchers.isAsciiLetter(code) ? code ^ 32 : code);

export class Pattern {
  readonly match: Matcher;
  /** One for each group. It is null for a group without a name. */
  readonly names: (string | null)[] = [];
  readonly #source: string;
  readonly #ignoresCase: boolean;
  #at = 0;

  /** Case is ignored only for ASCII letters. */
  constructor(source: string, ignoresCase: boolean) {
    this.#source = source;
    this.#ignoresCase = ignoresCase;
    this.match = this.#options().match;
    if (this.#at < source.length) askJq();
  }

  #take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#at;
    const found = pattern.exec(this.#source);
    this.#at += found?.[0].length ?? 0;
    return found;
  }

  #options(): Piece {
    const first = this.#sequence();
    const options = [first];
    while (this.#take(/\|/y)) options.push(this.#sequence());
    if (options.length === 1) return first;
    return {
      match: matchers.choice(options.map(({ match }) => match)),
      canBeEmpty: options.some(({ canBeEmpty }) => canBeEmpty),
    };
  }

  #sequence(): Piece {
    const pieces: Piece[] = [];
    while (!this.#take(/(?=[|)]|$)/y)) pieces.push(this.#piece());
    return {
      match: matchers.sequence(pieces.map(({ match }) => match)),
      canBeEmpty: pieces.every(({ canBeEmpty }) => canBeEmpty),
      isRepeat: pieces.length === 1 && pieces[0]?.isRepeat,
    };
  }

  #piece(): Piece {
    const holds = POSITIONS[this.#take(/[$^]|\\[AZzbB]/y)?.[0] ?? ""];
    if (holds) return { match: matchers.position(holds), canBeEmpty: true };
    if (!this.#take(/\(/y)) {
      const [test, bounds] = [this.#character(), this.#bounds()];
      return { match: matchers.characters(test, bounds ?? ONCE), canBeEmpty: bounds?.least === 0, isRepeat: !!bounds };
    }
    const [group, bounds] = [this.#group(), this.#bounds()];
    if (bounds === undefined) return group;
    if (group.canBeEmpty || group.isRepeat) askJq();
    return { match: matchers.repetition(group.match, bounds), canBeEmpty: bounds.least === 0, isRepeat: true };
  }

  #bounds(): Bounds | undefined {
    const [all, sign, from, comma, to, lazy] = this.#take(/(?:([*+?])|\{(\d{1,3})(,(\d{1,3})?)?\})(\?)?/y) ?? [];
    if (all === undefined) return undefined;
    const least = sign ? Number(sign === "+") : Number(from);
    const most = sign === "?" ? 1 : sign || (comma && !to) ? Number.POSITIVE_INFINITY : Number(to ?? from);
    return most < Math.max(least, 1) || (lazy && least === most) ? askJq() : { least, most, isLazy: !!lazy };
  }

  #group(): Piece {
    const [, kind, name = null] = this.#take(/\?([:=!])|\?<([A-Za-z_]\w*)>/y) ?? [];
    const number = this.names.length;
    if (name !== null && this.names.includes(name)) askJq();
    if (kind === undefined) this.names.push(name);
    const body = this.#options();
    if (!this.#take(/\)/y)) askJq();
    if (kind === undefined) return { match: matchers.capture(number, body.match), canBeEmpty: body.canBeEmpty };
    if (kind === ":") return body;
    return this.names.length > number
      ? askJq()
      : { match: matchers.lookahead(body.match, kind === "="), canBeEmpty: true };
  }

  #character(): CharacterTest {
    if (this.#take(/\./y)) return (code) => code !== 10;
    const [opener, negation] = this.#take(/\[(\^)?/y) ?? [];
    if (opener === undefined) return this.#class() ?? this.#range(/[^\\*+?{]/y, false);
    const tests: CharacterTest[] = [];
    // A hyphen stands for itself only at either end.
    if (this.#take(/-(?!-)/y)) tests.push((code) => code === 45);
    while (tests.length === 0 || !this.#take(/\]/y))
      tests.push(this.#class() ?? this.#range(/[^-\\[\]&]|&(?!&)|-(?=\])/y, true));
    return matchers.anyOf(tests, !negation);
  }

  #class(): CharacterTest | undefined {
    const letter = this.#take(/\\([dswDSW])/y)?.[1] ?? "";
    const test = CLASSES[letter.toLowerCase()];
    return test && (CLASSES[letter] ?? ((code) => !test(code)));
  }

  /** One character, or in brackets a range of them. */
  #range(plain: RegExp, isInBrackets: boolean): CharacterTest {
    const from = this.#code(plain);
    const to = isInBrackets && this.#take(/-(?!\])/y) ? this.#code(plain) : from;
    if (to < from) askJq();
    const isIn = (code: number) => code >= from && code <= to;
    return this.#ignoresCase ? (code) => isIn(code) || isIn(otherCase(code)) : isIn;
  }

  #code(plain: RegExp): number {
    const sign = this.#take(/\\([nrtf -/:-@[-`{-~])/y)?.[1];
    return (sign === undefined ? (this.#take(plain)?.[0] ?? askJq()) : (CONTROLS[sign] ?? sign)).charCodeAt(0);
  }
}
