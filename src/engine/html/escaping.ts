// Joins markup and data into HTML in which the data is text, wherever the markup has put it.
import type { Piece } from "./origins.ts";

/** Stands for a run of data while the markup is read. */
const HOLE = "\0";

const VALUE = `"[^"]*"?|'[^']*'?|[^\\t\\n\\f\\r >]*`;
const SPACE = "[\\t\\n\\f\\r ]*";
/** A tag, the start of one that data would name, or data between tags. Outlook reads the tags in a comment too. */
const PART = new RegExp(`<(?:[/?]|!-?)?(?=${HOLE})|</?[a-z](?:[^>=]+|=${SPACE}(?:${VALUE}))*>?|${HOLE}`, "gi");
const IN_TAG = new RegExp(`([^\\t\\n\\f\\r /=]*)(${SPACE})(?:(=${SPACE})(${VALUE}))?`, "g");

const LINKS = /^(?:(?:xlink:)?href|src|srcset|(?:form)?action|background|poster|cite|data|ping|longdesc)$/;
const SAFE_LINK = /^(?:(?:https?|mailto|tel|cid):|data:image\/(?:png|gif|jpeg|webp)[;,])/;
const SCHEME_OF_AUTHOR = /^(?!javascript:|vbscript:|data:)[a-z][a-z\d+.-]*:/i;
const NO_LINK = "about:invalid";
const PLAIN_STYLE = /^(?:[\p{L}\d #%.,+-]|rgba?\([\d %.,]*\))*$/u;

const NAMES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
const entity = (character: string) => NAMES[character] ?? `&#${character.charCodeAt(0)};`;
const escaped = (text: string) => text.replaceAll(/[&<>"']/g, entity);
const escapedWithoutQuotes = (text: string) => text.replaceAll(/[&<>"'`=\s]/g, entity);

/** Read as a browser would, which skips tabs and leading spaces. Windows opens `\\host` as a file share. */
const isSafeLink = (link: string) =>
  !/^[\0- ]*\/?\\/.test(link) && SAFE_LINK.test(URL.parse(link, "https://relative.invalid")?.href ?? "");

interface Joined {
  html: string;
  /** Some of the data would have been markup, a link or a style, and was kept from it. */
  hasDoubts: boolean;
  /** A place where there is data, and where nothing can be text. The HTML must then not be used. */
  misplaced?: string;
}

class Joiner {
  readonly found: Omit<Joined, "html"> = { hasDoubts: false };
  readonly #data: Iterator<string, undefined>;
  /** The `script` or `style` element that is open. */
  #within?: string;

  constructor(data: string[]) {
    this.#data = data.values();
  }

  part(part: string): string {
    if (part === HOLE) return this.#betweenTags();
    if (/^<\/?[a-z]/i.test(part)) return this.#tag(part);
    this.found.hasDoubts = true;
    return escaped(part);
  }

  #filled(text: string, write: (data: string) => string): string {
    return text.replaceAll(HOLE, () => write(this.#data.next().value ?? ""));
  }

  #refuse(text: string, place: string): string {
    if (text.includes(HOLE)) Object.assign(this.found, { hasDoubts: true, misplaced: place });
    return this.#filled(text, () => "");
  }

  #style(data: string): string {
    if (PLAIN_STYLE.test(data)) return data;
    this.found.hasDoubts = true;
    return "unset";
  }

  #betweenTags(): string {
    if (this.#within === "script") return this.#refuse(HOLE, "in a script");
    return this.#filled(HOLE, (data) => (this.#within ? this.#style(data) : escaped(data)));
  }

  #tag(tag: string): string {
    const [, end, name] = /^<(\/?)(script|style)[\s/>]/.exec(tag.slice(0, 9).toLowerCase()) ?? [];
    if (name && (this.#within ?? name) === name) this.#within = end ? undefined : name;
    if (!tag.includes(HOLE)) return tag;
    return tag.replaceAll(IN_TAG, (_all, key: string, space: string, equals = "", value = "") => {
      const start = this.#refuse(key, "in a tag, outside the value of an attribute") + space + equals;
      return start + (value.includes(HOLE) ? this.#attribute(key.toLowerCase(), value) : value);
    });
  }

  #attribute(name: string, value: string): string {
    if (name.startsWith("on") || name === "srcdoc") return this.#refuse(value, `in the attribute ${name}`);
    const quote = /^["']?/.exec(value)?.[0] ?? "";
    const write = quote ? escaped : escapedWithoutQuotes;
    if (name === "style") return this.#filled(value, (data) => write(this.#style(data)));
    const data: string[] = [];
    const written = this.#filled(value, (each) => write(data[data.push(each) - 1] ?? ""));
    const inner = value.slice(quote.length, quote && value.endsWith(quote) ? -1 : undefined);
    if (!LINKS.test(name) || SCHEME_OF_AUTHOR.test(inner)) return written;
    if (isSafeLink(inner.split(HOLE).reduce((link, rest, index) => link + data[index - 1] + rest))) return written;
    this.found.hasDoubts = true;
    return quote + NO_LINK + quote;
  }
}

export function joined(pieces: readonly Piece[]): Joined {
  const data: string[] = [];
  const outline = pieces.map(({ text, isMarkup }, index) => {
    const clean = text.replaceAll(HOLE, "\ufffd");
    if (isMarkup) return clean;
    const goesOn = pieces[index - 1]?.isMarkup === false;
    data.push((goesOn ? data.pop() : "") + clean);
    return goesOn ? "" : HOLE;
  });
  const joiner = new Joiner(data);
  const html = outline
    .join("")
    // Data must not finish an entity that the markup began.
    .replaceAll(/&(?=#?\w*\0)/g, "&amp;")
    .replaceAll(PART, (part) => joiner.part(part));
  return { html, ...joiner.found };
}
