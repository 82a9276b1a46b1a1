import { type Command, Option } from "@commander-js/extra-typings";
import { describeSpan } from "../../base/time.ts";
import { table } from "../output.ts";
import { command, remote, scopeOf, show } from "../remote.ts";
import { saveTo } from "./files.ts";

const span = (spanMs: number | null) => (spanMs === null ? "" : describeSpan(spanMs));

export function addReportCommands(program: Command): void {
  const reports = command(program, "reports", "report on people's work", "weir reports approvals --period week");
  remote(
    reports,
    "approvals",
    "show how many approvals there were, how long they took, and who has overdue work",
    "weir reports approvals --from 2027-01-01 --to 2027-03-31 --csv quarter.csv",
  )
    .option("--from <date>", "those that opened on this day or later")
    .option("--to <date>", "those that opened on this day or earlier")
    .option("--workflow <name>", "only this workflow's")
    .addOption(new Option("--period <period>").choices(["day", "week", "month"] as const).default("month" as const))
    .option("--overdue-after <duration>", "the age at which open work is overdue, such as P3D")
    .option("--csv <file>", "save one table for a spreadsheet")
    .addOption(
      new Option("--table <table>", "which one").choices(["periods", "people"] as const).default("periods" as const),
    )
    .action(async (options) => {
      const { from, to, workflow, period, overdueAfter } = options;
      const [scope, query] = [await scopeOf(options), { from, to, workflow, period, overdueAfter }];
      if (options.csv) {
        const { body } = await scope.request("GET /reports/approvals.csv", {
          query: { ...query, table: options.table },
        });
        await saveTo(options.csv, body ?? new Blob([]).stream());
        return show(options, { path: options.csv }, `Saved ${options.csv}.`);
      }
      const report = await scope.request("GET /reports/approvals", { query });
      const periods = table(report.items, {
        WORKFLOW: (row) => row.workflow,
        [period.toUpperCase()]: (row) => row.period,
        OPENED: ({ opened }) => opened,
        DECIDED: ({ outcomes }) =>
          Object.entries(outcomes)
            .map(([name, count]) => `${count} ${name}`)
            .join(", "),
        EXPIRED: ({ expired }) => expired,
        CANCELLED: ({ cancelled }) => cancelled,
        OPEN: ({ open }) => open,
        OVERDUE: ({ overdue }) => overdue,
        MEDIAN: ({ medianMs }) => span(medianMs),
        "90%": ({ p90Ms }) => span(p90Ms),
        LONGEST: ({ longestMs }) => span(longestMs),
      });
      const people = table(report.people, {
        PERSON: ({ person }) => person,
        OVERDUE: ({ overdue }) => overdue,
        EXPIRED: ({ expired }) => expired,
        "OLDEST OVERDUE": ({ oldest }) => oldest?.title,
        SINCE: ({ oldest }) => oldest?.createdAt,
      });
      show(options, report, `${periods}\n\nOverdue and expired work:\n${people}`);
    });
}
