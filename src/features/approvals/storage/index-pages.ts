// An index page is a row that owns the index rows of up to 16 of an approval's people, so that the snapshot need not list
// them. An approval with no more people than that needs none: its snapshot or its `closed` row lists their rows.
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { type RowType, rowKey } from "../../../storage/rows.ts";
import type { Approval } from "../approval.ts";
import { closedId, inboxRow, openId, PAGE_MARK, rangeOf, tagsOf, workedRow } from "../rows.ts";

const PEOPLE_IN_A_PAGE = 16;

const indexPage = z.object({ keys: z.array(z.string()), tags: z.record(z.string(), z.string()).optional() });
type IndexPage = z.infer<typeof indexPage>;

/** By `instance|bookmark|number`. */
export const indexPageRow: RowType<IndexPage> = {
  prefix: "people",
  schema: indexPage,
  indexes: ({ keys, tags }) => keys.map((key) => ({ key, tags, value: () => 0 })),
};
export const indexPageId = (instance: string, { bookmark }: Approval, page: number) =>
  `${closedId(instance, bookmark)}|${page}`;

/** The assignees, and then the delegates who have answered. The list never gets shorter. */
export const peopleIn = ({ seats, decisions }: Approval) => [
  ...seats.map(({ who }) => who),
  ...decisions.flatMap((given) => (given.for === undefined ? [] : given.by)),
];

export const isLarge = (approval: Approval) => peopleIn(approval).length > PEOPLE_IN_A_PAGE;

const inPage = (people: readonly string[], page: number) =>
  people.slice(page * PEOPLE_IN_A_PAGE, (page + 1) * PEOPLE_IN_A_PAGE);

/** An assignee's answer changes no page: the inbox checks each row against its approval. */
export function changedPages(before: Approval | undefined, after: Approval): number[] {
  if (before === after) return [];
  const [earlier, present] = [before?.status === after.status ? peopleIn(before) : [], peopleIn(after)];
  const pages = Array.from({ length: Math.ceil(present.length / PEOPLE_IN_A_PAGE) }, (_, page) => page);
  return pages.filter((page) => !isDeepStrictEqual(inPage(earlier, page), inPage(present, page)));
}

/** A key ends with its page's number, so that two pages never own one row when a person moves between them. */
export function indexPageOf(instance: string, approval: Approval, page: number): IndexPage {
  const isOpen = approval.status === "open";
  const [type, id] = isOpen
    ? [inboxRow, openId(instance, approval)]
    : [workedRow, closedId(instance, approval.bookmark)];
  const keys = inPage(peopleIn(approval), page).map((who) => rowKey(type, rangeOf(who) + id + PAGE_MARK + page));
  return { keys, tags: isOpen ? undefined : tagsOf(approval) };
}
