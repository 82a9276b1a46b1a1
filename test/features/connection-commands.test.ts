import { createPrivateKey, X509Certificate } from "node:crypto";
import { expect, test } from "vitest";
import { folderWith, weirCommand } from "../support/cli.js";
import { SECRET, useOffice } from "../support/connections.js";
import { blocksIn, readPage } from "../support/docs.js";
import { useService } from "../support/service.js";

const { weir } = useService();
const office = useOffice();

const fromPowerShell = (text) => Buffer.from(`\ufeff${text.replace(/\r?\n/g, "\r\n")}`, "utf16le");

async function commandsIn(files) {
  const [scope, cwd] = [await weir.scope(), folderWith(files)];
  const env = { WEIR_URL: weir.url, WEIR_KEY: weir.key, WEIR_SCOPE: scope.id };
  return { scope, run: (line, input) => weirCommand(["connections", ...line.split(" ")], { env, cwd, input }) };
}

test("credentials are read as people save them, and a rotation keeps the ids", { timeout: 120_000 }, async () => {
  const { cert, key } = office.certificate;
  const locked = createPrivateKey(key).export({
    type: "pkcs8",
    format: "pem",
    cipher: "aes-256-cbc",
    passphrase: "å b",
  });
  const { scope, run } = await commandsIn({
    ...{ "both.pem": fromPowerShell(key + cert), "weir.cer": new X509Certificate(cert).raw },
    ...{ "locked.key": `\ufeff${locked}`, "secret.txt": fromPowerShell(`${SECRET}\n`) },
  });
  const { place, site } = office.newApp();
  const ids = `--tenant-id ${place.tenantId} --client-id ${place.clientId}`;
  for (const [flags, input, credential] of [
    [`${ids} --login-url ${place.loginUrl} --graph-url ${place.graphUrl} --secret-file secret.txt`, "", "secret"],
    ["--certificate both.pem", "", "certificate"],
    ["--secret-file - --secret-expires 2299-01-31", `\ufeff${SECRET}\r\n`, "secret"],
    ["--certificate weir.cer --private-key locked.key --passphrase-file -", "å b\n", "certificate"],
  ]) {
    expect(await run(`set office ${flags}`, input)).toMatchObject({ code: 0, log: "" });
    const { checks } = await scope.ok("POST", "/connections/office/test");
    expect(checks.find(({ name }) => name === "sign-in").message).toMatch(`${place.clientId} and its ${credential}.`);
  }
  expect(await run(`test office --site ${site} --list Leave`)).toMatchObject({
    code: 0,
    out: expect.stringMatching(/passed +write/),
  });
  expect(await run("test office --permissions Mail.Send")).toMatchObject({
    code: 1,
    out: expect.stringMatching(/failed +permissions.*lacks Mail.Send/),
  });
  expect((await run("list")).out).toMatch(/office +microsoft365 .* certificate/);
  expect((await run("show office")).out).toContain(new X509Certificate(cert).fingerprint.replaceAll(":", ""));
  expect((await run("delete office")).code).toBe(0);
  expect(await scope.all("/connections")).toEqual([]);
});

test("--cloud sets both origins, and a file that cannot serve is named", { timeout: 120_000 }, async () => {
  // How a PKCS #12 file starts.
  const pfx = Buffer.from("308209cf0201033082098506092a864886f70d010701a0", "hex");
  const { scope, run } = await commandsIn({ "weir.pfx": pfx, "weir.crt": office.certificate.cert });
  const set = (flags, input) => run(`set office --tenant-id t --client-id c ${flags}`, input);
  for (const [flags, input, words] of [
    ["--certificate weir.pfx", "", 'openssl pkcs12 -in "weir.pfx" -out weir.pem -nodes'],
    ["--certificate weir.crt", "", "holds no private key. Give the key's file with --private-key"],
    ["--secret-file -", `Value\n${SECRET}\n`, "has several lines"],
  ]) {
    const { code, log } = await set(flags, input);
    expect([code > 0, log, log.includes(SECRET)]).toEqual([true, expect.stringContaining(words), false]);
  }
  await set("--cloud dod --secret-file -", SECRET);
  expect((await scope.ok("GET", "/connections/office")).settings).toMatchObject({
    loginUrl: "https://login.microsoftonline.us",
    graphUrl: "https://dod-graph.microsoft.us",
  });
});

test("the manual's commands set and rotate a connection, and its workflow publishes", async () => {
  const manual = readPage("docs/microsoft365.md").text;
  const { cert, key } = office.certificate;
  const { scope, run } = await commandsIn({ "weir.crt": cert, "weir.key": key, "new.crt": cert, "new.key": key });
  const lines = [...manual.matchAll(/^weir connections (set .*)$/gm)].map(([, line]) => line);
  expect(lines).toHaveLength(2);
  for (const line of lines) expect((await run(line)).code).toBe(0);
  expect(await scope.ok("POST", "/workflows", blocksIn("docs/microsoft365.md", "yaml")[0])).toMatchObject({
    name: "open-leave",
  });
});
