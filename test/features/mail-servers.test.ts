import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { smtpServerOf } from "../../src/connectors/microsoft365/mail/smtp.ts";
import { readSettings } from "../../src/settings.ts";
import { certificate } from "../support/certificates.js";
import { startSmtp } from "../support/smtp.js";
import { useAzurite } from "../support/storage.js";
import { mockForTest, skippingAhead, workerForTest } from "../support/workers.js";

const account = useAzurite();
const pair = await certificate("mail");
const TRUSTED = `tls.ca=${encodeURIComponent(pair.cert)}`;
const EMAIL = "{call: email, with: {to: a@example.com, subject: '${ tostring }', text: T}}";

async function setUp(options, settingsFor) {
  const smtp = await startSmtp(options);
  const settings = settingsFor(new URL(smtp.url).host);
  onTestFinished(smtp.close);
  const worker = workerForTest(account.store, { settings });
  const scope = await worker.scope();
  const trial = () => scope.ok("POST", "/mail/test", { to: "a@example.com" });
  return { smtp, worker, scope, settings, trial, send: (subject) => scope.run(`do: [{tell: ${EMAIL}}]`, subject) };
}

/** A server that wants a login, and notes each one. */
function guarded(accepts, more) {
  const logins = [];
  const onAuth = (login, _session, done) => {
    logins.push(login.password ?? login.accessToken);
    return accepts(login) ? done(null, { user: login.username }) : done(new Error("5.7.3 Authentication unsuccessful"));
  };
  return { logins, options: { ...pair, disabledCommands: [], authMethods: ["LOGIN", "XOAUTH2"], onAuth, ...more } };
}

test.each(["smtp", "smtps"])("%s: a password goes over TLS", async (scheme) => {
  const { options } = guarded(({ password }) => password === "p@ss/word", { secure: scheme === "smtps" });
  const { smtp, send } = await setUp(options, (host) => ({
    WEIR_SMTP_URL: `${scheme}://weir:p%40ss%2Fword@${host}?${TRUSTED}`,
  }));
  await send("S");
  await expect.poll(() => smtp.mails).toMatchObject([{ subject: "S", session: { secure: true, user: "weir" } }]);
});

test.each(["smtp", "smtps"])("%s: a server whose certificate is not trusted gets no password", async (scheme) => {
  const { logins, options } = guarded(() => true, { secure: scheme === "smtps" });
  const { smtp, trial } = await setUp(options, (host) => ({ WEIR_SMTP_URL: `${scheme}://weir:word@${host}` }));
  expect(await trial()).toEqual({ ok: false, message: expect.stringContaining("certificate is not trusted") });
  expect([logins, smtp.to("a@example.com")]).toEqual([[], []]);
});

test("mail waits while the password is wrong, and a test mail says so and counts", async () => {
  let isRight = false;
  const { logins, options } = guarded(() => isRight);
  const { smtp, worker, scope, send, trial } = await setUp(options, (host) => ({
    WEIR_SMTP_URL: `smtp://weir:word@${host}?${TRUSTED}`,
  }));
  await send("S");
  await skippingAhead(worker, "PT1M", () => logins.length).toBeGreaterThan(1);
  expect(await trial()).toEqual({
    ok: false,
    message: "The mail server refused the operator's login. (EAUTH 535 5.7.3)",
  });
  isRight = true;
  await skippingAhead(worker, "PT1M", () => smtp.mails.map(({ subject }) => subject)).toEqual(["S"]);
  await scope.limit({ emailsPerDay: 3 });
  expect((await trial()).ok).toBe(true);
  expect((await scope.call("POST", "/mail/test", { to: "a@example.com" })).status).toBe(429);
  expect(smtp.mails).toHaveLength(2);
});

const APP = { WEIR_SMTP_TENANT_ID: "tenant", WEIR_SMTP_CLIENT_ID: "app", WEIR_SMTP_CLIENT_SECRET: "s3cret+/" };

async function withOAuth(accepts, more, query = TRUSTED) {
  const entra = Object.assign(await mockForTest(), { seconds: 3600 });
  entra.on(
    "*",
    () => entra.refusal ?? { body: { access_token: `token${entra.requests.length}`, expires_in: entra.seconds } },
  );
  const { logins, options } = guarded(accepts, more);
  const settings = (host) => ({
    ...APP,
    WEIR_SMTP_LOGIN_URL: entra.url,
    WEIR_SMTP_URL: `smtp://${host}?${query}`,
    WEIR_MAIL_FROM: "Weir <weir@example.com>",
  });
  return { entra, logins, ...(await setUp(options, settings)) };
}

test("a token is kept, and renewed when it is refused or expires", async () => {
  const revoked = new Set();
  const { entra, logins, smtp, trial } = await withOAuth(({ accessToken }) => !revoked.has(accessToken));
  await trial();
  await trial();
  revoked.add("token1");
  entra.seconds = 1;
  expect((await trial()).ok).toBe(false);
  await trial();
  await sleep(600);
  await trial();
  expect(logins).toEqual(["token1", "token1", "token1", "token2", "token3"]);
  expect(smtp.mails.map(({ session }) => session)).toEqual(Array(4).fill({ secure: true, user: "weir@example.com" }));
  expect(entra.requests[0].path).toBe("/tenant/oauth2/v2.0/token");
  expect(Object.fromEntries(new URLSearchParams(entra.requests[0].text))).toEqual({
    ...{ grant_type: "client_credentials", client_id: "app", client_secret: "s3cret+/" },
    scope: "https://outlook.office365.com/.default",
  });
});

