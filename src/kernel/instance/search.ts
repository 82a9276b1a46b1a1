// Finds many texts at once in one pass. It runs on the host, so its work is bounded whatever a tenant puts on either side.

export const MIN_SEARCHED = 4;
const FREE_STEPS = 1_000_000;
const STEPS_PER_CHARACTER = 8;
const CUT = "...";

function gramAt(text: string, at: number): number {
  let gram = 0;
  for (let index = at; index < at + MIN_SEARCHED; index++) gram = (gram << 7) ^ text.charCodeAt(index);
  return gram;
}

function groupedBy(forms: readonly string[], placeOf: (form: string) => number): Map<number, string[]> {
  const groups = new Map<number, string[]>();
  for (const form of forms) {
    const gram = gramAt(form, placeOf(form));
    (groups.get(gram) ?? groups.set(gram, []).get(gram))?.push(form);
  }
  return groups;
}

/** How many characters agree from these places on, forwards or backwards. */
function agreeing(text: string, at: number, form: string, from: number, step: 1 | -1): number {
  let count = 0;
  while (text.charCodeAt(at + count * step) === form.charCodeAt(from + count * step)) count++;
  return count;
}

/** Messages cut long values short with "...", and what stands on either side of the cut may be part of a secret. */
function isCut(text: string, at: number, step: 1 | -1): boolean {
  // The secret's own dots may have agreed with the cut's.
  return text.slice(Math.max(0, at - CUT.length), at + CUT.length + (step === 1 ? 1 : 0)).includes(CUT);
}

export interface Span {
  from: number;
  to: number;
}

export class Search {
  readonly #byStart: Map<number, string[]>;
  readonly #byEnd: Map<number, string[]>;

  constructor(forms: readonly string[]) {
    this.#byStart = groupedBy(forms, () => 0);
    this.#byEnd = groupedBy(forms, ({ length }) => length - MIN_SEARCHED);
  }

  /** The finder's texts share an allowance of steps. One that near misses take past it counts as found whole. */
  finder(): (text: string) => Span[] {
    let steps = FREE_STEPS;
    return (text) => {
      steps += text.length * STEPS_PER_CHARACTER;
      const hasCut = text.includes(CUT);
      const found: Span[] = [];
      for (let at = 0; at <= text.length - MIN_SEARCHED; at++) {
        const gram = gramAt(text, at);
        let [from, to] = [at, at];
        for (const form of this.#byStart.get(gram) ?? []) {
          const count = agreeing(text, at, form, 0, 1);
          steps -= count + 1;
          if (steps < 0) return [{ from: 0, to: text.length }];
          const isPart = hasCut && count >= MIN_SEARCHED && isCut(text, at + count, 1);
          if (count === form.length || isPart) to = Math.max(to, at + count);
        }
        for (const form of (hasCut && this.#byEnd.get(gram)) || []) {
          const end = at + MIN_SEARCHED;
          const count = agreeing(text, end - 1, form, form.length - 1, -1);
          steps -= count + 1;
          if (steps < 0) return [{ from: 0, to: text.length }];
          if (count >= MIN_SEARCHED && isCut(text, end - count, -1))
            [from, to] = [Math.min(from, end - count), Math.max(to, end)];
        }
        if (to <= at) continue;
        const last = found.at(-1);
        // A find that overlaps the last one lengthens it.
        if (last && from < last.to) last.to = Math.max(last.to, to);
        else found.push({ from, to });
      }
      return found;
    };
  }
}
