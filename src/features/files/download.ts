import contentDisposition from "content-disposition";
import { Outgoing } from "../../http/exchange.ts";
import type { OpenFile } from "./file-store.ts";

/** The answer that has a browser save the file. */
export function download({ name, contentType, size, chunks }: OpenFile): Outgoing {
  const headers = {
    "content-type": contentType,
    "content-length": String(size),
    // Either of these keeps a browser from running the file as a page of Weir's origin.
    "content-disposition": contentDisposition(name, { fallback: name.replace(/[^ -~]/g, "_") }),
    "content-security-policy": "sandbox; default-src 'none'",
  };
  return new Outgoing(200, headers, chunks());
}
