// Functions that take a regular expression.

import type { Json, JsonObject } from "../../../../base/json.ts";
import { askJq, fail } from "../ask-jq.ts";
import { nest, paidFor, spend } from "../attempt.ts";
import { type Group, type Match, matchesIn } from "../regex/search.ts";
import { type Emit, type JqFunction, onlyResult, type Stream } from "../streams.ts";
import { setField } from "../values.ts";

const textFrom = (input: Json, argument: Stream | undefined) => {
  const value = argument ? (onlyResult((emit) => argument(input, emit)) ?? "") : "";
  return typeof value === "string" ? value : askJq();
};

function search(input: Json, pattern: Stream, flags: Stream | undefined, isGlobal?: boolean): Match[] {
  const source = onlyResult((emit) => pattern(input, emit));
  const letters = textFrom(input, flags);
  if (typeof source !== "string" || !/^[gi]*$/.test(letters)) return askJq();
  if (typeof input !== "string") return fail();
  return matchesIn(input, source, { isGlobal: isGlobal ?? letters.includes("g"), ignoresCase: letters.includes("i") });
}

/** A function of a pattern and perhaps flags. `isGlobal` overrides the flag `g`. */
const ofMatches =
  (use: (matches: Match[], emit: Emit, text: string) => void, isGlobal?: boolean): JqFunction =>
  (input, emit, pattern, flags) =>
    use(search(input, pattern, flags, isGlobal), emit, String(input));

const forEachMatch = (resultOf: (match: Match) => Json, isGlobal?: boolean) =>
  ofMatches((matches, emit) => {
    for (const match of matches) emit(resultOf(match));
  }, isGlobal);

/** jq orders the fields differently for an empty group. */
function describeGroup({ offset, text, name }: Group): JsonObject {
  return text ? { offset, length: text.length, string: text, name } : { offset, string: text, length: 0, name };
}

function describe({ offset, text, groups }: Match): JsonObject {
  spend(groups.length);
  return { offset, length: text.length, string: text, captures: groups.map(describeGroup) };
}

function namedIn({ groups }: Match): JsonObject {
  const named = {};
  nest();
  for (const { name, text } of groups) if (name !== null) setField(named, name, text);
  return named;
}

/** The text before each match, and after the last. */
function gapsOf(matches: Match[], text: string): string[] {
  const starts = [0, ...matches.map((match) => match.offset + match.text.length)];
  return starts.map((start, at) => text.slice(start, matches[at]?.offset));
}

const replacing =
  (isGlobal?: true): JqFunction =>
  (input, emit, pattern, replacement, flags) => {
    const matches = search(input, pattern, flags, isGlobal);
    const inserts = matches.map((match) => paidFor(textFrom(namedIn(match), replacement)));
    emit(gapsOf(matches, String(input)).reduce((text, gap, at) => text + gap + (inserts[at] ?? ""), ""));
  };

const test = ofMatches((matches, emit) => emit(matches.length > 0), false);
const scan = forEachMatch(({ text, groups }) => (groups.length > 0 ? groups.map((group) => group.text) : text), true);
const splits = ofMatches((matches, emit, text) => {
  for (const gap of gapsOf(matches, text)) emit(gap);
}, true);

export const REGEX_FUNCTIONS: Record<string, JqFunction> = {
  "test/1": test,
  "test/2": test,
  "match/1": forEachMatch(describe),
  "match/2": forEachMatch(describe),
  "capture/1": forEachMatch(namedIn),
  "capture/2": forEachMatch(namedIn),
  "scan/1": scan,
  "scan/2": scan,
  "splits/1": splits,
  "splits/2": splits,
  "split/2": ofMatches((matches, emit, text) => emit(gapsOf(matches, text)), true),
  "sub/2": replacing(),
  "sub/3": replacing(),
  "gsub/2": replacing(true),
  "gsub/3": replacing(true),
};
