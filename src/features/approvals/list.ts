// Lists a scope's approvals, from their index rows.

import type { Instance } from "../../kernel/instance/record.ts";
import { Unreadable } from "../../storage/row-reader.ts";
import type { ScopeId } from "../../storage/store.ts";
import { type Delegates, readDelegates } from "../delegations/delegates.ts";
import { type Approval, parseApprovalId } from "./approval.ts";
import { approvalAt, approvalsOf } from "./fields.ts";
import { asOf, type FindNeeds, type Found, readInstance, withWorkflow } from "./find.ts";
import { concerns, seatHeldBy } from "./holders.ts";
import { closedId, closedRow, earlierClosedRow, INBOX, inboxRow, rangeOf, tagsOf, workedRow } from "./rows.ts";
import { type Entry, type Range, walkRanges } from "./storage/ranges.ts";

/** How many index rows are listed in one call at least, and how many approvals are read at once at most. */
const BATCH = 100;

export interface ApprovalFilter {
  status?: Approval["status"];
  /** With the status "open", what awaits this person's answer. Otherwise it means the same as `concerning`. */
  assignee?: string;
  /** Only this person's own work. */
  concerning?: string;
  instance?: string;
  kind?: "approval" | "task";
  workflow?: string;
}

export interface Listed extends Found {
  scope: ScopeId;
  /** The delegations in force in that scope. */
  delegates: Delegates;
  position: string;
}

/** One listing of one scope. An index row may be out of date, so each is checked against its approval. */
class Listing {
  readonly #needs: FindNeeds;
  readonly #scope: ScopeId;
  readonly #filter: ApprovalFilter;
  readonly #limit: number;
  readonly #delegates: Delegates;
  readonly #person?: string;

  constructor(needs: FindNeeds, scope: ScopeId, filter: ApprovalFilter, limit: number, delegates: Delegates) {
    this.#needs = needs;
    this.#scope = scope;
    this.#filter = filter;
    this.#limit = limit;
    this.#delegates = delegates;
    this.#person = filter.assignee ?? filter.concerning;
  }

  async *open(after: string): AsyncGenerator<Listed> {
    const { instance: only } = this.#filter;
    const shown = (holder: Instance | undefined, approval: Approval | undefined, position: string) =>
      holder && approval?.status === "open"
        ? this.#ifWanted(holder.id, withWorkflow(asOf(this.#needs.clock.nowMs(), approval), holder), `open|${position}`)
        : [];
    if (only !== undefined) {
      const holder = await readInstance(this.#needs, this.#scope, only);
      for (const approval of holder ? approvalsOf(holder) : []) {
        const position = closedId(only, approval.bookmark);
        if (position > after) yield* shown(holder, approval, position);
      }
      return;
    }
    const stages = this.#openRanges().map((names) => names.map((name) => ({ type: inboxRow, name })));
    yield* this.#walk(stages, after, async ({ position }) => {
      const { instance = "", bookmark = 0 } = parseApprovalId(position.split("|")[1] ?? "") ?? {};
      const holder = await this.#readIfReadable(instance);
      return shown(holder, approvalAt(holder, bookmark), position);
    });
  }

  closed(after: string): AsyncGenerator<Listed> {
    const { rows } = this.#needs;
    const { status, instance: only } = this.#filter;
    const under = only && `${only}|`;
    const closing = { type: inboxRow, name: INBOX.closing, under };
    const earlier = { type: earlierClosedRow, name: "", under, tags: status && { status } };
    const source = this.#person ? { type: workedRow, name: rangeOf(this.#person) } : { type: closedRow, name: "" };
    const stages: Range<Approval | number>[][] = [[closing], [earlier, { ...source, under, tags: this.#tags }]];
    return this.#walk(stages, after, async ({ position, range, value }) => {
      const [instance = "", bookmark] = position.split("|");
      let holder = range === closing ? await this.#readIfReadable(instance) : undefined;
      const approval =
        typeof value === "number"
          ? (approvalAt(holder, Number(bookmark)) ?? (await rows.read(this.#scope, closedRow, position))?.value)
          : value;
      if (approval === undefined || !this.#isOwn(approval)) return [];
      if (approval.workflow === undefined) holder ??= await this.#readIfReadable(instance);
      return this.#ifWanted(instance, withWorkflow(approval, holder), `closed|${position}`);
    });
  }

  get #tags(): Record<string, string> {
    const { status, kind, workflow } = this.#filter;
    return { ...(status && { status }), ...(kind && { kind }), ...(workflow && { workflow }) };
  }

  get #isInbox(): boolean {
    return this.#filter.status === "open" && this.#filter.assignee !== undefined;
  }

  #openRanges(): string[][] {
    const [who, delegates] = [this.#person, this.#delegates];
    if (who === undefined) return [[INBOX.earlier], [INBOX.every]];
    const held = [who, ...delegates.servedBy(who)].map(rangeOf);
    return this.#isInbox ? [[INBOX.behind], held] : [[INBOX.earlier], [INBOX.behind], [...held, INBOX.aside(who)]];
  }

  #isOwn(approval: Approval): boolean {
    const [who, delegates] = [this.#person, this.#delegates];
    if (who === undefined) return true;
    if (this.#isInbox && seatHeldBy(approval, delegates, who) === undefined) return false;
    return [who, this.#filter.concerning ?? who].every((person) => concerns(approval, delegates, person));
  }

  #ifWanted(instance: string, approval: Approval, position: string): Listed[] {
    const tags: Record<string, string> = tagsOf(approval);
    const hasTags = Object.entries(this.#tags).every(([name, value]) => tags[name] === value);
    return hasTags && this.#isOwn(approval)
      ? [{ instance, approval, position, scope: this.#scope, delegates: this.#delegates }]
      : [];
  }

  /** One damaged instance must not take everybody's list down with it. */
  async #readIfReadable(instance: string): Promise<Instance | undefined> {
    try {
      return await readInstance(this.#needs, this.#scope, instance);
    } catch (error) {
      if (error instanceof Unreadable) return undefined;
      throw error;
    }
  }

  async *#walk<T>(stages: Range<T>[][], after: string, read: (entry: Entry<T>) => Promise<Listed[]>) {
    const atOnce = Math.min(this.#limit, BATCH);
    for await (const entries of walkRanges(this.#needs.rows, this.#scope, stages, after, Math.max(this.#limit, BATCH)))
      for (let from = 0; from < entries.length; from += atOnce)
        yield* (await Promise.all(entries.slice(from, from + atOnce).map(read))).flat();
  }
}

/** The open ones, oldest first, and then the closed. With an assignee, "open" means waiting for that person's answer. */
export async function listApprovals(
  needs: FindNeeds,
  scope: ScopeId,
  filter: ApprovalFilter,
  limit: number,
  position = "open|",
): Promise<Listed[]> {
  const { status } = filter;
  const [part, after] = [position.slice(0, position.indexOf("|")), position.slice(position.indexOf("|") + 1)];
  const delegates = await readDelegates(needs.rows, scope, needs.clock.nowMs());
  const listing = new Listing(needs, scope, filter, limit, delegates);
  const sources = [
    ...(part === "open" && (status ?? "open") === "open" ? [listing.open(after)] : []),
    ...(status === "open" ? [] : [listing.closed(part === "closed" ? after : "")]),
  ];
  const found: Listed[] = [];
  for (const source of sources) for await (const each of source) if (found.push(each) === limit) return found;
  return found;
}