test("mail waits while Entra refuses the app", async () => {
  const { entra, smtp, worker, send, trial } = await withOAuth(() => true);
  entra.refusal = { status: 401, body: { error: "invalid_client", error_codes: [7000215] } };
  await send("S");
  expect((await trial()).message).toContain("could not get a token");
  entra.refusal = undefined;
  await skippingAhead(worker, "PT1M", () => smtp.mails.length).toBe(1);
});

test("a token never goes without TLS, whatever the URL says", async () => {
  const plain = { disabledCommands: ["STARTTLS"], allowInsecureAuth: true };
  const { logins, trial } = await withOAuth(() => true, plain, "requireTLS=false&ignoreTLS=true&opportunisticTLS=true");
  expect([(await trial()).message, logins]).toEqual([expect.stringContaining("did not agree to TLS"), []]);
});

test("two workers together keep to the limits of connections and of mails a minute", async () => {
  const open = { now: 0, most: 0 };
  const counting = {
    onConnect(_session, done) {
      open.most = Math.max(open.most, ++open.now);
      done();
    },
    onClose: () => void open.now--,
  };
  const { smtp, worker, scope, settings } = await setUp(counting, (host) => ({
    WEIR_SMTP_URL: `smtp://${host}`,
    WEIR_SMTP_PER_MINUTE: "12",
  }));
  await worker.advance("PT2M");
  smtp.answer = () => sleep(150);
  const scopes = [scope, await workerForTest(account.store, { settings }).scope()];
  const branches = Array.from({ length: 8 }, (_, index) => `{b${index}: ${EMAIL}}`);
  await Promise.all(scopes.map((each) => each.run(`do: [{all: {fork: {branches: [${branches}]}}}]`)));
  await expect.poll(() => smtp.mails.length).toBe(12);
  await sleep(2000);
  expect(smtp.mails).toHaveLength(12);
  await skippingAhead(worker, "PT20S", () => smtp.mails.length).toBe(16);
  expect([open.most, new Set(smtp.mails.map(({ headers }) => headers.get("message-id"))).size]).toEqual([3, 16]);
});

test("a passing refusal is tried again, and a final one is recorded", async () => {
  const store = "STOREDRV.Submission.Exception:";
  const passing = [
    "432 4.3.2 Concurrent connections limit exceeded.",
    "554 4.3.2 Not now",
    `554 5.2.0 ${store}SubmissionQuotaExceededException; Failed to process message due to a permanent exception`,
    `554 5.2.0 ${store}OutboundException; Failed to process message due to a transient exception`,
    `554 5.2.2 mailbox full; ${store}QuotaExceededException.MapiExceptionShutoffQuotaExceeded`,
  ];
  const final = [
    "554 5.7.1 <busy@example.com> looks like spam",
    `554 5.2.0 ${store}InvalidRecipientsException`,
    "552 5.3.4 Too large",
  ];
  const { smtp, worker, scope, send } = await setUp({}, (host) => ({ WEIR_SMTP_URL: `smtp://${host}` }));
  const refused = new Set();
  smtp.answer = ({ subject }) =>
    refused.has(subject) ? undefined : refused.add(subject) && [...passing, ...final][subject];
  const instances = await Promise.all([...passing, ...final].map((_reply, index) => send(index)));
  const failures = async (instance) =>
    (await scope.history(instance)).flatMap(({ type, message }) => (type === "email.failed" ? message : []));
  await skippingAhead(worker, "PT5S", () => smtp.mails.map(({ subject }) => subject).sort()).toEqual(
    Object.keys(passing),
  );
  await expect
    .poll(async () => (await Promise.all(instances.map(failures))).flat())
    .toEqual(["554 5.7.1", "554 5.2.0", "552 5.3.4"].map((code) => `EMESSAGE ${code}`));
});

test("only Exchange is paced by default, and settings that cannot work are refused", () => {
  const keys = { AzureWebJobsStorage: "a=b", WEIR_OPERATOR_KEY: "key", WEIR_MASTER_KEY: "m".repeat(32) };
  const limitsOf = (WEIR_SMTP_URL, more) => smtpServerOf(readSettings({ ...keys, WEIR_SMTP_URL, ...more }).smtp).limits;
  expect(limitsOf("smtp://a:b@SMTP.office365.com:587")).toEqual({ atOnce: 3, perMinute: 30 });
  expect(limitsOf("smtp://a.test", APP)).toEqual({ atOnce: 3, perMinute: 30 });
  expect(limitsOf("smtp://a.test", { WEIR_SMTP_CONNECTIONS: "1" })).toEqual({ atOnce: 1 });
  expect(limitsOf("smtp://a.test")).toBeUndefined();
  expect(() => limitsOf("smtp://a.test", { WEIR_SMTP_CLIENT_ID: "app" })).toThrow("must be set together");
  expect(() => limitsOf("smtp://a:b@a.test", APP)).toThrow("must hold no password");
  for (const WEIR_SMTP_LOGIN_URL of ["http://a.test", "a.test"])
    expect(() => limitsOf("smtp://a.test", { ...APP, WEIR_SMTP_LOGIN_URL })).toThrow("must be an https address");
});
