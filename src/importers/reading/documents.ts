// Reads JSON and XML, within the limits.

import { isUtf8 } from "node:buffer";
import { legacyHookDecode } from "@exodus/bytes/encoding.js";
import { DOMParser, type Element, ParseError } from "@xmldom/xmldom";
import { isDeeperThan, isObject, type Json } from "../../base/json.ts";
import { parseJsonText, TextError } from "../../language/text.ts";
import { MAX_DOCUMENT_LEVELS, MAX_XML_ELEMENTS, Unreadable } from "./limits.ts";

const TOO_DEEP = `It is nested more than ${MAX_DOCUMENT_LEVELS} levels deep.`;

export const textIn = (value: Json | undefined) => (typeof value === "string" && value.trim()) || undefined;

/** Azure ignores case in the names of fields, and real templates have `defaultvalue`. */
export function field(holder: Json | undefined, name: string): Json | undefined {
  const lower = name.toLowerCase();
  if (!isObject(holder)) return undefined;
  if (Object.hasOwn(holder, name)) return holder[name];
  return Object.entries(holder).find(([key]) => key.toLowerCase() === lower)?.[1];
}

/** UTF-8, or what the byte order mark says. */
export const looseText = (bytes: Uint8Array): string => legacyHookDecode(bytes, "utf-8");

function textOf(bytes: Uint8Array): string {
  const text = looseText(bytes);
  if (text.includes("\0") || (text.includes("\ufffd") && !isUtf8(bytes)))
    throw new Unreadable("Its encoding is neither UTF-8 nor UTF-16 with a byte order mark. Save it as UTF-8.");
  return text;
}

const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"?`;
const COMMENTS = new RegExp(String.raw`${STRING}|//[^\r\n]*|/\*.*?(?:\*/|$)`, "gs");
const LAST_COMMAS = new RegExp(String.raw`${STRING}|,(?=\s*[\]}])`, "gs");

/** Azure allows comments, and a comma after the last item. */
const withoutExtras = (text: string) =>
  text
    .replace(COMMENTS, (part) => (part.startsWith('"') ? part : part.replace(/[^\n]+/g, " ")))
    .replace(LAST_COMMAS, (part) => (part === "," ? "" : part));

export function readJson(bytes: Uint8Array): Json {
  try {
    const value = parseJsonText(withoutExtras(textOf(bytes)));
    if (isDeeperThan(value, MAX_DOCUMENT_LEVELS)) throw new Unreadable(TOO_DEEP);
    return value;
  } catch (error) {
    if (!(error instanceof TextError)) throw error;
    // The parser quotes the text around a fault, which may be a secret.
    throw new Unreadable(`Line ${error.line}: ${error.message.replace(/(Unexpected token).*/s, "$1.")}`);
  }
}

/** Counts the tags before a tree is built of them. An attribute cannot hold `<`, so no match looks past the next tag. */
function refuseIfTooMuchXml(text: string): void {
  const parts = /<!--.*?(?:-->|$)|<!\[CDATA\[.*?(?:\]\]>|$)|<[^<]*/gs;
  let [levels, elements] = [0, 0];
  for (const [part] of text.matchAll(parts)) {
    if (/^<!DOCTYPE/i.test(part)) throw new Unreadable("It has a DTD, which no exported workflow has.");
    if (/^<[!?]/.test(part)) continue;
    if (part.startsWith("</")) levels--;
    else if (++elements > MAX_XML_ELEMENTS)
      throw new Unreadable(`It has more than ${MAX_XML_ELEMENTS.toLocaleString("en")} elements.`);
    else if (!/^[^>]*\/>/.test(part.replace(/"[^"]*"|'[^']*'/g, ""))) levels++;
    if (levels > MAX_DOCUMENT_LEVELS) throw new Unreadable(TOO_DEEP);
  }
}

export function readXml(bytes: Uint8Array): Element {
  const text = textOf(bytes).trimStart();
  refuseIfTooMuchXml(text);
  const onError = (level: string, message: string) => {
    if (level !== "warning" || !message.includes("replacement character")) throw new Error(message);
  };
  try {
    return new DOMParser({ onError }).parseFromString(text, "text/xml").documentElement as Element;
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    throw new Unreadable(`Line ${error.locator?.lineNumber || 1}: This is not well-formed XML.`);
  }
}

/** The elements of this name at any depth, in any namespace. */
export const elementsIn = (root: Element, name: string): Element[] => [...root.getElementsByTagNameNS("*", name)];
