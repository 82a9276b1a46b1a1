// Values as people read them.
import { type Json, toJson } from "../../../base/json.ts";

/** A value as it would be typed. */
export const shown = (value: Json | undefined) => (typeof value === "string" ? value : (toJson(value) ?? ""));

export function inWords(value: Json | undefined): string {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (value === null || value === undefined || value === "") return "None";
  if (Array.isArray(value)) {
    const isFlat = value.every((item) => typeof item !== "object");
    return value.map(inWords).join(isFlat ? ", " : "\n") || "None";
  }
  if (typeof value !== "object") return String(value);
  const member = (child: Json) =>
    typeof child === "object" && child !== null ? `(${inWords(child)})` : inWords(child);
  return Object.entries(value)
    .map(([key, child]) => `${key}: ${member(child)}`)
    .join(", ");
}

export function sizeInWords(bytes: number): string {
  if (bytes < 1024) return `${bytes} ${bytes === 1 ? "byte" : "bytes"}`;
  return bytes < 1024 ** 2 ? `${Math.round(bytes / 1024)} KB` : `${(bytes / 1024 ** 2).toFixed(1)} MB`;
}

export const FORMAT_EXAMPLES: Record<string, string> = {
  date: "2031-05-17",
  time: "14:30:00Z",
  "date-time": "2031-05-17T14:30:00Z",
  duration: "P3D",
  email: "name@example.com",
  uri: "https://example.com/page",
  url: "https://example.com/page",
  hostname: "example.com",
  ipv4: "192.0.2.1",
  ipv6: "2001:db8::1",
  uuid: "123e4567-e89b-12d3-a456-426614174000",
};
