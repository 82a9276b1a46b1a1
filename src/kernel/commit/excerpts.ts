// Describes a list of texts by excerpts from lists that are stored already, so that only what is new must be written.

/** A stored list. It never changes. */
export class Source {
  readonly items: readonly string[];
  #places?: Map<string, number>;

  constructor(items: readonly string[]) {
    this.items = items;
  }

  placeOf(item: string): number | undefined {
    this.#places ??= new Map(this.items.map((each, place) => [each, place]));
    return this.#places.get(item);
  }
}

/** An item itself, or a run of the items of one source. */
export type Excerpt = string | [source: number, from: number, to: number];

/** Items that are in no source are written with every commit, until they are this long together. */
const MAX_LOOSE_CHARACTERS = 16 * 1024;
/** Branches often end in the order in which they began, so a source may well fall out of use before there are more. */
const FEW_SOURCES = 12;
/** Beyond that, a new source takes in the last one unless this many times as much of that is in use. */
const SOURCE_RATIO = 1.5;

const lengthOf = (items: readonly string[]) => items.reduce((sum, { length }) => sum + length, 0);
const looseIn = (excerpts: readonly Excerpt[]) => excerpts.filter((each) => typeof each === "string");
const runsOf = (excerpts: readonly Excerpt[], source: number) =>
  excerpts.filter((each) => typeof each !== "string" && each[0] === source);

export const itemsOf = (excerpts: readonly Excerpt[], sources: readonly Source[]): string[] =>
  excerpts.flatMap((each) =>
    typeof each === "string" ? each : (sources[each[0]]?.items.slice(each[1], each[2]) ?? []),
  );

function excerptsFrom(sources: readonly Source[], items: readonly string[]): Excerpt[] {
  const excerpts: Excerpt[] = [];
  for (const item of items) {
    const last = excerpts.at(-1);
    if (typeof last === "object" && sources[last[0]]?.items[last[2]] === item) {
      last[2]++;
      continue;
    }
    const source = sources.findLastIndex((each) => each.placeOf(item) !== undefined);
    const place = sources[source]?.placeOf(item);
    excerpts.push(place === undefined ? item : [source, place, place + 1]);
  }
  return excerpts;
}

/** The sources that are worth keeping beside a new one, which gets all the other items. */
function worthKeeping(sources: readonly Source[], excerpts: readonly Excerpt[]): Source[] {
  const kept = [...sources];
  if (kept.length < FEW_SOURCES) return kept;
  for (let length = lengthOf(looseIn(excerpts)); kept.length > 0; kept.pop()) {
    const used = lengthOf(itemsOf(runsOf(excerpts, kept.length - 1), sources));
    if (used >= SOURCE_RATIO * length) break;
    length += used;
  }
  return kept;
}

/** Gives the earlier sources that are still needed, perhaps with a new one, and the excerpts that make up the items. */
export function excerpt(items: readonly string[], earlier: readonly Source[]) {
  let [sources, excerpts] = [earlier, excerptsFrom(earlier, items)];
  const loose = looseIn(excerpts);
  // At about this many runs, listing them in each commit costs as much as writing all items now and then.
  const isScattered = excerpts.length - loose.length > 32 + 2 * Math.sqrt(items.length);
  if (isScattered || lengthOf(loose) > MAX_LOOSE_CHARACTERS) {
    const kept = isScattered ? [] : worthKeeping(earlier, excerpts);
    sources = [...kept, new Source(looseIn(excerptsFrom(kept, items)))];
    excerpts = excerptsFrom(sources, items);
  }
  const used = sources.filter((_source, index) => runsOf(excerpts, index).length > 0);
  return { sources: used, excerpts: used.length < sources.length ? excerptsFrom(used, items) : excerpts };
}
