// The one reader of the docs. test/docs/docs.test.ts explains the marks.
import { readdirSync, readFileSync } from "node:fs";
import MarkdownIt from "markdown-it";

const markdown = new MarkdownIt({ html: true });

export const PAGES = [
  "README.md",
  ...readdirSync("docs", { recursive: true })
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
].sort();

/** As GitHub makes them, with a number for a heading that is repeated. */
function anchorsOf(headings) {
  const slugs = headings.map(({ children }) =>
    children
      .map(({ content }) => content)
      .join("")
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier === 0 ? slug : `${slug}-${earlier}`;
  });
}

const markOf = (token) =>
  token?.type === "html_block" ? /^\s*<!--\s*(\S+)\s(.*?)\s*-->/s.exec(token.content)?.slice(1) : undefined;

/** A `setup` comment counts as a block, since it runs in its place among them. */
function blocksOf(path, tokens, lines) {
  return tokens.flatMap((token, index) => {
    if (token.type !== "fence" && markOf(token)?.[0] !== "setup") return [];
    const line = token.map[0] + 1;
    const place = { path, line, at: `${path}:${line}` };
    if (token.type !== "fence") return { ...place, mark: "setup", text: `${markOf(token)[1]}\n` };
    const before = markOf(tokens[index - 1]);
    const [mark, argument] = before && before[0] !== "setup" ? before : [];
    const next = tokens.slice(index + 1).find((other) => other.type === "heading_open" || markOf(other));
    const after = lines.slice(token.map[1], next?.map[0]).join("\n");
    return { ...place, language: token.info.trim(), text: token.content, mark, argument, after };
  });
}

export function readPage(path) {
  const text = readFileSync(path, "utf8");
  const tokens = markdown.parse(text, {});
  return {
    path,
    text,
    blocks: blocksOf(path, tokens, text.split("\n")),
    anchors: anchorsOf(tokens.filter((_token, index) => tokens[index - 1]?.type === "heading_open")),
    links: tokens
      .flatMap(({ children }) => children ?? [])
      .flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? []),
  };
}

/** The text of each of a page's fenced blocks in this language. */
export const blocksIn = (path, language) =>
  readPage(path)
    .blocks.filter((block) => block.language === language)
    .map(({ text }) => text);

/** The arguments of the first `weir` command on the page that starts with these words. */
export function commandIn(path, start) {
  const lines = readPage(path).blocks.flatMap(({ text }) => text.split("\n"));
  const line = lines.map((each) => each.replace(/^\$ /, "")).find((each) => each.startsWith(`weir ${start}`));
  if (line === undefined) throw new Error(`${path} has no command "weir ${start}".`);
  return line.slice("weir ".length);
}
