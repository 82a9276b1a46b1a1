// Puts secrets back into a text that was edited around its masks, such as an address with a key in its query.
import { toJson } from "../../base/json.ts";
import type { Piece } from "../../kernel/instance/masking.ts";
import { wordsIn } from "./likeness.ts";
import { type Looks, originsOf } from "./pairing.ts";

/** A mask that touches other stars cannot be told from them, so they count as one run. */
const STARS = /\*{3,}/g;

interface StarRun extends Looks {
  start: number;
  end: number;
  /** The word before it, such as the name of a parameter. */
  label?: string;
}

function runsIn(text: string): StarRun[] {
  const between = text.split(STARS);
  return [...text.matchAll(STARS)].map(({ index: start, 0: stars }, nth) => {
    const words = wordsIn(between[nth] ?? "");
    const whole = toJson([between[nth], stars, between[nth + 1]]);
    return { start, end: start + stars.length, label: words.at(-1), whole, marks: () => words, hasStars: true };
  });
}

/** What each run stands for. The runs and the pieces are both in the order of the text. */
function realTextsOf(shown: string, runs: readonly StarRun[], pieces: readonly Piece[]): string[] {
  let [next, offset] = [0, 0];
  return runs.map(({ start, end }) => {
    let [real, copied] = ["", start];
    for (let piece = pieces[next]; piece && offset + piece.shown.length <= end; piece = pieces[++next]) {
      if (piece.shown !== piece.real) {
        real += shown.slice(copied, offset) + piece.real;
        copied = offset + piece.shown.length;
      }
      offset += piece.shown.length;
    }
    return real + shown.slice(copied, end);
  });
}

/** Undefined if it cannot be told what one of the masks stands for. */
export function unmaskText(pieces: readonly Piece[], given: string): string | undefined {
  const shown = pieces.map((piece) => piece.shown).join("");
  const [before, after] = [runsIn(shown), runsIn(given)];
  const reals = realTextsOf(shown, before, pieces);
  const origins = originsOf(
    before.map((run, at) => ({ ...run, hides: () => reals[at] ?? "" })),
    after,
  );
  const words = new Set(wordsIn(given));
  let [result, copied] = ["", 0];
  for (const [at, { start, end, label }] of after.entries()) {
    const origin = origins.get(at) ?? -1;
    const old = before[origin];
    if (old === undefined || old.end - old.start !== end - start) return undefined;
    // Its label is still there, so the mask has been taken away from it.
    if (old.label !== undefined && old.label !== label && words.has(old.label)) return undefined;
    result += given.slice(copied, start) + reals[origin];
    copied = end;
  }
  return result + given.slice(copied);
}
