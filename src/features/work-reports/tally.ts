// Adds approvals up one at a time, and keeps no more of each than how long it took.
import { DateTime } from "luxon";
import { Refusal } from "../../base/refusal.ts";
import { isoTime } from "../../base/time.ts";
import { type Approval, approvalId, awaited } from "../approvals/approval.ts";
import type { Found } from "../approvals/find.ts";
import { holders } from "../approvals/holders.ts";
import type { Delegates } from "../delegations/delegates.ts";
import type { PeriodRow, PeriodUnit, PersonRow, Report } from "./report.ts";

const MAX_APPROVALS = 200_000;
const MAX_LINES = 20_000;

interface Rules {
  period: PeriodUnit;
  timeZone: string;
  delegates: Delegates;
  isOverdue(approval: Approval): boolean;
}

type Counts = Omit<PeriodRow, "outcomes" | `${string}Ms`> & { outcomes: Map<string, number>; spansMs: number[] };

const tooMany = (what: string) =>
  new Refusal("bad-request", `A report can have ${what}. Narrow it with \`from\`, \`to\` or \`workflow\`.`);

function lineOf<Line>(lines: Map<string, Line>, key: string, empty: Line): Line {
  const line = lines.get(key) ?? empty;
  if (lines.set(key, line).size > MAX_LINES) throw tooMany(`${MAX_LINES} lines in a table`);
  return line;
}

const byText = (a: string, b: string) => Number(a > b) - Number(a < b);

function summed({ outcomes, spansMs, ...counts }: Counts): PeriodRow {
  const sorted = Float64Array.from(spansMs).sort();
  const [lower, upper] = [sorted[Math.ceil(sorted.length / 2) - 1], sorted[Math.floor(sorted.length / 2)]];
  return {
    ...counts,
    outcomes: Object.fromEntries(outcomes),
    medianMs: lower === undefined || upper === undefined ? null : Math.round((lower + upper) / 2),
    p90Ms: sorted[Math.ceil((sorted.length * 9) / 10) - 1] ?? null,
    longestMs: sorted.at(-1) ?? null,
  };
}

export class Tally {
  readonly #rules: Rules;
  readonly #periods = new Map<string, Counts>();
  readonly #people = new Map<string, PersonRow>();
  /** An approval that closes while the report is read turns up twice: first as open, and then as closed. */
  readonly #mayRecur = new Set<string>();
  #count = 0;

  constructor(rules: Rules) {
    this.#rules = rules;
  }

  add({ instance, approval }: Found): void {
    const { workflow = "", status, outcome = "", title, openedAtMs, closedAtMs = openedAtMs } = approval;
    const id = approvalId(instance, approval.bookmark);
    if (this.#mayRecur.has(id)) return;
    if (status === "open" || status === "expired") this.#mayRecur.add(id);
    if (++this.#count > MAX_APPROVALS) throw tooMany(`${MAX_APPROVALS} approvals`);

    const counts = this.#countsOf(workflow, openedAtMs);
    counts.opened++;
    counts[status]++;
    if (status === "decided") {
      counts.outcomes.set(outcome, (counts.outcomes.get(outcome) ?? 0) + 1);
      counts.spansMs.push(closedAtMs - openedAtMs);
    } else if (status === "expired") {
      for (const person of awaited({ ...approval, status: "open" })) this.#person(person).expired++;
    } else if (status === "open" && this.#rules.isOverdue(approval)) {
      counts.overdue++;
      const work = { approval: id, title, createdAt: isoTime(openedAtMs) };
      for (const person of holders(approval, this.#rules.delegates).values()) {
        const line = this.#person(person);
        line.overdue++;
        if (line.oldest === null || work.createdAt < line.oldest.createdAt) line.oldest = work;
      }
    }
  }

  tables(): Pick<Report, "items" | "people"> {
    const [periods, people] = [[...this.#periods.values()], [...this.#people.values()]];
    return {
      items: periods.sort((a, b) => byText(a.workflow, b.workflow) || byText(a.period, b.period)).map(summed),
      people: people.sort((a, b) => b.overdue - a.overdue || b.expired - a.expired || byText(a.person, b.person)),
    };
  }

  #countsOf(workflow: string, openedAtMs: number): Counts {
    const { timeZone: zone, period: unit } = this.#rules;
    const period = DateTime.fromMillis(openedAtMs, { zone }).startOf(unit).toFormat("yyyy-MM-dd");
    const none = { opened: 0, decided: 0, expired: 0, cancelled: 0, open: 0, overdue: 0 };
    const empty = { workflow, period, ...none, outcomes: new Map(), spansMs: [] };
    return lineOf(this.#periods, `${workflow} ${period}`, empty);
  }

  #person(person: string): PersonRow {
    return lineOf(this.#people, person, { person, overdue: 0, expired: 0, oldest: null });
  }
}
