// What the ways of finding instances have in common.

import { newestFirst } from "../../../storage/rows.ts";
import type { InstanceFilter } from "../filter.ts";
import { periodOf } from "../filter.ts";
import type { Listed } from "./rows.ts";

export const MAX_READ = 1000;
/** Sorts after every position. */
export const END = "~";

export interface Entry extends Listed {
  position: string;
  /** Missing if the instance is still listed as an earlier format did it. */
  group?: string;
}

/** The positions above `after` and below `before`. */
export interface Span {
  after: string;
  before: string;
}

/** With the batches before it, this holds every instance that matches the filter and is not past `reached`. */
export interface Batch {
  entries: Entry[];
  reached: string;
}

/** Gives candidates, newest first. Its last batch reaches `END`. */
export type Source = AsyncGenerator<Batch, void>;

export function spanOf(filter: InstanceFilter, afterPosition = ""): Span {
  const { fromMs, untilMs } = periodOf(filter);
  const first = Number.isFinite(untilMs) ? newestFirst(Math.max(untilMs - 1, 0)) : "";
  return {
    after: furthest(afterPosition, first),
    before: fromMs > 0 ? newestFirst(fromMs - 1) : END,
  };
}

export const isIn = ({ after, before }: Span, position: string) => position > after && position < before;

export const pageIn = (under: string, { after, before }: Span, limit: number) => ({
  under,
  afterId: under + after,
  beforeId: under + before,
  limit,
});

export const compare = (a: string, b: string) => Number(a > b) - Number(a < b);

export const furthest = (a: string, b: string) => (compare(a, b) > 0 ? a : b);

export const inOrder = (entries: Iterable<Entry>) => [...entries].sort((a, b) => compare(a.position, b.position));

/** A source that is asked again was not selective, so it reads more at a time. */
export const doubled = (size: number) => Math.min(2 * size, MAX_READ);
