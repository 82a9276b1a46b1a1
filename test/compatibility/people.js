// People's work in mid-run, for the fixtures of format 4 and later: a large approval that is half answered, a claimed
// task, a delegation, and mail that the server has not taken yet.
const VOTERS = ["lead@example.com", ...Array.from({ length: 59 }, (_each, index) => `voter${index + 1}`)];

const pathOf = async (scope, id) => `/approvals/${(await scope.all(`/approvals?instance=${id}`))[0].id}`;
const approve = (scope, path, by) => scope.ok("POST", `${path}/decisions`, { by, outcome: "approve" });

/** `work` lets a worker do what is due. */
export async function beginWithPeople(scope, work) {
  await scope.ok("PUT", "/calendar", { timeZone: "Europe/Oslo" });
  await scope.ok("PUT", "/branding", { name: "Example" });
  await scope.ok("PUT", "/delegations/voter59", { to: "deputy" });
  const tasks = {
    vote: { call: "approval", with: { title: "Vote", assignees: VOTERS, due: { businessDays: 5 } } },
    chore: { call: "task", with: { title: "Chore", assignees: ["desk1", "desk2"] } },
    hello: { call: "email", with: { to: "lead@example.com", subject: "Hello", html: '${ "<p>\\(.text)</p>" }' } },
  };
  for (const [name, task] of Object.entries(tasks)) {
    await scope.publish(`do: [{work: ${JSON.stringify(task)}}]`, { name });
    await scope.start({ id: name, input: { text: "a & b" } }, name);
  }
  await work();
  for (const by of VOTERS.slice(1, 31)) await approve(scope, await pathOf(scope, "vote"), by);
  await scope.ok("POST", `${await pathOf(scope, "chore")}/claim`, { by: "desk1" });
  await work();
}

export async function finishWithPeople(scope) {
  const [vote, chore] = [await pathOf(scope, "vote"), await pathOf(scope, "chore")];
  const { claimedBy } = await scope.ok("GET", chore);
  await scope.ok("POST", `${chore}/decisions`, { by: claimedBy, outcome: "done" });
  await scope.until({ id: "chore" }, "completed");
  for (const by of (await scope.ok("GET", vote)).awaiting) await approve(scope, vote, by);
  const { decisions } = (await scope.until({ id: "vote" }, "completed")).output;
  const delegated = decisions.filter((each) => each.for).map((each) => [each.by, each.for]);
  return { claimedBy, answers: decisions.length, delegated };
}
