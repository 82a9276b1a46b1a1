// Finds a pattern's matches in a text, as real jq does.

import { LRUCache } from "lru-cache";
import { askJq } from "../ask-jq.ts";
import { COST, paidFor, spend } from "../attempt.ts";
import { hasSurrogates } from "../values.ts";
import { STEPS_A_TRY, type Subject } from "./matchers.ts";
import { Pattern } from "./pattern.ts";

/** One that took no part in the match has the offset -1 and no text. */
export interface Group {
  offset: number;
  text: string | null;
  name: string | null;
}

export interface Match {
  offset: number;
  text: string;
  groups: Group[];
}

const MAX_PATTERN = 1000;
const STEPS_A_MATCH = 10;
const NOT_ASCII = /\P{ASCII}/u;

/** By "i" or "-", followed by the source. */
const patterns = new LRUCache<string, Pattern>({
  maxSize: 50 * MAX_PATTERN,
  sizeCalculation: (_pattern, key) => key.length,
  memoMethod(key) {
    spend(key.length * 10);
    return new Pattern(key.slice(1), key.startsWith("i"));
  },
});

function firstMatch({ match, names }: Pattern, text: string, from: number): Match | undefined {
  const subject: Subject = { text, spans: [] };
  let end = 0;
  const ends = (at: number) => {
    end = at;
    return true;
  };
  for (let offset = from; offset <= text.length; offset++) {
    spend(STEPS_A_TRY);
    if (!match(subject, offset, ends)) continue;
    spend(STEPS_A_MATCH + names.length * COST.field);
    const groups = names.map((name, number) => {
      const span = subject.spans[number];
      return { offset: span?.[0] ?? -1, text: span ? text.slice(...span) : null, name };
    });
    return { offset, text: text.slice(offset, end), groups };
  }
  return undefined;
}

export function matchesIn(text: string, source: string, flags: { isGlobal: boolean; ignoresCase: boolean }): Match[] {
  if (source.length > MAX_PATTERN || hasSurrogates(paidFor(text)) || hasSurrogates(source)) askJq();
  // Oniguruma takes "ß" for "ss", among much else.
  if (flags.ignoresCase && (NOT_ASCII.test(text) || NOT_ASCII.test(source))) askJq();
  const pattern = patterns.memo((flags.ignoresCase ? "i" : "-") + source);
  const matches: Match[] = [];
  for (let match = firstMatch(pattern, text, 0); match; ) {
    matches.push(match);
    if (!flags.isGlobal) break;
    // After an empty match jq goes on one byte further, which can be in the middle of a character.
    if (match.text === "" && text.charCodeAt(match.offset) > 127) askJq();
    match = firstMatch(pattern, text, match.offset + (match.text.length || 1));
  }
  return matches;
}
