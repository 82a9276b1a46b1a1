import type { Command } from "@commander-js/extra-typings";
import { command, remote, scopeOf, show } from "../remote.ts";

const listOf = (given: string, earlier: string[] = []) => [...earlier, ...given.split(/[\s,]+/).filter(Boolean)];

function describe({ timeZone, workdays, holidays }: { timeZone: string; workdays: string[]; holidays: string[] }) {
  return `Time zone: ${timeZone}\nWorkdays: ${workdays.join(", ")}\nHolidays: ${holidays.join(", ") || "none"}`;
}

export function addCalendarCommands(program: Command): void {
  const calendar = command(program, "calendar", "show and set the scope's working days", "weir calendar show");

  remote(calendar, "show", "show the calendar", "weir calendar show").action(async (options) => {
    const present = await (await scopeOf(options)).request("GET /calendar");
    show(options, present, describe(present));
  });

  remote(
    calendar,
    "set",
    "change the parts that are given, and keep the others",
    "weir calendar set --time-zone Europe/Oslo --holidays 2030-12-25,2030-12-26",
  )
    .option("--time-zone <zone>", "such as Europe/Oslo")
    .option("--workdays <days>", "such as mon,tue,wed,thu,fri", listOf)
    .option("--holidays <dates>", 'all of them, separated by commas; "" for none', listOf)
    .action(async (options) => {
      const scope = await scopeOf(options);
      const present = await scope.request("GET /calendar");
      const { timeZone = present.timeZone, workdays = present.workdays, holidays = present.holidays } = options;
      const changed = await scope.request("PUT /calendar", { body: { timeZone, workdays, holidays } });
      show(options, changed, describe(changed));
    });

  remote(calendar, "delete", "go back to Monday to Friday in UTC", "weir calendar delete").action(async (options) => {
    await (await scopeOf(options)).request("DELETE /calendar");
    show(options, {}, "The scope now works Monday to Friday in UTC.");
  });
}
