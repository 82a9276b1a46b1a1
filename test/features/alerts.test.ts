import { expect, test } from "vitest";
import { weirCommand } from "../support/cli.js";
import { useMailbox } from "../support/mailbox.js";

const { weir, mock, smtp } = await useMailbox();
const FAIL = "do: [{fail: {raise: {error: {type: oops, status: 500}}}}]";
const childOf = (parent, name, limits) => weir.scope(limits, `${parent.id}.${name}`);
const told = (path) =>
  mock
    .to(path)
    .flatMap(({ body }) => body.alerts)
    .map(({ scope, type, count }) => `${scope} ${type} ${count}`)
    .sort();
const flushed = (path) => () => weir.advance("PT5M").then(() => told(path));

test("an alert about one instance leads to it, and one about several to their list", async () => {
  const scope = await weir.scope();
  await scope.ok("PUT", "/alerts", { emails: ["ops@example.com"], webhook: mock.url });
  await scope.publish(FAIL);
  const root = `${weir.url}/#/${scope.id}`;
  const fail = async () => `${root}/instances/${(await scope.rest(await scope.start())).id}`;
  const url = await fail();
  await expect.poll(() => [smtp.mails.length, mock.requests.length]).toEqual([1, 1]);
  expect(mock.requests[0].body).toMatchObject({ url, alerts: [{ scope: scope.id, url, instanceUrls: [url] }] });
  expect(smtp.mails[0]).toMatchObject({ link: url, subject: `Weir, ${scope.id}: 1 instance of test faulted` });

  const urls = [await fail(), await fail()];
  await new Promise((resolve) => setTimeout(resolve, 1000));
  await weir.advance("PT5M");
  await expect.poll(() => [smtp.mails.length, mock.requests.length]).toEqual([2, 2]);
  const list = `${root}/instances?status=faulted&workflow=test`;
  expect([smtp.mails[1].link, mock.requests[1].body.url]).toEqual([list, list]);
  for (const each of urls) expect(smtp.mails[1].html).toContain(`href="${each}"`);
});

test("a scope's alerts can cover its descendants, present and future, and no others", async () => {
  const top = await weir.scope();
  const [office, beside] = [await childOf(top, "office"), await childOf(top, "office2")];
  const present = await childOf(office, "present");
  await present.ok("PUT", "/alerts", { webhook: `${mock.url}/own` });
  const body = { on: ["faulted", "quota"], webhook: `${mock.url}/office`, descendants: true };
  await office.ok("PUT", "/alerts", { ...body, emails: ["ops@example.com"] });
  const future = await childOf(present, "future", { emailsPerDay: 1 });
  expect([(await office.ok("GET", "/alerts")).descendants, await future.ok("GET", "/alerts")]).toEqual([
    true,
    { on: [], emails: [], webhook: null },
  ]);

  await Promise.all([top, beside, office, present, future].map((scope) => scope.run(FAIL)));
  await future.run("do: [{tell: {call: email, with: {to: a@example.com, subject: S, text: T}}}]");
  await present.command(await present.begin("do: [{rest: {wait: P9D}}]"), "terminate");
  const expected = [office, present, future].map(({ id }) => `${id} faulted 1`).concat(`${future.id} quota 1`);
  await expect.poll(flushed("/office"), { interval: 1000 }).toEqual(expected.sort());
  await expect.poll(flushed("/own")).toEqual([`${present.id} faulted 1`, `${present.id} terminated 1`]);
  const mailed = () => smtp.to("ops@example.com").map(({ text }) => text);
  await expect.poll(() => mailed().join()).toContain(`${future.id}: 80% of the daily quota of emails is used.`);

  await office.ok("PUT", "/alerts", { ...body, descendants: false });
  mock.requests.splice(0);
  await present.run(FAIL);
  await expect.poll(flushed("/own"), { interval: 1000 }).toEqual([`${present.id} faulted 1`]);
  await office.run(FAIL);
  await expect.poll(flushed("/office"), { interval: 1000 }).toEqual([`${office.id} faulted 1`]);
});

test("`weir alerts` sets, shows and stops them", async () => {
  const scope = await weir.scope();
  const env = { WEIR_URL: weir.url, WEIR_KEY: weir.key, WEIR_SCOPE: scope.id };
  const run = async (line) => (await weirCommand(["alerts", ...line.split(" ")], { env })).out;
  expect(await run(`set --webhook ${mock.url} --on faulted undelivered --descendants`)).toContain(
    "Signed with: whsec_",
  );
  expect(await run("show")).toBe(
    `Alerts: faulted, undelivered\nCovers: this scope and its descendants\nWebhook: ${mock.url}\n`,
  );
  expect(await run(`set --webhook ${mock.url}`)).toMatch(/^Alerts: quota, .*, undelivered\n/);
  expect(await run("off")).toBe("Alerts are off.\n");
});
