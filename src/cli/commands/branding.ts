import { writeFile } from "node:fs/promises";
import { type Command, Option } from "@commander-js/extra-typings";
import { stringify } from "yaml";
import { isObject } from "../../base/json.ts";
import type { Answer, Routes } from "../../client/index.ts";
import { mailKind } from "../../features/branding/wording.ts";
import { readBytes, readYaml } from "../files.ts";
import { Failure } from "../output.ts";
import { command, remote, scopeOf, show } from "../remote.ts";

type Branding = Answer<Routes["GET /v1/scopes/{scope}/branding"]>;

const described = ({ logo, ...rest }: Branding) =>
  stringify({ ...rest, logo: logo?.slice("data:".length, logo.indexOf(";")) }).trimEnd();

async function readBrandingFile(file: string): Promise<Partial<Branding>> {
  const { value } = await readYaml(file);
  if (!isObject(value)) throw new Failure("usage", `${file}: Expected a mapping, with keys such as name and mails.`);
  return value;
}

export function addBrandingCommands(program: Command): void {
  const branding = command(
    program,
    "branding",
    "set the name, logo, colour and wording of the scope's mails",
    'weir branding set --name "Acme Finance" --logo logo.png',
  );

  remote(branding, "show", "show what the scope has set", "weir branding show").action(async (options) => {
    const present = await (await scopeOf(options)).request("GET /branding");
    show(options, present, described(present));
  });

  remote(
    branding,
    "set [file]",
    "change what a YAML or JSON file and the flags name, and keep the rest",
    "weir branding set wording.yaml --logo logo.png",
  )
    .option("--name <name>", "shown in each mail, and as its sender")
    .option("--logo <file>", "a PNG, JPEG or GIF of up to 64 KiB")
    .option("--no-logo", "remove the logo")
    .option("--color <hex>", "of the main button, such as '#1763a6'")
    .option("--language <tag>", "for dates and screen readers, such as de")
    .action(async (file, options) => {
      const scope = await scopeOf(options);
      const merged = { ...(await scope.request("GET /branding")), ...(file && (await readBrandingFile(file))) };
      const { name = merged.name, color = merged.color, language = merged.language } = options;
      const given = typeof options.logo === "string" ? (await readBytes(options.logo)).toString("base64") : merged.logo;
      const logo = options.logo === false ? undefined : given;
      const after = await scope.request("PUT /branding", { body: { ...merged, name, color, language, logo } });
      show(options, after, described(after));
    });

  remote(branding, "preview", "show a mail as it would be sent", "weir branding preview --kind result --html mail.html")
    .addOption(new Option("--kind <kind>", "which mail").choices(mailKind.options).default("asked" as const))
    .option("--html <file>", "also write the HTML part to a file, to open in a browser")
    .action(async (options) => {
      const { kind, html: file } = options;
      const mail = await (await scopeOf(options)).request("GET /branding/preview", { query: { kind } });
      if (file !== undefined)
        await writeFile(file, mail.html).catch((error: NodeJS.ErrnoException) => {
          throw new Failure("usage", `${file}: It cannot be written (${error.code}).`);
        });
      show(options, mail, `Subject: ${mail.subject}\n\n${mail.text}`);
    });

  remote(branding, "delete", "go back to Weir's own look and wording", "weir branding delete").action(
    async (options) => {
      await (await scopeOf(options)).request("DELETE /branding");
      show(options, {}, "Deleted the branding.");
    },
  );
}
