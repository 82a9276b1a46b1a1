// The pieces of a backtracking matcher. JavaScript's own RegExp will not do: it cannot be stopped when a pattern
// explodes, and it treats groups in loops, `$` and `\w` differently from Oniguruma, which real jq uses.

import { askJq } from "../ask-jq.ts";
import { spend } from "../attempt.ts";

/** So the budget ends a search well before Oniguruma's limit of ten million retries, which is an error in real jq. */
export const STEPS_A_TRY = 1 / 2;

export interface Subject {
  text: string;
  /** Where each group began and ended, if it has matched. */
  spans: ([from: number, to: number] | undefined)[];
}

/** Calls `next` with each position at which it can end, best first, until that gives true. */
export type Matcher = (subject: Subject, at: number, next: (at: number) => boolean) => boolean;

export type CharacterTest = (code: number) => boolean;

export interface Bounds {
  least: number;
  most: number;
  isLazy: boolean;
}

export const isDigit: CharacterTest = (code) => (code < 0x660 ? code >= 48 && code <= 57 : askJq());

export const isSpace: CharacterTest = (code) =>
  code < 0x80 ? code === 32 || (code >= 9 && code <= 13) : /\p{White_Space}/u.test(String.fromCharCode(code));

export const isAsciiLetter: CharacterTest = (code) => (code | 32) >= 97 && (code | 32) <= 122;

/** Past the Latin letters, the answer depends on the version of Unicode. */
export function isWord(code: number): boolean {
  if (code < 0x80) return isAsciiLetter(code) || isDigit(code) || code === 95;
  return code >= 0xc0 && code < 0x250 ? code !== 0xd7 && code !== 0xf7 : askJq();
}

export const anyOf =
  (tests: CharacterTest[], isWanted: boolean): CharacterTest =>
  (code) => {
    spend((tests.length * STEPS_A_TRY) / 4);
    return tests.some((test) => test(code)) === isWanted;
  };

export const position =
  (holds: (text: string, at: number) => boolean): Matcher =>
  ({ text }, at, next) =>
    holds(text, at) && next(at);

export function isBoundary(text: string, at: number): boolean {
  return (at > 0 && isWord(text.charCodeAt(at - 1))) !== (at < text.length && isWord(text.charCodeAt(at)));
}

/** Repeats one character in a loop, since a long run would overflow the stack of `repetition`. */
export function characters(test: CharacterTest, { least, most, isLazy }: Bounds): Matcher {
  return ({ text }, from, next) => {
    const limit = Math.min(text.length, from + most);
    let at = from;
    for (; ; at++) {
      spend(STEPS_A_TRY);
      if (isLazy && at >= from + least && next(at)) return true;
      if (at >= limit || !test(text.charCodeAt(at))) break;
    }
    for (; !isLazy && at >= from + least; at--) if (next(at)) return true;
    return false;
  };
}

/** `body` must not match the empty text. */
export function repetition(body: Matcher, { least, most, isLazy }: Bounds): Matcher {
  return (subject, from, next) => {
    const after = (count: number, at: number): boolean => {
      spend(STEPS_A_TRY);
      const more = () => count < most && body(subject, at, (end) => after(count + 1, end));
      if (count < least) return more();
      return isLazy ? next(at) || more() : more() || next(at);
    };
    return after(0, from);
  };
}

export const sequence = (parts: Matcher[]): Matcher =>
  parts.length === 0
    ? (_subject, at, next) => next(at)
    : parts.reduceRight((rest, part) => (subject, at, next) => part(subject, at, (end) => rest(subject, end, next)));

export const choice =
  (options: Matcher[]): Matcher =>
  (subject, at, next) =>
    options.some((option) => {
      spend(STEPS_A_TRY);
      return option(subject, at, next);
    });

export const capture =
  (group: number, body: Matcher): Matcher =>
  (subject, from, next) =>
    body(subject, from, (to) => {
      const before = subject.spans[group];
      subject.spans[group] = [from, to];
      if (next(to)) return true;
      subject.spans[group] = before;
      return false;
    });

export const lookahead =
  (body: Matcher, isWanted: boolean): Matcher =>
  (subject, at, next) =>
    body(subject, at, () => true) === isWanted && next(at);
