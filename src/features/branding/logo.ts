// A logo travels inside each mail, so it must be small, and of a type that every mail program shows.
import { z } from "zod";

const MAX_LOGO_BYTES = 64 * 1024;
const SIGNATURES = { "image/png": "89504e470d0a1a0a", "image/jpeg": "ffd8ff", "image/gif": "47494638" };

export const logo = z.object({ contentType: z.string(), base64: z.string() });
export type Logo = z.infer<typeof logo>;

export const dataUrlOf = ({ contentType, base64 }: Logo) => `data:${contentType};base64,${base64}`;

/** The type is taken from the bytes, whatever a `data:` URL says. */
export const givenLogo = z
  .string()
  .describe("A PNG, JPEG or GIF of up to 64 KiB, in base64 or as a data: URL.")
  .transform((given, context): Logo => {
    const refuse = (message: string) => {
      context.addIssue({ code: "custom", message });
      return z.NEVER;
    };
    const encoded = given.replace(/^data:[^,]*;base64,/, "").replaceAll(/\s/g, "");
    if (!/^[\w+/-]*={0,2}$/.test(encoded))
      return refuse("Expected the picture itself, in base64 or as a data: URL. Weir does not fetch a logo.");
    const bytes = Buffer.from(encoded, "base64");
    if (bytes.length > MAX_LOGO_BYTES)
      return refuse(`A logo can take ${MAX_LOGO_BYTES / 1024} KiB, and this takes ${Math.ceil(bytes.length / 1024)}.`);
    const start = bytes.toString("hex", 0, 8);
    const contentType = Object.entries(SIGNATURES).find(([, signature]) => start.startsWith(signature))?.[0];
    if (contentType === undefined) return refuse("Expected a PNG, JPEG or GIF. Many mail programs show no other type.");
    return { contentType, base64: bytes.toString("base64") };
  });
